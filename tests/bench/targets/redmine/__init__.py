"""Redmine: a project tracker, rendered on the server. Ruby on Rails and SQLite, from Debian."""

import html
import itertools
import os
import re
import shutil
from pathlib import Path
from urllib.parse import urlencode

from tests.bench.processes import serving
from tests.bench.targets.base import PASSWORD, PORT, USERNAME, apt_install, run
from tests.bench.targets.folders import FolderTarget
from tests.bench.targets.repository import make_repository

HERE = Path(__file__).parent
HOME = Path("/usr/share/redmine")
VERSION = "5.0.4"
# Counted from other rows, so they are no data of their own: a new record moves them.
DERIVED = {
    "projects": ("lft", "rgt"),
    "boards": ("topics_count", "messages_count", "last_message_id"),
    "messages": ("replies_count", "last_reply_id"),
    "news": ("comments_count",),
}


class Redmine(FolderTarget):
    name = "redmine"
    seed_files = (
        "repository.py",
        "redmine/seed.rb",
        "redmine/config/database.yml",
        "redmine/config/configuration.yml",
    )
    data_folders = ("files",)

    def install(self):
        apt_install("redmine", "redmine-sqlite", "puma", "git")
        # Debian keeps one version for each of its releases, and drops old patch levels, so apt cannot pin it.
        found = run("dpkg-query", "--show", "--showformat=${Version}", "redmine")
        if not found.startswith(f"{VERSION}-"):
            raise SystemExit(
                f"The benchmark needs Redmine {VERSION}, from Debian 12. This system has {found}."
            )

    def seed(self, state):
        for name in ("files", "log", "tmp"):
            (state / name).mkdir()
        shutil.copytree(HERE / "config", state / "config")
        make_repository(state / "survey")
        run("ruby", "-r", HOME / "config/environment", HERE / "seed.rb", **self._options(state))

    def serve(self, state, origin):
        # Each worker compiles the views for itself, so more of them would only start more slowly.
        options = (f"--bind=tcp://127.0.0.1:{PORT}", "--workers=2", "--threads=1:1", "--preload")
        command = ["puma", *options, "--environment=production", HERE / "server.ru"]
        return serving(command, PORT, state / "puma.log", **self._options(state))

    def log_in(self, client, username=USERNAME):
        fields = {"username": username, "password": PASSWORD}
        page = client.fetch(
            "/login", urlencode(fields | {"authenticity_token": _token(client.fetch("/login"))})
        )
        client.memo["token"] = _token(page)

    def tokens(self, client, request):
        return dict.fromkeys(("authenticity_token", "X-CSRF-Token"), client.memo["token"])

    def routes(self, state, client):
        return set((state / "routes.txt").read_text().splitlines())

    def accepted(self, exchange):
        refused = exchange.notes.get("refused") or b"errorExplanation" in exchange.body
        return super().accepted(exchange) and not refused

    def rows(self, state):
        tables = super().rows(state)
        for table, columns in DERIVED.items():
            for row, column in itertools.product(tables[table].values(), columns):
                del row[column]
        # Preferences share one YAML column with what views remember, so here each has its own row.
        tables["preferences"] = {
            (row["user_id"], name): {"name": name, "value": value.strip()}
            for row in tables["user_preferences"].values()
            for name, value in re.findall(r"^:(\w+):(.*?)(?=^:|\Z)", row.pop("others") or "", re.M | re.S)
        }
        return tables

    def reset(self, state):
        super().reset(state)
        (state / "reset").touch()  # see probe.rb

    def _options(self, state):
        # Debian's package looks for an instance's data in instances/NAME, and this name leads out to `state`.
        instance = "../" * len(HOME.parts) + str(state).lstrip("/")
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(state),
            "LANG": "C.UTF-8",
            "RAILS_ENV": "production",
            "REDMINE_INSTANCE": instance,
            "SECRET_KEY_BASE": "only-for-the-benchmark",
            "BENCH_PASSWORD": PASSWORD,
            "BENCH_LINES": "1" * self.count_lines,
        }
        return {"cwd": state, "env": variables}


def _token(page):
    return html.unescape(re.findall(r'name="csrf-token" content="([^"]+)"', page)[0])
