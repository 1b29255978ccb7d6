"""Keeps imported records on disk, so that a capture need not fit in memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO

import msgspec

from addon.imports.reading import Imported
from addon.storage.store import writing_to

_BATCH_BYTES = 4 << 20
_RECORD_BYTES = 4000  # in memory, apart from its bodies
_decode = msgspec.msgpack.Decoder(list[Imported]).decode


def batches(imported: Iterable[Imported]) -> Iterator[list[Imported]]:
    """A few megabytes at a time."""
    batch, size = [], 0
    for each in imported:
        batch.append(each)
        size += _RECORD_BYTES + len(each.record.body) + len(each.record.response_body or b"")
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def spool() -> Iterator["Spool"]:
    """The file has no name, so no one else can read or replace it, and it goes with the process."""
    with writing_to(Path(gettempdir())):
        file = TemporaryFile()  # noqa: SIM115
    with file:
        yield Spool(file)


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._sizes: list[int] = []

    def add(self, batch: list[Imported]) -> None:
        with writing_to(Path(gettempdir())):
            self._sizes.append(self._file.write(msgspec.msgpack.encode(batch)))
            self._file.flush()

    def batches(self) -> Iterator[list[Imported]]:
        self._file.seek(0)
        for size in self._sizes:
            yield _decode(self._file.read(size))
