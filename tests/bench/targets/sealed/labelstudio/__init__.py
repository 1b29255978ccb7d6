"""Label Studio: a React single-page application over a JSON API. Python and SQLite."""

from pathlib import Path
from urllib.parse import urlencode

from tests.bench.targets.base import PASSWORD, USERNAME, run
from tests.bench.targets.folders import FolderTarget
from tests.bench.targets.python import PythonTarget

HERE = Path(__file__).parent


class LabelStudio(FolderTarget, PythonTarget):
    name = "labelstudio"
    requirements = ("label-studio==1.20.0", "setuptools<80")
    seed_files = ("labelstudio/seed.py",)
    databases = ("label_studio.sqlite3",)
    data_folders = ("media", "export")

    def settings(self, state):
        return {
            "PYTHONPATH": f"{HERE}:{HERE.parent / 'probes'}:{self.site_packages / 'label_studio'}",
            "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
            "BENCH_LINES": "1" * self.count_lines,
            "BENCH_PASSWORD": PASSWORD,
            "BASE_DATA_DIR": str(state),
            "SECRET_KEY": "only-for-the-benchmark",
            "LOG_LEVEL": "WARNING",
            "APP_WEBSERVER": "uwsgi",  # the only way to skip its check for updates
            "COLLECT_ANALYTICS": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
        }

    def seed(self, state):
        django = (self.venv / "bin/python", "-m", "django")
        run(*django, "migrate", "--skip-checks", **self.options(state))
        script = f"import runpy; runpy.run_path({str(HERE / 'seed.py')!r})"
        run(*django, "shell", "-c", script, **self.options(state))

    def serve(self, state, origin):
        return self.gunicorn(state, "server:application")

    def log_in(self, client, username=USERNAME):
        client.fetch("/user/login/")
        fields = {"email": _address(username), "password": PASSWORD, "persist_session": "on"}
        client.fetch("/user/login/", urlencode(fields | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}))

    def session_options(self, state, client, way=None):
        options = super().session_options(state, client, way)
        return [_address(word) if word == USERNAME else word for word in options]

    def tokens(self, client, request):
        return dict.fromkeys(("csrfmiddlewaretoken", "X-CSRFToken"), client.cookies["csrftoken"])

    def routes(self, state, client):
        return set((state / "routes.txt").read_text().splitlines())

    def rows(self, state):
        tables = super().rows(state)
        del tables["projects_projectsummary"]  # counted from other rows, so a new task moves it
        return tables


def _address(username):
    return f"{username}@example.com"
