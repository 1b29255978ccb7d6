"""Gitea, from conda-forge: Go templates with Vue, htmx and forms that are sent by script."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import time
from pathlib import Path
from string import Template
from urllib.parse import unquote, urlencode

from filelock import FileLock

from tests.bench.processes import serving
from tests.bench.targets.base import CACHE, HERE, OTHER_USERNAME, PASSWORD, PORT, USERNAME, Target, run
from tests.bench.targets.client import Client
from tests.bench.targets.gitea_site import routes, seed
from tests.bench.targets.gitea_site.log import Log
from tests.bench.targets.gitea_site.unprivileged import as_nobody, hand_over

VERSION = "1.25.5"
_HOME = CACHE / f"gitea-{VERSION}"
_ROUTES = _HOME / "routes.json"
# Folders in `state`/data. The others hold caches and temporary files.
_REPOSITORIES = "gitea-repositories"
_UPLOADS = ("attachments", "avatars", "repo-avatars", "packages")


class Gitea(Target):
    name = "gitea"
    seed_files = ("gitea.py", "gitea_site/app.ini", "gitea_site/seed.py")
    databases = ("data/gitea.db",)

    def install(self):
        with FileLock(f"{_HOME}.lock"):
            if not (_HOME / "bin/gitea").exists():
                run("micromamba", "create", "-qy", "-p", _HOME, "-c", "conda-forge", f"gitea={VERSION}")
            if not _ROUTES.exists():
                module = run("go", "mod", "download", "-json", f"code.gitea.io/gitea@v{VERSION}", cwd=CACHE)
                _ROUTES.write_text(json.dumps(sorted(routes.handlers(Path(json.loads(module)["Dir"])))))

    def seed(self, state):
        origin = f"http://127.0.0.1:{PORT}"
        gitea, options = self._prepare(state, origin, migrate=True)
        run(*gitea, "migrate", **options)
        for username, is_admin in ((USERNAME, True), (OTHER_USERNAME, False)):
            account = (f"--username={username}", f"--password={PASSWORD}", f"--email={username}@example.test")
            rights = (f"--admin={is_admin}", "--must-change-password=false")
            run(*gitea, "admin", "user", "create", *account, *rights, **options)
        with self.serve(state, origin):
            client = Client(origin)
            self.log_in(client)
            seed.fill(client)
        (state / "gitea.log").unlink()

    @contextlib.contextmanager
    def serve(self, state, origin):
        gitea, options = self._prepare(state, origin, migrate=False)
        self._log = Log(state / "gitea.log")
        self._handlers = set(json.loads(_ROUTES.read_text()))
        with serving([*gitea, "web"], PORT, state / "gitea.log", **options):
            yield

    def _prepare(self, state, origin, migrate):
        """The command, and the options to run it with."""
        # "nobody" may be unable to reach the cache.
        program = state.with_name("gitea-program")
        if not program.exists():
            try:
                program.hardlink_to(_HOME / "bin/gitea")
            except OSError:
                shutil.copy(_HOME / "bin/gitea", program)
        settings = Template((HERE / "gitea_site/app.ini").read_text())
        (state / "app.ini").write_text(settings.substitute(port=PORT, origin=origin, migrate=migrate))
        hand_over(state)
        command = as_nobody(program, "--work-path", state, "--config", state / "app.ini")
        return command, {"cwd": state, "env": {"PATH": os.defpath, "HOME": str(state), "USER": "nobody"}}

    def log_in(self, client, username=USERNAME):
        client.fetch("/user/login", urlencode({"user_name": username, "password": PASSWORD}))

    def tokens(self, client, request):
        return dict.fromkeys(("_csrf", "X-Csrf-Token"), client.cookies.get("_csrf", ""))

    def handler(self, state, exchange):
        # Where a middleware answered, the log names it and not the handler that the request was bound for.
        visit = self._log.visit(exchange.id)
        return visit.function if visit and visit.function in self._handlers else None

    def routes(self, state, client):
        return self._handlers

    def accepted(self, exchange):
        # A refusal is a message: on the form that comes back, or in a cookie for the page after a redirect.
        cookies = " ".join(value for name, value in exchange.headers if name.lower() == "set-cookie")
        refused = re.search(r"gitea_flash=[^;]*error=", unquote(cookies)) or b"flash-error" in exchange.body
        return super().accepted(exchange) and not refused

    def wrote(self, state, exchange):
        visit = self._log.visit(exchange.id)
        if not visit:
            return None
        volatile = self.facts["volatile"]
        lasting = any(
            table not in volatile["tables"]
            and not (columns and all(f"{table}.{column}" in volatile["columns"] for column in columns))
            for table, columns in visit.writes
        )
        return lasting if visit.alone or not lasting else None

    def rows(self, state):
        tables = super().rows(state)
        for counter in ("issue_index", "commit_status_index", "action_run_index"):
            del tables[counter]  # the next number in each repository, as in sqlite_sequence
        # These count the rows of other tables. With them, to open an issue would be to change its repository.
        for row in (row for name in ("user", "repository") for row in tables[name].values()):
            for column in [column for column in row if column.startswith("num_")]:
                del row[column]
        return tables | _files(state / "data")

    def stamp(self, state):
        # A wiki's pages are in git alone. Git renames a new ref into place, which touches its folder.
        heads = (state / "data" / _REPOSITORIES).glob("*/*/refs/heads")
        return super().stamp(state), [folder.stat().st_mtime_ns for folder in heads]

    def snapshot(self, state):
        super().snapshot(state)
        self._saved_files = _files(state / "data")
        _copy_folders(state / "data", state / "snapshot")

    def reset(self, state):
        if _files(state / "data") != self._saved_files:
            self._settle(state)
            _copy_folders(state / "snapshot", state / "data")
        super().reset(state)

    def _settle(self, state):
        """After a push, Gitea checks the pull requests in the background. That must not outlast a reset."""
        stamp = None
        while stamp != (stamp := self.stamp(state)):
            time.sleep(0.4)


def _files(data):
    refs = {}
    for repository in (data / _REPOSITORIES).glob("*/*.git"):
        packed = repository / "packed-refs"
        lines = packed.read_text().splitlines() if packed.exists() else ()
        targets = dict(reversed(line.split()) for line in lines if line[0] not in "#^")
        for path in filter(Path.is_file, [repository / "HEAD", *repository.glob("refs/**/*")]):
            targets[str(path.relative_to(repository))] = path.read_text().strip()
        name = f"{repository.parent.name}/{repository.name}"
        refs |= {(name, ref): {"target": target} for ref, target in targets.items()}
    uploads = {
        (str(path.relative_to(data)),): {"content": hashlib.sha256(path.read_bytes()).hexdigest()}
        for folder in _UPLOADS
        for path in filter(Path.is_file, (data / folder).rglob("*"))
    }
    return {"(git refs)": refs, "(files)": uploads}


def _copy_folders(source, destination):
    destination.mkdir(exist_ok=True)
    folders = (_REPOSITORIES, *_UPLOADS)
    run("rm", "-rf", *(destination / folder for folder in folders))
    run("cp", "--archive", *(source / folder for folder in folders), destination)
