"""Opens capture.db, from which every other file of an output folder is built, and stores requests."""

import errno
import fcntl
import os
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from sys import intern
from tempfile import TemporaryDirectory
from typing import Any, Self

import msgspec

from addon.protocol.cause import Cause
from addon.protocol.finding import Finding
from addon.protocol.limits import STORED_BODY
from addon.protocol.page_model import Hint
from addon.protocol.records import Headers, Lead, Record
from addon.storage.migrations import FORMAT, format_of, migrate
from dedup.identity import telling_headers
from dedup.memo import interner

DATABASE = "capture.db"
LOG_FILES = ("requests.jsonl", "requests.xml", "risky.jsonl", "risky.xml")

# The columns of the requests table, which are named as the fields of a Record.
_COLUMNS = tuple(name for name in Record.__struct_fields__ if name != "response_body")
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM requests"
_REPLACE = f"REPLACE INTO requests ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_in_column_order = itemgetter(*_COLUMNS)

_decode_pairs = msgspec.json.Decoder(Headers).decode
_shared_header = interner()
_decode_evidence = lru_cache(maxsize=256)(msgspec.json.Decoder(Cause).decode)
_decode_steps = msgspec.json.Decoder(tuple[str, ...]).decode


@lru_cache(maxsize=256)
def decode_headers(text: str) -> Headers:
    """Requests have most of their headers in common, and then share them in memory."""
    return tuple(map(_shared_header, _decode_pairs(text)))


class StoreError(Exception):
    """The folder cannot be used. The message is one line, and names the cause."""


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turns what the disk or SQLite raises into a StoreError."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        full = getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT)
        if full or getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
            raise StoreError(f"The disk that holds {folder} is full. Free some space, and resume.") from error
        raise StoreError(f"Cannot write to {folder}: {getattr(error, 'strerror', '') or error}.") from error


@contextmanager
def _decoding() -> Iterator[None]:
    """SQLite has no checksums, so damage within a row shows only when that is decoded."""
    try:
        yield
    except (ValueError, TypeError, zlib.error) as error:
        raise sqlite3.DatabaseError(f"a row is damaged ({error})") from error


def _is_writable(folder: Path) -> bool:
    return os.access(folder, os.W_OK) and os.access(folder / DATABASE, os.W_OK)


