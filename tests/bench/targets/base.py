"""What the benchmark needs from an application.

An application is NAME.toml and a module NAME beside it, which defines a Target with `name = "NAME"`. It is
sealed if they are in sealed/. No other file here is imported, so seed scripts can lie beside them.

NAME.toml holds:

    start = "/admin/"                 # where a crawl starts
    login = "/admin/login/"           # Gillnet's --login-url
    signed_in = { path = "/me", text = "Sign out" }   # a cheap page: it is fetched often
    session = "cookie"                # optional: see Target.session_options
    assets = '/static/'               # optional: URLs that are no function
    own_agent = "WordPress/"          # optional: the User-Agent of requests that the server sends to itself
    warm_up = ["/widgets"]            # optional: pages that are fetched before the data is first read
    endpoints = "..."                 # model-labelled, one a line: see apps/endpoints.py

    # What signing in and viewing a page store by themselves, each with its reason. Keep it narrow.
    [volatile.tables]
    django_session = "Signing in stores a session."
    [volatile.columns]
    "auth_user.last_login" = "Signing in notes the time."
    [[volatile.rows]]
    column = "wp_options.option_name"
    pattern = '_transient_.*'
    reason = "Pages fill caches."

    [names]                           # optional: the column that says which setting a row is
    wp_options = "option_name"

Shared helpers: client.py (Client), sqlite.py (rows, stamp, snapshot), files.py, tokens.py,
python.py (a virtual environment with probes/bench_probe.py), django_target.py, and php.py (PHP's server with
probes/probe.php, and MariaDB).
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from dedup.request import Headers, Request, header_value
from tests.bench.targets import sqlite
from tests.bench.targets.client import Client
from tests.bench.targets.tokens import with_tokens

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "gillnet-bench"
# Crawls sign in as USERNAME. OTHER_USERNAME has fewer rights, and the same password.
USERNAME, OTHER_USERNAME, PASSWORD = "admin", "alice", "Bench-pass-7391"
# Each run has a network namespace of its own, so ports can be fixed. The server listens on PORT, behind a
# recording proxy at ORIGIN that passes the Host header on.
PORT = 8001
ORIGIN = "http://127.0.0.1:8000"
WORKERS = 4


def run(*command, check=True, **options):
    """Runs a set-up step and returns what it printed."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    if check and done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def apt_install(*packages):
    if subprocess.run(["dpkg", "--status", *packages], capture_output=True).returncode:
        apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=600"]
        apt = apt if os.geteuid() == 0 else ["sudo", *apt]
        run(*apt, "update")
        run(*apt, "install", "--yes", "--no-install-recommends", *packages)


def _memory_folder():
    """An application's state is much quicker to copy, reset and remove in memory, where there is room."""
    with contextlib.suppress(OSError):
        disk = os.statvfs("/dev/shm")
        if disk.f_bavail * disk.f_frsize > 4e9 and not disk.f_flag & os.ST_NOEXEC:
            return "/dev/shm"
    return None


@dataclass
class Exchange:
    """A request that the server answered. It reached the server with the header `X-Bench-Id: <id>`.

    `notes` is what a probe inside the server said of it: each response header `X-Bench-Name: value` as
    {"name": value}, and the keys of a line {"id": <id>, ...} that it appended to `state`/notes.jsonl.
    The note `method` gives the method that the router went by, where a request can override its own.
    """

    id: str
    request: Request
    status: int
    headers: Headers = ()  # of the response
    body: bytes = b""  # of the response, not compressed. Only `Target.accepted` can rely on it.
    notes: dict = field(default_factory=dict)
    time: float = 0  # when it arrived, since the epoch
    quiet: bool = False  # `Target.stamp` was the same before and after it

    def header(self, name):
        return header_value(self.headers, name)


