"""Takes records as they come, says which are new in kind, and commits them in batches."""

import asyncio
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgspec

from addon.findings.scanner import Scanner
from addon.guard import Memory
from addon.guard.calls import calls_of
from addon.guard.memory import harm_key
from addon.protocol import limits
from addon.protocol.creation import Creation
from addon.protocol.finding import Finding
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from addon.protocol.records import Counts, Entry, Gap, Lead, Record, Storable
from addon.protocol.risks import rank
from addon.storage import logfiles
from addon.storage.created_records import put_creation, stored_creations
from addon.storage.frontier_tables import put_gaps
from addon.storage.regroup import all_entries, observation, rewrite_files, stored_rules, write_files
from addon.storage.store import Store, sole_writer, writing_to
from addon.storage.unconfirmed import refusal
from addon.system.collector import gc_paused
from dedup import LiveDedup, Rules, exact_key
from dedup.memo import interner

_shared_merit = interner()


def rules_of(policy: Policy) -> Rules:
    return Rules(policy.dedup, frozenset(policy.selectors), frozenset(policy.data))


class KindCounter:
    """Tells new kinds of request from known ones, and keeps count. It stores nothing."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._kinds = {risky: LiveDedup(rules) for risky in (False, True)}
        self._counts: Counter[str] = Counter()

    @property
    def counts(self) -> Counts:
        return Counts(**self._counts)

    def add(self, record: Record, repeat: bool = False) -> str | None:
        """The template, if the record is the first of its kind. A repeat is only counted."""
        counts, held = self._counts, record.outcome == "held"
        counts["sent"] += 0 if held else record.count
        if refusal(record):
            return None
        template = None if repeat else self._kinds[record.risky].add(observation(record))
        counts["merged"] += record.count if template is None else max(record.count - 1, 0)
        if template is not None:
            counts["risky" if record.risky else "kept"] += 1
            counts["held"] += held
        return template


class _Row(msgspec.Struct, gc=False):
    id: int
    merit: tuple[int, ...]
    first_of_kind: bool


class Recorder:
    """The one writer of a folder. Call `commit` a few times a second. Its methods raise StoreError."""

    def __init__(self, folder: Path, store_pages: bool = False, live: bool = True) -> None:
        """Unless it is `live`, the log files get new entries only from `compact` and `close`."""
        self._live = live
        with ExitStack() as resources:
            self.store = resources.enter_context(Store.open(folder))
            resources.enter_context(sole_writer(folder))
            self._always_store_pages = self._store_pages = store_pages
            self._writes: list[Callable[[], None]] = []
            self._entries: list[Entry] = []
            self._rows: dict[str, _Row] = {}  # by exact key, so that no write has to look anything up
            self._next_id = 1
            self._counter: KindCounter
            self._scanner = Scanner()
            self.memory = Memory()
            self._rows_by_key: dict[str, list[int]] = defaultdict(list)  # the memory's keys
            self._rows_keyed = self._lessons_applied = 0
            self._recall(stored_rules(self.store))
            for creation in stored_creations(self.store):
                self.memory.note_creation(creation)
            # A crash may have left the files behind. These counts stand until the log changes again.
            self._compacted: Counts | None = write_files(self.store, all_entries(self.store))
            self._resources = resources.pop_all()

    @property
    def counts(self) -> Counts:
        return self._compacted or self._counter.counts

    def configure(self, policy: Policy) -> None:
        self._store_pages = policy.store_pages or self._always_store_pages
        if (rules := rules_of(policy)) != self._counter.rules:
            self.commit()
            self.store.set("rules", rules)
            self._recall(rules)
            self._compacted = rewrite_files(self.store, rules)

    def add(self, record: Storable) -> bool:
        """Queues it for the next commit. Returns whether it is the first request of its kind."""
        if isinstance(record, Lead):
            self._writes.append(partial(self.store.put_lead, record))
            return False
        if isinstance(record, Gap):
            self._writes.append(partial(put_gaps, self.store, [record]))
            return False
        if isinstance(record, Creation):
            self._writes.append(partial(put_creation, self.store, self.memory.note_creation(record)))
            return False
        if isinstance(record, Finding):
            if self._scanner.admits(record):
                self._writes.append(partial(self.store.put_finding, record))
            return False
        self._compacted = None
        self.memory.learn(record)
        self.memory.apply(record)
        key, merit = exact_key(record.request, self._counter.rules.selectors), _merit(record)
        if (row := self._rows.get(key)) is None:
            row = _Row(self._next_id, (), first_of_kind=False)
            self._next_id += 1
        record.id = row.id
        if merit < row.merit or (merit == row.merit and record.count):
            self._counter.add(record, repeat=True)
            self._writes.append(
                partial(self.store.refresh if merit == row.merit else self.store.count, record)
            )
            return False
        template = self._counter.add(record)
        row = self._rows[key] = _Row(row.id, merit, row.first_of_kind or template is not None)
        if template is not None and self._live:
            self._entries.append(Entry(record, template))
        for finding in self._scanner.scan(record, row.first_of_kind):
            self.add(finding)
        if not (row.first_of_kind or self._store_pages):
            record.response_body = None
        self._writes.append(partial(self.store.put, record))
        return template is not None

    def add_hints(self, page: str, hints: Sequence[Hint]) -> None:
        self._writes.append(partial(self.store.put_hints, page, hints))

    def commit(self) -> bool:
        """Returns False if another process is writing. The batch then waits for the next commit."""
        if not self._writes:
            return True
        with writing_to(self.store.folder):
            try:
                with self.store.db:
                    for write in self._writes:
                        write()
                    moved = self._apply_lessons()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    return False
                raise
            self._writes.clear()
            entries, self._entries = self._entries, []
            logfiles.append(self.store.folder, entries)
        if moved:
            self._recall(self._counter.rules)
            self._compacted = rewrite_files(self.store, self._counter.rules)
        return True

    async def flush(self) -> None:
        """Returns once all records so far are stored."""
        while not self.commit():
            await asyncio.sleep(limits.TICK_SECONDS)

    def _apply_lessons(self) -> bool:
        """Applies risks that the guard has newly learned to stored rows. Returns whether one became risky."""
        lessons, self._lessons_applied = (
            self.memory.lessons[self._lessons_applied :],
            len(self.memory.lessons),
        )
        if not (keys := {lesson.key for lesson in lessons if lesson.fact == "harm"}):
            return False
        for record in self.store.records(range(self._rows_keyed + 1, self._next_id)):
            for call in calls_of(record.request):
                self._rows_by_key[harm_key(call)].append(record.id)
        self._rows_keyed = self._next_id - 1
        moved = False
        for record in list(self.store.records([id for key in keys for id in self._rows_by_key[key]])):
            was_risky = record.risky
            if self.memory.apply(record):
                self.store.set_risk(record)
                moved |= not was_risky
        return moved

    def compact(self) -> Counts:
        self.commit()
        self._compacted = self._compacted or rewrite_files(self.store, self._counter.rules)
        return self._compacted

    def close(self) -> None:
        with self._resources:
            if self.commit():  # regrouping then has the memory of all that served to take in more
                self._counter, self._rows, self.memory = KindCounter(self._counter.rules), {}, Memory()
            self.compact()

    @gc_paused()
    def _recall(self, rules: Rules) -> None:
        """Rebuilds the counter, the row index and the guard's memory from the stored requests."""
        self._counter = KindCounter(rules)
        self._rows.clear()
        for record in self.store.records():
            self.memory.learn(record)
            first = self._counter.add(record) is not None
            self._rows[exact_key(record.request, rules.selectors)] = _Row(record.id, _merit(record), first)
            self._next_id = record.id + 1


