"""Gives out the operations of API descriptions in rounds: parents before children, and writes last."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from explorer.frontier.described_paths import DescribedPath, Slot
from explorer.frontier.guesses import is_innocent
from explorer.frontier.known_records import KnownRecords, address_of
from explorer.tasks.task import Result, Task

_MOST_LISTS = 500
_MOST_FIELDS = 3
_MOST_DENIALS = 12
_REFUSALS = (400, 404, 422)


@dataclass
class _Operation:
    task: Task
    path: DescribedPath
    has_other_field: bool = False

    @property
    def turn(self) -> tuple[bool, int, bool]:
        """A record is read before what lies below it, which shows whether it was named by the right field."""
        slots = self.path.slots
        return self.task.target.method != "GET", len(slots), not self.path.route.endswith("{}")


class RealIds:
    def __init__(self) -> None:
        self._known = KnownRecords()
        self._seen: set[tuple[str, bool]] = set()
        self._waiting: list[_Operation] = []
        self._reads: dict[str, Task | None] = {}  # by route; None where only writes are described
        self._asked: set[str] = set()
        self._sent: dict[str, _Operation] = {}  # by URL: the reads of this round
        self._refused: dict[str, list[_Operation]] = defaultdict(list)  # by the route of their last variable
        self._accepted: set[str] = set()
        self._wrong: Counter[str] = Counter()
        self._denials_in_a_row = 0

    @property
    def has_more(self) -> bool:
        return bool(self._waiting or self._refused)

    @property
    def is_denied(self) -> bool:
        """Whether the API takes another credential than ours, so that its lists will give no ids."""
        return self._denials_in_a_row >= _MOST_DENIALS

    def holds(self, task: Task) -> bool:
        hint = task.target
        if not hint.template:
            return False
        if (identity := (task.key, is_innocent(hint))) not in self._seen:
            self._seen.add(identity)
            self._waiting.append(_Operation(task, path := DescribedPath(hint)))
            if hint.method == "GET" or path.route not in self._reads:
                self._reads[path.route] = task if hint.method == "GET" else None
        return True

    def learn(self, task: Task, result: Result) -> None:
        for url, records in result.records.items():
            self._known.learn(url, records)
        operation = self._sent.pop(task.url, None)
        if operation and (result.is_denied or result.status == 200):
            self._denials_in_a_row = (self._denials_in_a_row + 1) * result.is_denied
        if operation and operation.path.slots:
            if 200 <= result.status < 300:
                self._accepted.add(operation.path.slots[-1].route)
            elif result.status in _REFUSALS and operation.has_other_field:
                self._refused[operation.path.slots[-1].route].append(operation)

    def next_round(self) -> list[tuple[Task | None, Task]]:
        """Call it when the last round is done. Gives each operation with its task, or a list to fetch."""
        self._try_other_fields()
        turn = min((each.turn for each in self._waiting), default=None)
        due = [each for each in self._waiting if each.turn == turn]
        self._waiting = [each for each in self._waiting if each.turn != turn]
        lists: dict[str, Task] = {}
        ready: list[tuple[Task | None, Task]] = []
        for operation in due:
            filled = operation.path.fill(self._known, self._wrong, partial(self._ask, operation.task, lists))
            if filled is None:
                self._waiting.append(operation)
                continue
            task = replace(operation.task, target=operation.path.hint(filled, self._known))
            operation.has_other_field = filled.has_other_field
            if task.target.method == "GET":
                self._sent[task.url] = operation
            ready.append((operation.task, task))
        self._asked.update(lists)
        return ready + [(None, task) for task in lists.values()]

    def _try_other_fields(self) -> None:
        """`{project}` may be a slug, an id or a name."""
        refused, self._refused = self._refused, defaultdict(list)
        for route, operations in refused.items():
            if route not in self._accepted and self._wrong[route] + 1 < _MOST_FIELDS:
                self._wrong[route] += 1
                self._waiting += operations

    def _ask(self, consumer: Task, lists: dict[str, Task], address: str, slot: Slot) -> bool:
        """Whether this round fetches the list at the address. It gets no query, which might empty it."""
        if address in lists or address in self._asked or len(self._asked) + len(lists) >= _MOST_LISTS:
            return address in lists
        route = slot.route.rpartition("/")[0]
        if described := self._reads.get(route):
            slash = "/" * described.url.partition("?")[0].endswith("/")
            hint = replace(described.target, url=address + slash, template="")
            lists[address] = replace(described, target=hint, after="ids")
        elif route not in self._reads and consumer.target.method == "GET" and is_innocent(consumer.target):
            hint = Hint(address_of(address), "openapi", "data", guessed=True)
            cause = Cause(kind="hint", page=consumer.cause.page)
            lists[address] = replace(consumer, target=hint, cause=cause, after="ids")
        return address in lists