class Target:
    """All of an application's state is in one folder, so a copy of the seeded folder is a fresh start.

    A crawl gets one copy and its log is replayed on another, one request at a time:
    serve, log_in, warm up, snapshot; then authorize, send, and, if the stamp has moved, rows and reset.
    """

    name: str
    seed_files: tuple[str, ...] = ()  # beside NAME.toml; when one changes, the data is seeded again
    databases: tuple[str, ...] = ("db.sqlite3",)  # in `state`, for the SQLite defaults below
    port = PORT
    lines_are_cheap = True  # or else they are counted in a second pass, so that the crawl is not slowed
    count_lines = False  # set before `serve`, which may leave its line counter off when this is False

    def __init__(self):
        self.folder = Path(sys.modules[type(self).__module__].__file__).parent
        if not (self.folder / f"{self.name}.toml").exists():  # the module is a package
            self.folder = self.folder.parent
        self.facts = tomllib.loads((self.folder / f"{self.name}.toml").read_text())

    @property
    def sealed(self):
        return self.folder.name == "sealed"

    # Starting

    def install(self):
        """Gets the application into CACHE, quickly if it is there. No other step has a network."""

    def seed(self, state):
        """Fills the empty folder with both users and some records. The folder is later copied elsewhere."""
        raise NotImplementedError

    def serve(self, state, origin):
        """A context manager in which the application answers on PORT. Visitors reach it at `origin`."""
        raise NotImplementedError

    @contextlib.contextmanager
    def fresh_state(self):
        version = hashlib.sha256(b"".join((self.folder / name).read_bytes() for name in self.seed_files))
        seeded = CACHE / f"{self.name}-{version.hexdigest()[:12]}"
        with tempfile.TemporaryDirectory(prefix="gillnet-bench-", dir=_memory_folder()) as scratch:
            os.chmod(scratch, 0o711)  # some servers refuse to run as root, and must reach it as "nobody"
            state = Path(scratch) / self.name
            with FileLock(f"{seeded}.lock"):
                if seeded.exists():
                    run("cp", "--archive", seeded, state)
                else:
                    state.mkdir()
                    self.seed(state)
                    shutil.rmtree(f"{seeded}.part", ignore_errors=True)
                    run("cp", "--archive", state, f"{seeded}.part")
                    Path(f"{seeded}.part").rename(seeded)
            yield state

    # Sessions

    def log_in(self, client, username=USERNAME):
        """Leaves a session in the client's cookies, or in `client.headers` (a bearer token)."""
        raise NotImplementedError

    def signed_in(self, client):
        try:
            return self.facts["signed_in"]["text"] in client.fetch(self.facts["signed_in"]["path"])
        except OSError:
            return False

    def login_works(self, origin):
        client = Client(origin)
        with contextlib.suppress(OSError, LookupError):
            self.log_in(client)
        return self.signed_in(client)

    def session_options(self, state, client, way=None):
        """The options with which Gillnet gets a session. `way` defaults to `session` in NAME.toml."""
        way = way or self.facts.get("session", "cookie")
        if way == "cookie":
            return ["--cookie", client.cookie]
        if way == "header":
            headers = client.headers or {"Cookie": client.cookie}
            return [word for name, value in headers.items() for word in ("-H", f"{name}: {value}")]
        if way == "login":
            url = client.origin + self.facts["login"]
            return ["--login-url", url, "--username", USERNAME, "--password", PASSWORD]
        cookies = [
            {"name": name, "value": value, "domain": "127.0.0.1", "path": "/"}
            for name, value in client.cookies.items()
        ]
        (state / "storage.json").write_text(json.dumps({"cookies": cookies, "origins": []}))
        return ["--storage-state", state / "storage.json"]

    def peer_session(self, client):
        """Peers cannot sign in. The proxy adds these cookies and headers to a request that lacks them."""
        return client.cookies, client.headers

    def tokens(self, client, request):
        """Live anti-CSRF values for this request, as {name of a parameter or header: value}.

        Only those that the request already has are replaced. This is called for each replayed request, so it
        can fetch a one-use token, or renew `client.headers`; `client.memo` can keep a lasting one.
        """
        return {}

    def authorize(self, client, request):
        """A logged request, with the client's session in place of its own."""
        request = with_tokens(request, self.tokens(client, request))
        live = {"Cookie": client.cookie, **client.headers}
        stale = {name.lower() for name in live}
        kept = [(name, value) for name, value in request.headers if name.lower() not in stale]
        return Request(request.method, request.url, (*kept, *live.items()), request.body)

    # What the server made of a request

    def handler(self, state, exchange):
        """What the router chose, without the method: a view, a route, or a script and its dispatch value.

        None for an asset, and for what no handler takes, such as a made-up action or a catch-all that only
        says "not found". The scorer itself drops `assets` and answers of 404 and 405. This is called after
        the answer, perhaps long after, while the server still runs.
        """
        return exchange.notes.get("handler") or None

    def routes(self, state, client):
        """The set of all handlers, spelled as `handler` spells them. None if there is no route table."""

    def accepted(self, exchange):
        """Whether the server did what was asked. Extend it for a form that comes back with errors."""
        to_login = re.search(r"log_?in|sign_?in", exchange.header("location").partition("?")[0], re.I)
        return 200 <= exchange.status < 400 and not to_login

    def wrote(self, state, exchange):
        """Whether it ran a write statement on lasting data, even one that changed nothing. None if unknown.

        This tells an edit form that was sent back unchanged from a read. The default reads the note
        `writes`: the names of the tables that were written, joined by commas.
        """
        if "writes" not in exchange.notes:
            return None
        tables = set(filter(None, exchange.notes["writes"].split(",")))
        return bool(tables - set(self.facts.get("volatile", {}).get("tables", ())))

    def lines(self, state):
        """The set of lines of the server's own code that have run so far. None if they are not counted.

        The default reads the files in `state`/lines, where the probes write one "file:number" a line.
        """
        files = list((state / "lines").glob("*"))
        return {line for path in files for line in path.read_text().splitlines()} if files else None

    # Data, while the server runs

    def rows(self, state):
        """Every table, as {name: {primary key as a tuple: {column: value}}}. Files can be a table too."""
        return {name: rows for file in self.databases for name, rows in sqlite.rows(state / file).items()}

    def stamp(self, state):
        """A value that moves whenever lasting data may have changed. None means "always look at the rows".

        It is read before and after every request, also during a crawl, so it must take under a millisecond.
        """
        return [sqlite.stamp(state / file) for file in self.databases]

    def snapshot(self, state):
        """Remembers the data as it is now."""
        for file in self.databases:
            sqlite.copy(state / file, state / f"{file}.snapshot")

    def reset(self, state):
        """Brings back the snapshot. The scorer signs in again if that ends its session."""
        for file in self.databases:
            sqlite.copy(state / f"{file}.snapshot", state / file)
