"""Runs sqlmap through the relay on each input, best first, and keeps what it confirms."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from hashlib import sha256

from addon.exports import Selection, Target, promise, risk_kind, scan_plan
from addon.formats import word
from addon.protocol.records import Entry, Record
from addon.storage.regroup import stored_rules
from addon.storage.scan_results import (
    ScanResult,
    injections,
    note_scanned_write,
    put_scan_result,
    scan_results,
    scanned_writes,
)
from addon.storage.store import Store, writing_to
from dedup import WEBSOCKET
from explorer.relay.cookie_inputs import cookie_targets
from explorer.relay.own_edits import OwnEdits
from explorer.relay.relay import Relay
from explorer.relay.server import RelayServer
from explorer.relay.sqlmap import Sqlmap
from explorer.system.concurrency import run_all, run_until_first

_MOST_NAMED = 10
_CREATES = "creates"
_NEVER_CREATE = ("edit", "delete", "credentials", "sign-in")
_LEFT_OUT = {
    _CREATES: "They create a record, or edit one of ours, hundreds of times. --creates includes them",
    "unexplained": "They may write, though many are lookups. --risky unexplained includes them",
    "sign-in": "Tests of a login form may lock an account. --risky sign-in includes them",
    "sign-out": "They would end the session",
    "scope": "They are out of scope, or excluded",
    WEBSOCKET: "sqlmap does not test WebSocket messages",
}


def _name(record: Record | ScanResult) -> str:
    return f"{record.method} {record.url[:120]}"


def leftover_warning(store: Store) -> Iterator[str]:
    if writes := scanned_writes(store):
        yield "The scan repeated these writes. Remove what they created by hand, since cleanup cannot:"
        yield from (f"  {each}" for each in writes)


class Scan:
    def __init__(self, relay: Relay, store: Store, sqlmap: Sqlmap, say: Callable[[str], None]) -> None:
        self._relay, self._store, self._sqlmap, self._say = relay, store, sqlmap, say
        self._left_out: defaultdict[str, list[Record]] = defaultdict(list)
        self._targets: dict[str, Target] = {}
        self._results: dict[str, ScanResult] = {}
        self._is_dry = False

    @property
    def is_planned(self) -> bool:
        return bool(self._targets or self._left_out)

    @property
    def is_complete(self) -> bool:
        return len(self._results) == len(self._targets) and not any(
            each.problem for each in self._results.values()
        )

    async def run(self, selection: Selection, *, creates: bool, jobs: int, restart: bool, dry: bool) -> None:
        self._is_dry = dry
        async with self._relay.running() as relay:
            self._say(relay.session.state)
            self._own_edits = OwnEdits(relay, selection)
            await self._own_edits.prove()
            entries = list(self._choose(selection, creates))
            targets = [*scan_plan(entries, stored_rules(self._store)), *await cookie_targets(relay, entries)]
            targets = list(self._own_edits.without_ids(targets))
            self._targets = {self._key(target): target for target in sorted(targets, key=promise)}
            earlier = {} if restart else scan_results(self._store)
            self._results = {
                key: each for key, each in earlier.items() if key in self._targets and not each.problem
            }
            waiting = [key for key in self._targets if key not in self._results]
            self._announce(waiting, jobs, dry)
            if not dry:
                queue = iter(waiting)
                work = run_all(*(self._work(queue) for _ in range(jobs)))
                await run_until_first(work, self._own_edits.keep_proven())

    def summary(self) -> Iterator[str]:
        if not self._is_dry:
            yield from self._verdicts()
        for kind, records in self._left_out.items():
            why = _LEFT_OUT.get(kind, f"They were held as {kind}. --risky {kind} includes them")
            yield f"Not scanned: {len(records)}. {why}."
            yield from (f"  {_name(record)}" for record in records[:_MOST_NAMED])
            if records[_MOST_NAMED:]:
                yield f"  and {len(records) - _MOST_NAMED} more"

    def _verdicts(self) -> Iterator[str]:
        faulty = [each for each in self._results.values() if each.problem]
        found = injections(self._store)
        yield f"Runs finished: {len(self._results) - len(faulty)} of {len(self._targets)}."
        yield f"Injectable, by sqlmap: {len(found)}"
        for method, url, name, techniques, folder in found:
            details = word(str(self._store.folder / folder))
            yield f"  {method} {url[:120]}: {name}; {techniques}; see {details}"
        if faulty:
            yield f"Not fully tested: {len(faulty)}. The next scan tries them again."
            yield from (f"  {_name(each)}: {each.problem}" for each in faulty)
        yield from leftover_warning(self._store)

    def _may_create(self, record: Record) -> bool:
        return risk_kind(record) not in _NEVER_CREATE and self._relay.clearance.may_create(record)

    def _choose(self, selection: Selection, creates: bool) -> Iterator[Entry]:
        relay = self._relay
        has_input = Selection(has_parameters=True).passes_filters
        for entry in filter(selection.passes_filters, relay.entries):
            record = entry.record
            if record.method == WEBSOCKET or record.request.header("upgrade"):
                kind = WEBSOCKET
            elif not relay.scope.contains(record.url):
                kind = "scope"
            elif not (kind := relay.clearance.risk_in(record.request, record)) and not (
                creates or (risk_kind(record) and record not in self._own_edits)
            ):
                kind = _CREATES if relay.clearance.may_create(record) else ""
            if not kind:
                yield entry
            elif has_input(entry):
                self._left_out[kind].append(record)

    def _key(self, target: Target) -> str:
        """Other flags, or another user, make another scan."""
        record, settings = target.entry.record, self._relay.settings
        run = (record.method, record.url, record.body, target.ending, target.inputs)
        return sha256(repr((run, self._sqlmap.flags, settings.username)).encode()).hexdigest()[:12]

    def _announce(self, waiting: list[str], jobs: int, dry: bool) -> None:
        targets = [self._targets[key] for key in waiting]
        inputs, rate = sum(len(each.inputs) for each in targets), self._relay.policy.rate
        self._say(
            f"Inputs to test: {inputs}, in {len(targets)} run{'s' * (len(targets) != 1)} of sqlmap,"
            f" {jobs} at a time."
            f" Each input takes some 80 requests or more{f', at up to {rate:g} a second' if rate else ''}."
        )
        if self._results:
            self._say(f"Runs finished earlier: {len(self._results)}. --restart repeats them.")
        for target in targets:
            record = target.entry.record
            if dry or record.risky:
                risk = f" ({risk_kind(record)})" if record.risky else ""
                self._say(f"  {_name(record)}{risk}: {', '.join(target.inputs)}")

    async def _work(self, queue: Iterator[str]) -> None:
        """With a port of its own, so that what the relay could not send is known for each run."""
        server = RelayServer(self._relay)

        async def scan_all() -> None:
            for key in queue:
                await self._scan(key, server)

        async with server.listening():
            await run_until_first(scan_all(), asyncio.shield(server.no_session))
        if server.no_session.done():
            raise server.no_session.result()

    async def _scan(self, key: str, server: RelayServer) -> None:
        target, folder = self._targets[key], f"scan/{key}"
        record = target.entry.record
        if self._may_create(record):  # before the run, which may be cut short
            note_scanned_write(self._store, _name(record))
        server.counts.clear()
        server.refused = 0
        with writing_to(self._store.folder):
            points, problem = await self._sqlmap.run(target, self._store.folder / folder, server.url)
        if server.no_session.done():
            return
        if not (points or problem) and (unsent := server.counts.total() - server.counts["sent"]):
            problem = f"{unsent} of {server.counts.total()} requests were held, or got no answer"
        if not (points or problem) and 0 < server.refused == server.counts["sent"]:
            problem = "the server refused every request, though it had accepted the crawl's"
        await self._own_edits.restore(record)
        self._results[key] = ScanResult(
            record.method, record.url, folder, self._sqlmap.flags, points, problem
        )
        put_scan_result(self._store, key, self._results[key])
        verdict = f"INJECTABLE: {', '.join(points)}" if points else problem or "nothing found"
        progress, inputs = f"[{len(self._results)}/{len(self._targets)}]", ", ".join(target.inputs)
        self._say(f"{progress} {_name(record)} ({inputs}): {verdict}; {server.counts['sent']} requests")
