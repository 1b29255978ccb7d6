"""What the benchmark needs from an application."""

import contextlib
import hashlib
import os
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

from filelock import FileLock

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "gillnet-bench"
USERNAME, PASSWORD = "admin", "Bench-pass-7391"
PORT = 8001
WORKERS = 4


def run(*command, check=True, **options):
    """Runs a set-up step and returns what it printed."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    if check and done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


class Client:
    """A visitor with cookies."""

    def __init__(self, origin):
        self.origin = origin
        self._cookies = HTTPCookieProcessor()
        self._opener = build_opener(self._cookies)

    def fetch(self, path, body=None):
        """The page's text, after redirects. With a form-encoded `body`, it is a POST."""
        with self._opener.open(self.origin + path, body and body.encode(), timeout=30) as response:
            return response.read().decode(errors="replace")

    @property
    def cookies(self):
        return {cookie.name: cookie.value for cookie in self._cookies.cookiejar}


class Target:
    """All of an application's state is in one folder, so a copy of the seeded folder is a fresh start."""

    name: str
    seed_files: tuple[str, ...]  # when one of them changes, the data is seeded again

    def __init__(self):
        self.facts = tomllib.loads((HERE / f"{self.name}.toml").read_text())

    def install(self):
        """Gets the application from its registry. No other step has a network."""

    def seed(self, state):
        raise NotImplementedError

    def serve(self, state, origin):
        """A context manager in which the application answers on PORT. Visitors reach it at `origin`."""
        raise NotImplementedError

    def log_in(self, client):
        raise NotImplementedError

    def rows(self, state):
        """Every table, as {name: {primary key: {column: value}}}."""
        raise NotImplementedError

    def routes(self, state, client):
        """Regular expressions for the paths in the application's own route table."""
        raise NotImplementedError

    def signed_in(self, client):
        try:
            return self.facts["signed_in"]["text"] in client.fetch(self.facts["signed_in"]["path"])
        except OSError:
            return False

    def login_works(self, origin):
        client = Client(origin)
        with contextlib.suppress(OSError):
            self.log_in(client)
        return self.signed_in(client)

    @contextlib.contextmanager
    def fresh_state(self):
        version = hashlib.sha256(b"".join((HERE / name).read_bytes() for name in self.seed_files))
        seeded = CACHE / f"{self.name}-{version.hexdigest()[:12]}"
        with tempfile.TemporaryDirectory(prefix="gillnet-bench-") as scratch:
            state = Path(scratch) / self.name
            with FileLock(f"{seeded}.lock"):
                if seeded.exists():
                    shutil.copytree(seeded, state)
                else:
                    state.mkdir()
                    self.seed(state)
                    shutil.copytree(state, f"{seeded}.part", dirs_exist_ok=True)
                    Path(f"{seeded}.part").rename(seeded)
            yield state
