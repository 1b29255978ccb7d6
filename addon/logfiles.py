"""requests.* and risky.*: files that are well-formed after every write."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from addon.exports.burp import XML_HEAD, XML_TAIL, sqlmap_item
from addon.exports.jsonl import jsonl_line
from addon.records import Entry


class _File(NamedTuple):
    name: str
    risky: bool
    write: Callable[[Entry], bytes]
    head: bytes = b""
    tail: bytes = b""

    def items(self, entries: Iterable[Entry]) -> Iterable[bytes]:
        return (self.write(entry) for entry in entries if entry.record.risky == self.risky)


_FILES = (
    _File("requests.jsonl", False, jsonl_line),
    _File("requests.xml", False, sqlmap_item, XML_HEAD, XML_TAIL),
    _File("risky.jsonl", True, jsonl_line),
    _File("risky.xml", True, sqlmap_item, XML_HEAD, XML_TAIL),
)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def rewrite(folder: Path, entries: list[Entry]) -> None:
    """Replaces each file in one step."""
    for file in _FILES:
        draft = folder / f".{file.name}.new"
        try:
            with open(draft, "wb", opener=_private) as output:
                output.write(file.head)
                output.writelines(file.items(entries))
                output.write(file.tail)
            draft.replace(folder / file.name)
        finally:
            draft.unlink(missing_ok=True)


def append(folder: Path, entries: list[Entry]) -> None:
    """Adds to each file in one write, which is undone if the disk takes only a part of it."""
    for file in _FILES:
        if items := b"".join(file.items(entries)):
            with open(folder / file.name, "r+b", buffering=0) as output:
                end = output.seek(-len(file.tail), os.SEEK_END)
                rest = items + file.tail
                try:
                    while rest:
                        rest = rest[output.write(rest) :]
                except OSError:
                    os.pwrite(output.fileno(), file.tail, end)
                    output.truncate(end + len(file.tail))
                    raise
