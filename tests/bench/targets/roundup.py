"""Roundup's classic tracker: server-rendered forms, @action parameters and one-use CSRF tokens."""

import json
import re
from urllib.parse import urlencode

from tests.bench.targets import files
from tests.bench.targets.base import HERE, ORIGIN, OTHER_USERNAME, PASSWORD, USERNAME, run
from tests.bench.targets.python import PythonTarget

_SETTINGS = {
    "tracker_web": f"{ORIGIN}/tracker/",
    "mail_domain": "example.test",
    "mail_host": "localhost",
    "mail_debug": "mail.log",  # mail goes into this file
    # The scorer signs in often, and replays a crawler's failed attempts.
    "password_pbkdf2_default_rounds": 1000,
    "web_login_attempts_min": 0,
}


class Roundup(PythonTarget):
    name = "roundup"
    requirements = ("roundup==2.6.0",)
    seed_files = ("roundup.py", "roundup_site/seed.py")
    # Sessions and one-use tokens are in databases of their own, which a reset leaves alone.
    databases = ("tracker/db/db",)

    def settings(self, state):
        return {"PYTHONPATH": str(HERE / "roundup_site"), "BENCH_LINES": "1" if self.count_lines else ""}

    def seed(self, state):
        admin = (self.venv / "bin/roundup-admin", "-i", "tracker")
        settings = ",".join(f"{name}={value}" for name, value in _SETTINGS.items())
        run(*admin, "install", "classic", "sqlite", settings, **self.options(state))
        run(*admin, "initialise", PASSWORD, **self.options(state))
        run(self.venv / "bin/python", "-m", "seed", USERNAME, OTHER_USERNAME, PASSWORD, **self.options(state))

    def serve(self, state, origin):
        config = state / "tracker/config.ini"
        config.write_text(re.sub(r"(?m)^web = .*", f"web = {origin}/tracker/", config.read_text()))
        return self.gunicorn(state, "wsgi:application")

    def log_in(self, client, username=USERNAME):
        fields = {"@action": "login", "__login_name": username, "__login_password": PASSWORD}
        client.fetch("/tracker/", urlencode(fields))

    def tokens(self, client, request):
        if not re.search(rb"(@|%40)csrf", request.url.encode() + request.body):
            return {}
        found = re.search(r'name="@csrf"[^>]* value="([^"]+)"', client.fetch("/tracker/status"))
        # A form also says how old its record was, and the copy may have been seeded since. "." means now.
        return {"@csrf": found[1], "@lastactivity": "."} if found else {}

    def routes(self, state, client):
        return set(json.loads((state / "routes.json").read_text()))

    def accepted(self, exchange):
        # A refused form, a stale token and a crash are all answered with 200.
        return super().accepted(exchange) and not exchange.notes.get("failed")

    def wrote(self, state, exchange):
        # Roundup runs no statement for a form that comes back unchanged, but it does commit.
        return exchange.notes.get("committed") or super().wrote(state, exchange)

    def rows(self, state):
        tables = super().rows(state)
        del tables["ids"]  # the next number of each class: counters, as in sqlite_sequence
        return tables | {"(files)": files.rows(state / "tracker/db/files")}

    def snapshot(self, state):
        super().snapshot(state)
        files.mirror(state / "tracker/db/files", state / "files.snapshot")

    def reset(self, state):
        super().reset(state)
        files.mirror(state / "files.snapshot", state / "tracker/db/files")