def _merit(record: Record) -> tuple[int, ...]:
    """Orders records of one request: by outcome, then the worse risk, then not being a login form."""
    return _shared_merit((record.merit, -rank(record.risk), not record.asks_password))


class Forwarder:
    """Stands in for the Recorder on a fleet worker, whose coordinator has the real one."""

    def __init__(self, send: Callable[[Storable], None]) -> None:
        self._send = send
        self._counter = KindCounter(Rules())
        self._store_pages = False
        self.memory = Memory()

    @property
    def counts(self) -> Counts:
        return self._counter.counts

    def configure(self, policy: Policy) -> None:
        """A worker is armed again for each crawl, so what was new before is new again."""
        self._counter = KindCounter(rules_of(policy))
        self._store_pages = policy.store_pages

    def add(self, record: Storable) -> bool:
        novel = False
        if isinstance(record, Record):
            self.memory.learn(record)
            self.memory.apply(record)
            novel = self._counter.add(record) is not None
            if not (novel or self._store_pages):
                record.response_body = None
        self._send(record)
        return novel

    def add_hints(self, page: str, hints: Sequence[Hint]) -> None:
        """Does nothing: stored hints come from manual browsing, which a worker does not serve."""

    def commit(self) -> None:
        """Does nothing: `add` sends each record at once."""

    async def flush(self) -> None:
        """As `commit`."""

    def compact(self) -> Counts:
        return self.counts

    close = commit
