"""Lists of URLs: bare, or with the columns that httpx, feroxbuster, gospider and spreadsheets add."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from itertools import islice
from typing import NamedTuple

_URL = re.compile(r"(?i:https?|wss?)://[^\s/?#]++(?:[/?#][^\x00-\x1f]*+)?")
_BARE_URL = re.compile(r"(?i:https?|wss?)://[^\s/?#,;|]++(?:[/?#][^\x00-\x20]*+)?")
_PLAIN_BYTES = bytes([*b"\n", *range(0x21, 0x7F)])
_PLAIN_START = re.compile(rb"https?://[\w.:-]++(?![^/?#\n])")
_OTHER_START = re.compile(rb"\n(?!%b|\Z)" % _PLAIN_START.pattern)
_SCHEMELESS = re.compile(
    r"(?://)?(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[\da-f:]+\]|[\w-]+(?=:\d))(?::\d+)?(?:[/?#][^\x00-\x1f]*)?",
    re.I,
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_URL_IN_LINE = re.compile(r"""(?<!\S)([\["'<(]?)((?i:https?|wss?)://)""")
_CLOSING = dict(zip("[\"'<(", "]\"'>)", strict=True))
# A path may hold a single space, so only these end a URL that starts its line.
_NEXT_COLUMN = re.compile(r"\t| (?:[ \t\[(#|]|(?:-|[-=]>|[1-5]\d\d|[A-Z]{3,})(?!\S)|\w+://)")
# JSON, YAML, a header or a command says more of its request than a URL does, and must not pass for a list.
_NOT_COLUMNS = re.compile(r"""^[\[\s]*\{|^(?:- )?["']?[\w-]+["']?:\s|^[a-z]+ (?:\S+ )?--?[A-Za-z]""")
_COMPLETE = re.compile(r"(?:\w+://)?[^/]*|[^?]*(?:/|\.[A-Za-z]{2,5})")
_STATUS_OR_NOTHING = re.compile(r"(?:[1-5]\d\d)?")
_METHOD = re.compile(r"\[?(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\]?")
_SAMPLED_LINES = 50


class UrlList(NamedTuple):
    lines: list[str]  # those that hold a URL, as the file had them
    urls: list[str]
    methods: dict[int, str]  # by index, where a column names another than GET
    problems: list[str]  # a complaint about each other line


def read_lines(data: bytes) -> list[str]:
    """Stripped lines. Bytes that are not UTF-8 survive the trip through `write_lines`."""
    return list(map(str.strip, TextIOWrapper(BytesIO(data), "utf-8-sig", "surrogateescape")))


def write_lines(lines: Iterable[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode(errors="surrogateescape")


def absolute_url(text: str) -> str | None:
    """The URL that a text stands for, if any. Without a scheme it is taken as http."""
    if _URL.fullmatch(text):
        return text
    return "http://" + text.removeprefix("//") if _SCHEMELESS.fullmatch(text) else None


def _is_plain_list(data: bytes) -> bool:
    """A quick test of the usual input: ASCII with no spaces, and a URL at the start of each line."""
    start = _PLAIN_START.match(data)
    return bool(start) and not data.translate(None, _PLAIN_BYTES) and not _OTHER_START.search(data)


def read_urls(data: bytes) -> UrlList:
    is_plain = _is_plain_list(data)
    lines = data.decode().split() if is_plain else read_lines(data)
    delimiter = _delimiter(lines[:_SAMPLED_LINES])
    if not delimiter and (is_plain or all(map(_BARE_URL.fullmatch, lines))):
        return UrlList(lines, lines, {}, [])
    found = UrlList([], [], {}, [])
    for number, line in enumerate(lines, 1):
        url, method = line, "GET"
        if delimiter or not _BARE_URL.fullmatch(line):
            text = _COLOUR.sub("", line).lstrip("\ufeff")  # files joined with `cat` have a BOM in the middle
            if not text.strip(",;| \t") or text.startswith("#"):
                continue
            url, method = _request_in(_cells(text, delimiter) if delimiter else _columns(text))
        if not url:
            found.problems.append(f"line {number} is not a URL: {line[:80]!r}")
            continue
        if method != "GET":
            found.methods[len(found.urls)] = method
        found.lines.append(line)
        found.urls.append(url)
    return found


def url_column(lines: list[str]) -> Iterator[str]:
    """Each line's URL as it is spelt there, or else the whole line. A table's header is left out."""
    delimiter = _delimiter(lines[:_SAMPLED_LINES])
    for number, line in enumerate(_COLOUR.sub("", line) or line for line in lines):
        cells = _cells(line, delimiter) if delimiter else _columns(line)
        url = next(filter(_URL.fullmatch, cells), None) or (cells[0] if absolute_url(cells[0]) else "")
        if url or number or not delimiter:
            yield url or line


def _request_in(cells: list[str]) -> tuple[str, str]:
    """The URL, or an empty string, and the method."""
    url = next(filter(_URL.fullmatch, cells), None) or absolute_url(cells[0]) or ""
    return url, next((named[1] for named in map(_METHOD.fullmatch, cells) if named), "GET")


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    return [line]


def _delimiter(lines: list[str]) -> str:
    """That of a table. A URL may hold the same signs, so a header or a column must show that it is one."""
    listed = [line for line in lines if "://" in line and not line.startswith("#")]
    if any(map(_NOT_COLUMNS.search, listed)):
        return ""
    for delimiter in ",;|\t":
        rows = [_cells(line, delimiter) for line in listed]
        if not rows or not all(len(row) > 1 and any(map(_URL.fullmatch, row)) for row in rows):
            continue
        above = islice(lines, lines.index(listed[0]))
        headed = any(len(_cells(line, delimiter)) == len(rows[0]) for line in above if line[:1] != "#")
        quoted_or_late = all(not _URL.match(line) for line in listed)
        columns = islice(zip(*rows, strict=False), 1, None)
        statuses = any(all(map(_STATUS_OR_NOTHING.fullmatch, column)) for column in columns)
        if headed or quoted_or_late or (statuses and not all("?" in row[0] and len(row) < 3 for row in rows)):
            return delimiter
    return ""


def _columns(line: str) -> list[str]:
    """The words of a line that spaces divide, with its URL as one of them."""
    found = _URL_IN_LINE.search(line)
    before, rest = (line[: found.start()].split(), line[found.start(2) :]) if found else ([], line)
    if before and _NOT_COLUMNS.search(line):
        return [line]
    first = next(iter(rest.split()), "")
    if found and found[1]:
        url = first.rpartition(_CLOSING[found[1]])[0] or rest.partition(_CLOSING[found[1]])[0]
    elif before or (found and _COMPLETE.fullmatch(first)):
        url = first
    else:
        url = _NEXT_COLUMN.split(rest, maxsplit=1)[0]
    return [*before, url, *rest[len(url) :].split()]
