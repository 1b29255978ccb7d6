"""Files that only their owner can read, with names in which the target has no say."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from addon.protocol.records import Record
from dedup.urls import split_url

_NOT_PLAIN = re.compile(r"[^A-Za-z0-9]+")
_STEM_LENGTH = 60
_EXPORTED = re.compile(r"\d{5,}-[A-Za-z0-9-]+\.(?:http|xml)")


def file_stem(number: int, record: Record) -> str:
    words = _NOT_PLAIN.sub("-", f"{record.method} {split_url(record.url)[1]}")
    return f"{number:05}-{words[:_STEM_LENGTH].strip('-')}"


def private(path: str, flags: int) -> int:
    """An opener for `open`."""
    return os.open(path, flags, 0o600)


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    """In one step: if writing fails, the old file is still there."""
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=private) as output:
            output.writelines(chunks)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """The requests of an earlier export go, for they may be riskier than these. Other files stay."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in filter(_EXPORTED.fullmatch, os.listdir(folder)):
        os.unlink(f"{folder}/{name}")
    for name, content in files:
        if _EXPORTED.fullmatch(name):
            with open(f"{folder}/{name}", "xb", opener=private) as output:
                output.write(content)
        else:
            replace_file(folder / name, [content])
