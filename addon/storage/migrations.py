"""Brings a capture.db of an earlier format to the present one."""

import sqlite3

# The statements that take each format to the next.
_STEPS = {
    1: (
        "ALTER TABLE requests ADD COLUMN rule TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE requests ADD COLUMN evidence TEXT",
        "UPDATE requests SET rule = 'get' WHERE reason IN ('a read', 'it searches, lists or fetches')",
        "UPDATE requests SET risk = 'delete' WHERE method = 'DELETE' AND risk = 'edit'",
        # The evidence is gone, so only the verdict can keep these functions held.
        """UPDATE requests SET rule = 'remembered' WHERE outcome = 'held' AND cause != 'hint'
           AND (risk NOT IN ('unexplained', 'sign-in') OR reason LIKE '%confirmation%')""",
    ),
}
FORMAT = len(_STEPS) + 1


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Migrates in one transaction. The format is read under the lock, as another process may migrate too."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        for version in range(format_of(db), FORMAT):
            for statement in _STEPS[version]:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT}")
