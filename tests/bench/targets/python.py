"""Django's admin, and doccano: a Vue single-page application over a JSON API. Both use SQLite."""

import os
from urllib.parse import urlencode

from filelock import FileLock

from tests.bench.damage import sqlite_rows
from tests.bench.processes import serving
from tests.bench.targets.base import CACHE, HERE, PASSWORD, PORT, USERNAME, WORKERS, Target, run


class DjangoTarget(Target):
    requirements: tuple[str, ...]
    project: str  # the package that holds wsgi.py

    @property
    def venv(self):
        return CACHE / f"{self.name}-venv"

    def install(self):
        with FileLock(f"{self.venv}.lock"):
            if not (self.venv / "bin/gunicorn").exists():
                run("uv", "venv", "--allow-existing", "--python", "3.11", self.venv)
                run(
                    "uv", "pip", "install", "--compile", "--python", self.venv, "gunicorn", *self.requirements
                )

    def settings(self, state):
        raise NotImplementedError

    def manage(self, state, *arguments):
        return run(self.venv / "bin/python", "-m", "django", *arguments, **self._options(state))

    def script(self, state, name):
        return self.manage(state, "shell", "-v0", "-c", f"import runpy; runpy.run_path({str(HERE / name)!r})")

    def serve(self, state, origin):
        options = (f"--bind=127.0.0.1:{PORT}", f"--workers={WORKERS}", "--preload", "--graceful-timeout=1")
        command = [self.venv / "bin/gunicorn", *options, f"{self.project}.wsgi"]
        return serving(command, PORT, state / "gunicorn.log", **self._options(state))

    def log_in(self, client):
        client.fetch("/admin/login/")
        fields = {"username": USERNAME, "password": PASSWORD, "next": self.facts["start"]}
        client.fetch(
            "/admin/login/", urlencode({**fields, "csrfmiddlewaretoken": client.cookies["csrftoken"]})
        )

    def rows(self, state):
        return sqlite_rows(state / "db.sqlite3")

    def routes(self, state, client):
        return (state / "routes.txt").read_text().splitlines()

    def seed(self, state):
        self.manage(state, "migrate", "--run-syncdb")
        self.manage(state, "createsuperuser", "--noinput", f"--username={USERNAME}", "--email=a@example.com")
        self.script(state, self.seed_files[-1])
        self.script(state, "django_routes.py")

    def _options(self, state):
        basics = {"PATH": os.environ["PATH"], "HOME": str(state), "DJANGO_SUPERUSER_PASSWORD": PASSWORD}
        return {"cwd": state, "env": basics | self.settings(state)}


class DjangoAdmin(DjangoTarget):
    name = "django"
    requirements = ("django~=5.2.0",)
    project = "tests.bench.targets.django_site"
    seed_files = ("django_routes.py", "django_site/models.py", "django_site/admin.py", "django_site/seed.py")

    def settings(self, state):
        return {"DJANGO_SETTINGS_MODULE": f"{self.project}.settings", "PYTHONPATH": str(HERE.parents[2])}


class Doccano(DjangoTarget):
    name = "doccano"
    requirements = ("doccano==1.8.4", "marshmallow<4", "numpy<2", "setuptools<80")
    project = "config"
    seed_files = ("django_routes.py", "doccano_seed.py")

    def settings(self, state):
        return {
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "PYTHONPATH": str(self.venv / "lib/python3.11/site-packages/backend"),
            "DATABASE_URL": f"sqlite:///{state}/db.sqlite3",
            "MEDIA_ROOT": str(state / "media"),
            "STANDALONE": "True",
            "DEBUG": "False",
        }
