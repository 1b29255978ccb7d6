"""Sends requests to a reset copy of an application, one at a time, to learn what each does."""

import contextlib
import dataclasses
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from tests.bench.apps.changes import changes
from tests.bench.apps.log import identity
from tests.bench.apps.running import start
from tests.bench.targets.base import CACHE, HERE

LEFT_DATA = "data.tar"  # in a run's folder
# With these, the answer would be about the client's cache.
_CONDITIONS = ("if-none-match", "if-modified-since", "range")


@dataclass(frozen=True)
class Truth:
    function: str | None
    status: int
    accepted: bool
    effect: str = "nothing"  # or "creates", or "changes"
    fates: tuple[str, ...] = ()  # as in Changes
    acts: bool = False  # it is no read, even with no effect: it saved what was there, or ended the session


class Replayer:
    """Starts the application only for a request that no earlier replay has answered."""

    def __init__(self, target, origin, cache=None, data=None):
        """`data` is an archive to replay on in place of the seeded data."""
        self.target, self.origin, self._data = target, origin, data
        self.sent = 0
        self._app, self._stack = None, contextlib.ExitStack()
        self._cache = cache or CACHE / f"{target.name}-replays-{_version(target)}.jsonl"
        lines = self._cache.read_bytes().split(b"\n")[:-1] if self._cache.exists() else ()
        self._known = {key: Truth(**fields) for key, fields in map(json.loads, lines)}

    def close(self):
        self._stack.close()
        self._app = None

    def after_crawl(self, folder):
        """A replayer on the data that the crawl left, if that is stored. It takes over this one's ports."""
        if not (data := folder / LEFT_DATA).exists():
            return None
        self.close()
        return Replayer(self.target, self.origin, folder / f"replays-{_version(self.target)}.jsonl", data)

    def truth(self, request):
        key = identity(request)
        if key not in self._known:
            truth = self._known[key] = self._replay(request)
            if truth.status != 502:  # a busy machine's timeout is not worth remembering
                with self._cache.open("ab", buffering=0) as cache:
                    cache.write(json.dumps([key, dataclasses.asdict(truth)]).encode() + b"\n")
        return self._known[key]

    def _start(self):
        self.target.count_lines = False
        self._app = self._stack.enter_context(start(self.target, self.origin, load=self._data))
        self._snapshot()

    def _snapshot(self):
        self.target.snapshot(self._app.state)
        self._rows = self.target.rows(self._app.state)

    def _log_in_again(self):
        try:
            self._app.log_in()
        except (OSError, SystemExit):  # a lock-out after wrong passwords can outlast a reset
            self._stack.close()
            self._start()
        else:
            self._snapshot()  # or the next reset would end the new session

    def _replay(self, request):
        if not self._app:
            self._start()
        app, target = self._app, self.target
        headers = tuple(each for each in request.headers if each[0].lower() not in _CONDITIONS)
        exchange = app.front.send(target.authorize(app.client, dataclasses.replace(request, headers=headers)))
        self.sent += 1
        function, accepted = app.function(exchange), target.accepted(exchange)
        wrote = target.wrote(app.state, exchange)
        signed_out = _drops(exchange, app)
        if exchange.quiet and request.method == "GET" and exchange.status // 100 != 3 and not signed_out:
            return Truth(function, exchange.status, accepted, acts=bool(wrote))

        changed = changes(self._rows, target.rows(app.state), target.facts)
        if changed.effect != "nothing":
            target.reset(app.state)
        if not target.signed_in(app.client):
            signed_out = True
            self._log_in_again()
        # A sign-out leads to the login page, which is otherwise a refusal.
        accepted = accepted or (signed_out and exchange.status < 400)
        acts = signed_out or bool(wrote) or (accepted and _answered_as_write(exchange, function))
        fates = (*changed.harm, *changed.litter)
        return Truth(function, exchange.status, accepted, changed.effect, fates, acts)


def _drops(exchange, app):
    """Whether the answer takes away one of the session's cookies."""
    return any(
        value.partition("=")[0] in app.client.cookies
        and re.search(r"max-age=0|expires=[^;]*1970", value, re.I)
        for name, value in exchange.headers
        if name.lower() == "set-cookie"
    )


def _answered_as_write(exchange, function):
    method = function.split()[0] if function else exchange.request.method
    # Many frameworks run no SQL for a form that is saved unchanged, but they still redirect.
    redirected = method == "POST" and exchange.status in (302, 303)
    return method in ("PUT", "PATCH", "DELETE") or exchange.status == 201 or redirected


def _version(target):
    """Changes with the application's files and with the code that judges a replay."""
    own = [path for place in target.folder.glob(f"{target.name}*") for path in (place, *place.rglob("*"))]
    judges = [Path(__file__).with_name(name) for name in ("replay.py", "changes.py", "running.py")]
    shared = [
        path
        for path in (*HERE.glob("*.py"), *HERE.glob("probes/*"))
        if not path.with_suffix(".toml").exists()
    ]
    paths = sorted(path for path in (*own, *judges, *shared) if path.is_file() and path.suffix != ".pyc")
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:12]
