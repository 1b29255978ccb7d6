"""The tables that let a crawl resume: tasks, tried, gaps and pages. Each task is the explorer's own JSON."""

from collections.abc import Iterable, Mapping
from typing import Literal

import msgspec
from msgspec.structs import astuple

from addon.protocol.page_model import Hint
from addon.protocol.records import Gap, GapKind
from addon.storage.store import Store, encode_json

TaskState = Literal["waiting", "queued", "done", "failed"]


def tasks(store: Store) -> list[tuple[TaskState, str]]:
    return list(store.db.execute("SELECT state, task FROM tasks ORDER BY rowid"))


def task(store: Store, key: str) -> str | None:
    row = store.db.execute("SELECT task FROM tasks WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def has_queue(store: Store) -> bool:
    return store.has_row("SELECT 1 FROM tasks WHERE state = 'queued'")


def open_targets(store: Store, most: int) -> list[tuple[Hint, str]]:
    """What tasks are still to ask for, each with the page that named it. Not what a setting left out."""
    query = """SELECT json_extract(task, '$.target'), ifnull(json_extract(task, '$.cause.page'), '')
        FROM tasks WHERE state IN ('queued', 'waiting') AND key NOT LIKE 'left out %'
        ORDER BY state, rowid LIMIT ?"""
    return [(msgspec.json.decode(hint, type=Hint), page) for hint, page in store.db.execute(query, (most,))]


def visited_views(store: Store, most: int) -> list[str]:
    """The URLs that a tab has shown. Those of a single-page application are in no request."""
    query = """SELECT DISTINCT json_extract(task, '$.target.url') FROM tasks
        WHERE json_extract(task, '$.lane') = 'tab'
        AND (state IN ('done', 'failed') OR json_extract(task, '$.round')) LIMIT ?"""
    return [url for (url,) in store.db.execute(query, (most,))]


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