@contextmanager
def sole_writer(folder: Path, wait: bool = False) -> Iterator[None]:
    """Locks the folder against other writers. The system lifts the lock if this process dies."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise StoreError(
                f"Another crawl or capture is writing to {folder}. Stop it, or choose another folder."
            ) from None
        yield
    finally:
        os.close(descriptor)


def encode_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _record(row: tuple[Any, ...], headers_in: Callable[[str], Headers] = decode_headers) -> Record:
    fields = dict(zip(_COLUMNS, row, strict=True))
    fields["headers"] = headers_in(fields["headers"])
    fields["steps"] = _decode_steps(fields["steps"])
    fields["evidence"] = fields["evidence"] and _decode_evidence(fields["evidence"])
    fields["structure"] = fields["structure"] and int(fields["structure"], 16)
    fields["response_headers"] = headers_in(fields["response_headers"])
    for name in ("method", "cause", "outcome", "content_type"):
        fields[name] = intern(fields[name])
    return Record(**fields)


def _records(rows: Iterable[tuple[Any, ...]]) -> Iterator[Record]:
    with _decoding():
        yield from map(_record, rows)


def _row(record: Record) -> dict[str, Any]:
    return msgspec.structs.asdict(record) | {
        "headers": encode_json(record.headers),
        "steps": encode_json(record.steps),
        "evidence": record.evidence and encode_json(record.evidence),
        "structure": None if record.structure is None else f"{record.structure:x}",  # may exceed 63 bits
        "response_headers": encode_json(record.response_headers),
    }


def _create_database(folder: Path) -> None:
    if taken := [name for name in LOG_FILES if (folder / name).exists()]:
        raise StoreError(f"{folder} holds {taken[0]} but no {DATABASE}. Choose another folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(folder.iterdir()):  # a folder that has other uses keeps its mode; our files are private anyway
        folder.chmod(0o700)
    # Built aside and moved into place, so that a process that opens it meanwhile never sees half a schema.
    draft = folder / f".{DATABASE}.{os.getpid()}"
    draft.touch(0o600)
    try:
        schema = Path(__file__).with_name("schema.sql").read_text()
        db = sqlite3.connect(draft)
        db.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT; PRAGMA journal_mode = WAL")
        db.close()
        if not (folder / DATABASE).exists():
            draft.rename(folder / DATABASE)
    finally:
        draft.unlink(missing_ok=True)


class Store:
    """An open capture.db. Several processes may write to it in turn, so keep transactions short."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db

    @classmethod
    def open(cls, folder: Path, create: bool = True) -> Self:
        path = folder / DATABASE
        with writing_to(folder):
            if not path.exists():
                if not create:
                    raise StoreError(f"{folder} holds no {DATABASE}. Name the output folder of a crawl.")
                _create_database(folder)
            if not _is_writable(folder):
                raise StoreError(f"Cannot write to {folder}: it is read-only. Work on a copy of it.")
        return cls._connect(folder, path)

    @classmethod
    @contextmanager
    def reading(cls, folder: Path) -> Iterator[Self]:
        """A read-only folder is read from a copy, since SQLite's log and a migration need to write."""
        if _is_writable(folder) or not os.path.exists(folder / DATABASE):
            with cls.open(folder, create=False) as store:
                yield store
            return
        with TemporaryDirectory(prefix="gillnet-") as scratch:
            try:
                for path in filter(Path.exists, (folder / DATABASE, folder / f"{DATABASE}-wal")):
                    shutil.copyfile(path, Path(scratch, path.name))
            except OSError as error:
                raise StoreError(f"Cannot copy {path} to {scratch} to read it: {error.strerror}.") from error
            with cls._connect(folder, Path(scratch, DATABASE)) as store:
                yield store

    @classmethod
    def _connect(cls, folder: Path, file: Path) -> Self:
        path = folder / DATABASE
        with writing_to(folder):
            db = sqlite3.connect(file, timeout=10)
        try:
            db.execute("PRAGMA synchronous = NORMAL")
            version = format_of(db)
        except sqlite3.DatabaseError as error:
            db.close()
            raise StoreError(f"Cannot read {path}: {error}.") from error
        if not 1 <= version <= FORMAT:
            db.close()
            raise StoreError(f"{path} has format {version}, and this Gillnet reads formats 1 to {FORMAT}.")
        if version < FORMAT:
            with writing_to(folder):
                migrate(db)
        return cls(folder, db)

    def default_path(self, name: str) -> Path:
        """For a report or an export: in the folder or, if that is read-only, the working directory."""
        if os.access(self.folder, os.W_OK):
            return self.folder / name
        return Path(f"{self.folder.resolve().name}-{name}")

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise StoreError(f"Cannot read {self.folder / DATABASE}: {error}.") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commits all of its writes or none, and raises StoreError if the disk or SQLite refuses."""
        with writing_to(self.folder), self.db:
            yield self.db

    def has_row(self, query: str) -> bool:
        return self.db.execute(query).fetchone() is not None

    def get(self, name: str) -> Any:
        """The meta value with this name, or None."""
        row = self.db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
        with _decoding():
            return msgspec.json.decode(row[0]) if row else None

    def set(self, name: str, value: object) -> None:
        with self.transaction() as db:
            db.execute("REPLACE INTO meta VALUES (?, ?)", (name, encode_json(value)))

    def records(self, ids: Collection[int] | None = None) -> Iterator[Record]:
        """Every record, or those with these ids; oldest first, and without response bodies."""
        if ids is None:
            return _records(self.db.execute(f"{_SELECT} ORDER BY id"))
        query = f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
        return _records(self.db.execute(query, (encode_json(list(ids)),)))

    def slim_records(self, answer_headers: Collection[str]) -> Iterator[Record]:
        """Every record, with only the request headers that dedup reads and these response headers."""
        shared = interner()
        with _decoding():
            for row in self.db.execute(f"{_SELECT} ORDER BY id"):
                record = _record(row, _decode_pairs)
                record.headers = shared(telling_headers(record.headers))
                answer = [pair for pair in record.response_headers if pair[0].lower() in answer_headers]
                record.response_headers = shared(tuple(answer))
                record.url, record.page = shared(record.url), shared(record.page)
                record.structure = shared(record.structure)
                yield record

    def response_body(self, record: Record) -> bytes | None:
        row = self.db.execute("SELECT content FROM bodies WHERE id = ?", (record.id,)).fetchone()
        with _decoding():
            return zlib.decompress(row[0]) if row else None

    def leads(self) -> list[Lead]:
        return [Lead(*row) for row in self.db.execute("SELECT kind, method, url, page FROM leads")]

    def hints(self) -> Iterator[tuple[str, Hint]]:
        """Each hint from manual browsing, after the URL of the response that held it."""
        with _decoding():
            for page, hint in self.db.execute("SELECT page, hint FROM hints").fetchall():
                yield page, msgspec.json.decode(hint, type=Hint)

    # The writers below leave the transaction to their caller.

    def put(self, record: Record) -> None:
        """Adds a record under its id. It replaces an earlier one with that id, and adds up their counts."""
        row = _row(record)
        earlier = self.db.execute("SELECT count FROM requests WHERE id = ?", (record.id,)).fetchone()
        row["count"] += earlier[0] if earlier else 0
        self.db.execute(_REPLACE, _in_column_order(row))
        if record.response_body is not None:
            content = zlib.compress(record.response_body[:STORED_BODY], 1)
            self.db.execute("REPLACE INTO bodies VALUES (?, ?)", (record.id, content))
        elif earlier:
            self.db.execute("DELETE FROM bodies WHERE id = ?", (record.id,))

    def refresh(self, record: Record) -> None:
        """Counts a repeat, and stores its headers and body, which have newer cookies and tokens."""
        self.db.execute(
            "UPDATE requests SET count = count + ?, headers = ?, body = ? WHERE id = ?",
            (record.count, encode_json(record.headers), record.body, record.id),
        )

    def set_risk(self, record: Record) -> None:
        self.db.execute(
            "UPDATE requests SET risk = ?, rule = ?, reason = ? WHERE id = ?",
            (record.risk, record.rule, record.reason, record.id),
        )

    def count(self, record: Record) -> None:
        self.db.execute("UPDATE requests SET count = count + ? WHERE id = ?", (record.count, record.id))

    def put_lead(self, lead: Lead) -> None:
        self.db.execute("INSERT OR IGNORE INTO leads VALUES (?, ?, ?, ?)", msgspec.structs.astuple(lead))

    def put_finding(self, finding: Finding) -> None:
        self.db.execute(
            "INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?, ?)", msgspec.structs.astuple(finding)
        )

    def put_hints(self, page: str, hints: Iterable[Hint]) -> None:
        self.db.executemany(
            "INSERT OR IGNORE INTO hints VALUES (?, ?)", ((encode_json(h), page) for h in hints)
        )
