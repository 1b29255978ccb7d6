"""The crawl's own tables in capture.db. Changes are gathered, and written together at each checkpoint."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from addon.protocol.records import Gap
from addon.storage import frontier_tables
from addon.storage.frontier_tables import TaskState
from addon.storage.queries import api_calls
from addon.storage.store import Store
from dedup import url_shape
from explorer.tasks.control_budget import LocalBudget
from explorer.tasks.task import Task

_decode_task = msgspec.json.Decoder(Task).decode


class Changes(NamedTuple):
    tasks: dict[str, tuple[TaskState, Task]]
    budget: dict[str, int | None]
    gaps: list[Gap]
    pages: list[tuple[str, str, str]]


class Checkpoint:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.budget = LocalBudget(frontier_tables.control_budget(store))
        self._new = Changes({}, {}, [], [])
        self._unwritten: list[Changes] = []

    def note(self, task: Task, state: TaskState, key: str = "") -> None:
        self._new.tasks[key or task.key] = (state, task)

    def note_gap(self, gap: Gap) -> None:
        self._new.gaps.append(gap)

    def note_page(self, url: str, kind: str, content: str) -> None:
        self._new.pages.append((url, kind, content))

    def find(self, key: str) -> Task | None:
        for changes in (self._new, *self._unwritten):
            if key in changes.tasks:
                return changes.tasks[key][1]
        stored = frontier_tables.task(self.store, key)
        return _decode_task(stored) if stored else None

    def tasks(self) -> Iterator[tuple[TaskState, Task]]:
        for state, task in frontier_tables.tasks(self.store):
            yield state, _decode_task(task)

    def calls(self) -> set[tuple[str, str]]:
        """The method and URL shape of what tabs have sent, other than for pages."""
        return {(method, url_shape(url)) for method, url in api_calls(self.store)}

    def cut(self) -> None:
        """Ends a batch. Write it once its requests are stored, or a crash could lose those of a done task."""
        self._new.budget.update(self.budget.take_changes())
        self._unwritten.append(self._new)
        self._new = Changes({}, {}, [], [])

    def write(self) -> None:
        with self.store.transaction():
            for changes in self._unwritten:
                frontier_tables.put_changes(self.store, *changes)
        self._unwritten = []
