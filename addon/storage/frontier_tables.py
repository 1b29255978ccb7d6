"""The tables that let a crawl resume: tasks, tried, gaps and pages. Each task is the explorer's own JSON."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec.structs import astuple

from addon.protocol.records import Gap, GapKind
from addon.storage.store import Store, encode_json

TaskState = Literal["waiting", "queued", "done", "failed"]


def tasks(store: Store) -> list[tuple[TaskState, str]]:
    return list(store.db.execute("SELECT state, task FROM tasks ORDER BY rowid"))


def task(store: Store, key: str) -> str | None:
    row = store.db.execute("SELECT task FROM tasks WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def queued_urls(store: Store) -> list[tuple[str]]:
    query = """SELECT DISTINCT json_extract(task, '$.target.url') FROM tasks
        WHERE state = 'queued' ORDER BY rowid"""
    return list(store.db.execute(query))


def control_budget(store: Store) -> list[tuple[str, int]]:
    return list(store.db.execute("SELECT key, value FROM tried"))


def gaps(store: Store, kind: str) -> list[tuple[str, str]]:
    """The page and the detail of each."""
    return list(store.db.execute("SELECT page, detail FROM gaps WHERE kind = ?", (kind,)))


def phrases(store: Store) -> list[tuple[str, str]]:
    """Each page on which --find matched, with the text around the match."""
    return list(store.db.execute("SELECT url, content FROM pages WHERE kind = 'phrase' ORDER BY rowid"))


def put_gaps(store: Store, gaps: Iterable[Gap]) -> None:
    """Leaves the transaction to the caller."""
    store.db.executemany("INSERT OR IGNORE INTO gaps VALUES (?, ?, ?)", map(astuple, gaps))


def forget_gaps(store: Store, *kinds: GapKind) -> None:
    with store.transaction() as db:
        db.executemany("DELETE FROM gaps WHERE kind = ?", zip(kinds))


def forget_control_budget(store: Store) -> None:
    with store.transaction() as db:
        db.execute("DELETE FROM tried")


def forget_frontier(store: Store) -> None:
    with store.transaction() as db:
        db.execute("DELETE FROM tasks")
        db.execute("DELETE FROM gaps WHERE kind = 'session'")
        db.execute("DELETE FROM tried")


def put_changes(
    store: Store,
    tasks: Mapping[str, tuple[TaskState, object]],
    budget: Mapping[str, int | None],
    gaps: list[Gap],
    pages: list[tuple[str, str, str]],
) -> None:
    """Leaves the transaction to the caller. A budget entry of None is deleted."""
    db = store.db
    db.executemany(
        "INSERT INTO tasks VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET state = ?2, task = ?3",
        ((key, state, encode_json(task)) for key, (state, task) in tasks.items()),
    )
    db.executemany("REPLACE INTO tried VALUES (?, ?)", (row for row in budget.items() if row[1] is not None))
    db.executemany("DELETE FROM tried WHERE key = ?", ((key,) for key in budget if budget[key] is None))
    put_gaps(store, gaps)
    db.executemany("REPLACE INTO pages VALUES (?, ?, ?)", pages)
