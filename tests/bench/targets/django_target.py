"""What Django projects share."""

import os
import re
from urllib.parse import urlencode

from tests.bench.targets.base import PASSWORD, USERNAME, run
from tests.bench.targets.python import PythonTarget

# These would route any guess: the last is the admin's redirect from an object's old address.
_CATCH_ALL = re.compile(r"^$|\.\*|<path:object_id>/$")


class DjangoTarget(PythonTarget):
    project: str  # the package that holds wsgi.py
    code: tuple[str, ...]  # the packages or folders whose lines are counted

    def settings(self, state):
        return {
            "BENCH_WSGI": f"{self.project}.wsgi",
            "BENCH_CODE": os.pathsep.join(self.code) if self.count_lines else "",
            "BENCH_PASSWORD": PASSWORD,
            "DJANGO_SUPERUSER_PASSWORD": PASSWORD,
        }

    def manage(self, state, *arguments):
        return run(self.venv / "bin/python", "-m", "django", *arguments, **self.options(state))

    def seed(self, state):
        """Ends by running the last of the seed files."""
        self.manage(state, "migrate", "--run-syncdb")
        self.manage(state, "createsuperuser", "--noinput", f"--username={USERNAME}", "--email=a@example.com")
        script = str(self.folder / self.seed_files[-1])
        self.manage(state, "shell", "-v0", "-c", f"import runpy; runpy.run_path({script!r})")

    def serve(self, state, origin):
        return self.gunicorn(state, "django_probe:application")

    def log_in(self, client, username=USERNAME):
        client.fetch("/admin/login/")
        fields = {"username": username, "password": PASSWORD, "next": self.facts["start"]}
        client.fetch("/admin/login/", urlencode(fields | self.tokens(client, None)))

    def tokens(self, client, request):
        return dict.fromkeys(("csrfmiddlewaretoken", "X-CSRFToken"), client.cookies["csrftoken"])

    def handler(self, state, exchange):
        route = exchange.notes.get("handler", "")
        return None if _CATCH_ALL.search(route) else route

    def routes(self, state, client):
        table = (state / "routes.txt").read_text().splitlines()
        return {route for route in table if not _CATCH_ALL.search(route)}

    def accepted(self, exchange):
        # The admin shows a form again with a note, and leads home from an object that it does not have.
        lost = exchange.header("location") == "/admin/" and "/login/" not in exchange.request.url
        return super().accepted(exchange) and not lost and b'class="errornote"' not in exchange.body
