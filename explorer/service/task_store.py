"""The service's tasks, in SQLite. They outlast a restart."""

import asyncio
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from addon.storage.store import sole_writer, writing_to
from explorer.service.models import Submission, TaskResult, TaskView

_KEEP_SECONDS = 7 * 24 * 3600
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS tasks (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    notification TEXT,
    ended REAL,
    submission TEXT NOT NULL,
    result TEXT
);
CREATE INDEX IF NOT EXISTS by_status ON tasks (status);
CREATE INDEX IF NOT EXISTS by_end ON tasks (ended);
UPDATE tasks SET status = 'queued' WHERE status = 'issued';
"""


@contextmanager
def open_tasks(folder: Path) -> Iterator["TaskStore"]:
    path = folder / "tasks.db"
    with writing_to(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(0o600)
    with sole_writer(folder), closing(sqlite3.connect(path, isolation_level=None)) as db:
        with writing_to(folder):
            db.executescript(_SCHEMA)
        yield TaskStore(db)


class TaskStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._added = asyncio.Event()

    def unfinished(self) -> int:
        return int(
            self._db.execute("SELECT count(*) FROM tasks WHERE status IN ('queued', 'issued')").fetchone()[0]
        )

    def add(self, submission: Submission) -> None:
        self._db.execute(
            "INSERT INTO tasks (id, status, notification, submission) VALUES (?, 'queued', ?, ?)",
            (submission.task_id, "pending" if submission.post_notify else None, submission.model_dump_json()),
        )
        self._added.set()

    def submission(self, id: str) -> Submission | None:
        row = self._db.execute("SELECT submission FROM tasks WHERE id = ?", (id,)).fetchone()
        return Submission.model_validate_json(row[0]) if row else None

    def view(self, id: str) -> TaskView | None:
        query = (
            "SELECT json_extract(submission, '$.target_url'), status, result, notification"
            " FROM tasks WHERE id = ?"
        )
        if not (row := self._db.execute(query, (id,)).fetchone()):
            return None
        url, status, text, notification = row
        result = TaskResult.model_validate_json(text) if text else None
        return TaskView(task_id=id, target_url=url, status=status, result=result, notification=notification)

    async def issue(self) -> Submission:
        """Waits for a task, oldest first."""
        query = "SELECT id, submission FROM tasks WHERE status = 'queued' ORDER BY rowid LIMIT 1"
        while not (row := self._db.execute(query).fetchone()):
            self._added.clear()
            await self._added.wait()
        self._db.execute("UPDATE tasks SET status = 'issued' WHERE id = ?", row[:1])
        return Submission.model_validate_json(row[1])

    def finish(self, id: str, result: TaskResult) -> None:
        self._db.execute(
            "UPDATE tasks SET status = ?, result = ?, ended = ? WHERE id = ?",
            ("failed" if result.error else "completed", result.model_dump_json(), time.time(), id),
        )
        self._db.execute("DELETE FROM tasks WHERE ended < ?", (time.time() - _KEEP_SECONDS,))

    def awaiting_notification(self) -> list[str]:
        query = "SELECT id FROM tasks WHERE notification = 'pending' AND ended IS NOT NULL"
        return [id for (id,) in self._db.execute(query)]

    def note_notification(self, id: str, delivered: bool) -> None:
        state = "delivered" if delivered else "failed"
        self._db.execute("UPDATE tasks SET notification = ? WHERE id = ?", (state, id))
