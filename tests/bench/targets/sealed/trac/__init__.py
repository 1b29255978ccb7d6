"""Trac: a wiki, a tracker and a repository browser, rendered on the server. Python and SQLite."""

import base64
import configparser
import hashlib
import re
from pathlib import Path

from tests.bench.targets.base import OTHER_USERNAME, PASSWORD, USERNAME, apt_install, run
from tests.bench.targets.folders import FolderTarget
from tests.bench.targets.python import PythonTarget
from tests.bench.targets.repository import make_repository

HERE = Path(__file__).parent
SETTINGS = "project/conf/trac.ini"


class Trac(FolderTarget, PythonTarget):
    name = "trac"
    requirements = ("Trac==1.6", "Jinja2==3.1.6", "Pygments==2.19.2", "setuptools<80")
    seed_files = ("../repository.py", "trac/trac.ini", "trac/seed.py", "trac/routing.py")
    databases = ("project/db/trac.db",)
    data_folders = ("project/files", "project/plugins")

    def install(self):
        apt_install("git")
        super().install()

    def settings(self, state):
        return {"PYTHONPATH": str(HERE), "BENCH_LINES": "1" * self.count_lines}

    def seed(self, state):
        make_repository(state / "survey")
        digest = base64.b64encode(hashlib.sha1(PASSWORD.encode()).digest()).decode()
        accounts = (f"{name}:{{SHA}}{digest}\n" for name in (USERNAME, OTHER_USERNAME))
        (state / "htpasswd").write_text("".join(accounts))
        create = ("initenv", "Survey", "sqlite:db/trac.db", f"--config={HERE / 'trac.ini'}")
        run(self.venv / "bin/trac-admin", "project", *create, **self.options(state))
        # The default wiki is the manual: sixty pages of one kind.
        run(self.venv / "bin/trac-admin", "project", "wiki", "remove", "*", **self.options(state))
        run(self.venv / "bin/python", HERE / "seed.py", **self.options(state))

    def serve(self, state, origin):
        return self.gunicorn(state, "server:application")

    def log_in(self, client, username=USERNAME):
        account = base64.b64encode(f"{username}:{PASSWORD}".encode()).decode()
        client.fetch("/login", headers={"Authorization": f"Basic {account}"})

    def tokens(self, client, request):
        return {"__FORM_TOKEN": client.cookies["trac_form_token"]}

    def routes(self, state, client):
        return set((state / "routes.txt").read_text().splitlines())

    def accepted(self, exchange):
        refused = exchange.request.method == "POST" and exchange.notes.get("warned")
        return super().accepted(exchange) and not refused

    def wrote(self, state, exchange):
        # A view that remembers one thing rewrites all of the user's attributes, so `rows` judges those.
        tables = set(exchange.notes.get("writes", "").split(",")) - {"", "session_attribute"}
        # The panels save to those attributes, or to trac.ini.
        panel = exchange.notes.get("handler", "").startswith(("AdminModule", "PreferencesModule"))
        saved = panel and exchange.request.method == "POST" and self.accepted(exchange)
        return saved or bool(tables - set(self.facts["volatile"]["tables"]))

    def rows(self, state):
        settings = configparser.RawConfigParser(delimiters="=")
        settings.read(state / SETTINGS)
        # One row, so that a setting which was at its default and is now given counts as a change.
        row = {"settings": sorted((part, *each) for part in settings for each in settings[part].items())}
        tables = super().rows(state) | {"(settings)": {("trac.ini",): row}}
        # Likewise for a user's preferences: they join the user's row.
        remembered = "|".join(
            rule["pattern"] for rule in self.facts["volatile"]["rows"] if rule["column"].endswith(".name")
        )
        attributes = tables.pop("session_attribute").values()
        for user in tables["session"].values():
            own = (each for each in attributes if each["sid"] == user["sid"])
            user["preferences"] = {
                each["name"]: each["value"] for each in own if not re.fullmatch(remembered, each["name"])
            }
        return tables

    def stamp(self, state):
        return super().stamp(state), (state / SETTINGS).stat().st_mtime_ns

    def snapshot(self, state):
        super().snapshot(state)
        (state / "snapshot/trac.ini").write_bytes((state / SETTINGS).read_bytes())

    def reset(self, state):
        super().reset(state)
        # Written even if it is the same: at a new time on this file, each worker drops its caches.
        (state / SETTINGS).write_bytes((state / "snapshot/trac.ini").read_bytes())
