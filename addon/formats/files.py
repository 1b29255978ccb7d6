"""Writes files that only their owner can read, under names that hold only letters, digits and hyphens."""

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
    """Such as 00007-POST-api-orders."""
    words = _NOT_PLAIN.sub("-", f"{record.method} {split_url(record.url)[1]}")
    return f"{number:05}-{words[:_STEM_LENGTH].strip('-')}"


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    """Replaces the file atomically: if writing fails, the old one is still there."""
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=_private) as output:
            output.writelines(chunks)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Writes an export folder. It deletes the requests of an earlier export, which may be riskier."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in filter(_EXPORTED.fullmatch, os.listdir(folder)):
        os.unlink(f"{folder}/{name}")
    for name, content in files:
        if _EXPORTED.fullmatch(name):
            with open(f"{folder}/{name}", "xb", opener=_private) as output:
                output.write(content)
        else:
            replace_file(folder / name, [content])
