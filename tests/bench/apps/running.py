"""A freshly seeded application, a session in it, and what its server says of each request."""

import contextlib
import json
import re
import shutil
from dataclasses import dataclass

from dedup.request import Request
from tests.bench.apps.front import Front
from tests.bench.targets.base import ORIGIN, run
from tests.bench.targets.client import Client


@dataclass(frozen=True)
class Served:
    request: Request
    time: float
    status: int
    function: str | None  # a method and a handler, such as "GET /wp-admin/edit.php"
    accepted: bool
    quiet: bool  # no lasting data can have changed


class Running:
    def __init__(self, target, state, front):
        self.target, self.state, self.front = target, state, front
        self._notes, self._notes_read = {}, 0
        self.log_in()
        for path in target.facts.get("warm_up", ()):
            self.client.fetch(path)

    @property
    def url(self):
        return self.front.url + self.target.facts["start"]

    def log_in(self):
        self.client = Client(self.front.url)
        self.target.log_in(self.client)
        if not self.target.signed_in(self.client):
            raise SystemExit(f"Could not sign in to {self.target.name}.")

    def function(self, exchange):
        """Also completes the exchange's notes."""
        self._read_notes()
        exchange.notes |= self._notes.pop(exchange.id, {})
        method = exchange.notes.get("method") or exchange.request.method
        assets = self.target.facts.get("assets")
        if method in ("HEAD", "OPTIONS") or (assets and re.search(assets, exchange.request.url)):
            return None
        handler = self.target.handler(self.state, exchange)
        return f"{method} {handler}" if handler else None

    def _read_notes(self):
        with contextlib.suppress(FileNotFoundError), open(self.state / "notes.jsonl", "rb") as file:
            file.seek(self._notes_read)
            for line in file.read().split(b"\n")[:-1]:
                self._notes_read += len(line) + 1
                notes = json.loads(line)
                self._notes[str(notes.pop("id"))] = notes

    @contextlib.contextmanager
    def recording(self):
        """Gives a list, which in the end holds all that the server was asked meanwhile."""
        exchanges, served = [], []
        own_agent = self.target.facts.get("own_agent")

        def observe(exchange):
            if not (own_agent and exchange.request.header("user-agent").startswith(own_agent)):
                exchanges.append((exchange, self.target.accepted(exchange)))
                exchange.body = b""  # a fast crawler's pages would fill the memory

        self.front.observer = observe
        yield served
        self.front.observer = None
        for each, accepted in exchanges:
            function = None if each.status in (404, 405) else self.function(each)
            served.append(Served(each.request, each.time, each.status, function, accepted, each.quiet))


@contextlib.contextmanager
def start(target, origin=ORIGIN, load=None, save=None):
    """`save` is an archive in which to leave the data in the end, and `load` one to start from."""
    with target.fresh_state() as state:
        if load:
            shutil.rmtree(state)
            run("tar", "--extract", "--file", load, f"--one-top-level={state}")
        with (
            target.serve(state, origin),
            contextlib.closing(Front(origin, target.port, lambda: target.stamp(state))) as front,
        ):
            yield Running(target, state, front)
        if save:
            run("tar", "--create", "--file", save, "--directory", state, "--exclude=./notes.jsonl", ".")
