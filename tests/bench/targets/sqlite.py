"""Reads and restores an SQLite database while a server has it open."""

import contextlib
import sqlite3


def keyed(rows, keys):
    """Rows by their primary key, or by all their values where there is none."""
    return {tuple(row[column] for column in keys or row): row for row in rows}


def _connect(path):
    return contextlib.closing(sqlite3.connect(path, timeout=30))


def rows(path):
    tables = {}
    with _connect(path) as database:
        database.row_factory = sqlite3.Row
        database.text_factory = lambda text: text.decode(errors="replace")
        # SQLite's own tables hold counters and statistics, not records.
        names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        for (name,) in database.execute(names).fetchall():
            keys = database.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [name]).fetchall()
            tables[name] = keyed(map(dict, database.execute(f'SELECT * FROM "{name}"')), [k[0] for k in keys])
    return tables


def stamp(path):
    """The change counters of the file and of its write-ahead log. Reading them takes no lock."""
    return _head(path, 100), _head(f"{path}-shm", 48), path.stat().st_mtime_ns


def _head(path, size):
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(size)
    except FileNotFoundError:
        return b""


def copy(source, destination):
    """Through SQLite's locks, so that open connections see the new content."""
    with _connect(source) as old, _connect(destination) as new:
        new.execute("PRAGMA synchronous = OFF")
        old.backup(new)
