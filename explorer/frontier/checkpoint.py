"""The crawl's own tables in capture.db. Changes are gathered, and written together at each checkpoint."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from addon.storage.store import Store, writing_to
from dedup import url_shape
from explorer.tasks.control_budget import LocalBudget
from explorer.tasks.task import Gap, Task

TaskState = Literal["waiting", "queued", "done", "failed"]

_decode_task = msgspec.json.Decoder(Task).decode


class Changes(NamedTuple):
    tasks: dict[str, tuple[TaskState, Task]]
    budget: dict[str, int | None]
    gaps: list[Gap]
    pages: list[tuple[str, str, str]]


class Checkpoint:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.budget = LocalBudget(store.db.execute("SELECT key, value FROM tried"))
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
        row = self.store.db.execute("SELECT task FROM tasks WHERE key = ?", (key,)).fetchone()
        return _decode_task(row[0]) if row else None

    def tasks(self) -> Iterator[tuple[TaskState, Task]]:
        for state, task in self.store.db.execute("SELECT state, task FROM tasks ORDER BY rowid").fetchall():
            yield state, _decode_task(task)

    def calls(self) -> set[tuple[str, str]]:
        """The method and URL shape of what tabs have sent, other than for pages."""
        rows = self.store.db.execute(
            "SELECT method, url FROM requests WHERE cause IN ('load', 'action')"
            " AND (method != 'GET' OR content_type LIKE '%json')"
        )
        return {(method, url_shape(url)) for method, url in rows}

    def unsaved(self) -> list[Task]:
        """The tasks that are done, but whose requests may not have been stored yet."""
        latest = {
            key: entry for changes in (*self._unwritten, self._new) for key, entry in changes.tasks.items()
        }
        return [task for state, task in latest.values() if state == "done"]

    def forget_frontier(self) -> None:
        with self.store.db as db:
            db.execute("DELETE FROM tasks")
            db.execute("DELETE FROM tried")
        self.budget = LocalBudget()

    def cut(self) -> None:
        """Ends a batch. Write it once its requests are stored, or a crash could lose those of a done task."""
        self._new.budget.update(self.budget.take_changes())
        self._unwritten.append(self._new)
        self._new = Changes({}, {}, [], [])

    def write(self) -> None:
        with writing_to(self.store.folder), self.store.db as db:
            for tasks, budget, gaps, pages in self._unwritten:
                db.executemany(
                    "INSERT INTO tasks VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET state = ?2, task = ?3",
                    (
                        (key, state, msgspec.json.encode(task).decode())
                        for key, (state, task) in tasks.items()
                    ),
                )
                db.executemany(
                    "REPLACE INTO tried VALUES (?, ?)", (row for row in budget.items() if row[1] is not None)
                )
                db.executemany(
                    "DELETE FROM tried WHERE key = ?", ((key,) for key in budget if budget[key] is None)
                )
                db.executemany(
                    "INSERT OR IGNORE INTO gaps VALUES (?, ?, ?)", map(msgspec.structs.astuple, gaps)
                )
                db.executemany("REPLACE INTO pages VALUES (?, ?, ?)", pages)
        self._unwritten = []
