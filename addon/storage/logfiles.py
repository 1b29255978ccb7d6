"""requests.* and risky.*: files that are well-formed after every write."""

import os
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from addon.formats.burp import XML_HEAD, XML_TAIL, sqlmap_item
from addon.formats.files import replace_file
from addon.formats.jsonl import jsonl_line
from addon.protocol.records import Entry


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


def _in_log_order(entries: Iterable[Entry]) -> list[Entry]:
    """The best first. Risky requests follow in their own order, since one may need another."""
    return sorted(entries, key=lambda entry: (True, 0) if entry.record.risky else (False, entry.rank))


def rewrite(folder: Path, entries: list[Entry]) -> None:
    """Replaces each file in one step."""
    entries = _in_log_order(entries)
    for file in _FILES:
        replace_file(folder / file.name, chain([file.head], file.items(entries), [file.tail]))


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
