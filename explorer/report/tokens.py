"""Finds secrets whose names say nothing: by how their values look, and by where they came from."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from urllib.parse import unquote

from addon.findings import looks_random
from addon.protocol.records import Entry, Record
from addon.storage.store import Store
from dedup import Request, parameters
from dedup.urls import path_of

_ALPHABET = re.compile(r"[\w+/=:.~|$-]{8,}+", re.ASCII)
_RUN = re.compile(r"[^\W_]{8,}+", re.ASCII)
_UUID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_CAMEL_CASE = re.compile(r"[a-z]*+(?:[A-Z][a-z]++)*+")
_FILE_OR_PATH = re.compile(r"^(\w+:)?/|\.[a-z]{2,4}\d?$")
_HIDING_TAG = re.compile(
    rb"""<meta\s[^<>]*+>|<input\s(?=[^<>]*?type\s*+=\s*+["']?hidden)[^<>]*+>""", re.IGNORECASE
)
_ATTRIBUTE = re.compile(r"""\s([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""")
_LONG = 16
_LONGEST_MEASURED = 256
_ROUTES_OF_A_TOKEN = 3


def _is_jumbled(value: str) -> bool:
    """Random text changes between digits, capitals and small letters far more often than words do."""
    kinds = [(each.isdigit(), each.isupper()) for each in value[:_LONGEST_MEASURED] if each.isalnum()]
    capitalised = ((False, True), (False, False))
    return sum(pair[0] != pair[1] and pair != capitalised for pair in pairwise(kinds)) >= 0.3 * len(kinds) > 0


def is_generated(value: str) -> bool:
    """Whether the value alone shows that it is a token. A UUID does not, since most name a record."""
    if len(value) < _LONG or not _ALPHABET.fullmatch(value) or _UUID.fullmatch(value):
        return False
    if _CAMEL_CASE.fullmatch(value) or (_FILE_OR_PATH.search(value) and not value.endswith("=")):
        return False
    both_cases = min(sum(map(str.isupper, value)), sum(map(str.islower, value))) >= len(value) / 5
    runs = [value] if both_cases else _RUN.findall(value)
    return _is_jumbled(value) or any(len(run) >= _LONG and looks_random(run) for run in runs)


def may_be_token(value: str) -> bool:
    """Whether it is no word, date or small number. Its origin must then decide."""
    if not _ALPHABET.fullmatch(value):
        return False
    runs = (run for run in _RUN.findall(value) if looks_random(run) or (run.isdigit() and len(run) >= _LONG))
    return is_generated(value) or bool(_UUID.fullmatch(value)) or any(runs)


def _hidden_values(page: bytes) -> Iterator[tuple[str, str]]:
    """Those of hidden fields and meta tags. Parsing each whole page would take longer than the report."""
    for tag in _HIDING_TAG.findall(page):
        found = _ATTRIBUTE.findall(tag.decode(errors="replace"))
        attributes = {name.lower(): html.unescape("".join(value)) for name, *value in found}
        yield attributes.get("name", ""), attributes.get("value") or attributes.get("content", "")


def _handed_out(store: Store, record: Record) -> Iterator[tuple[str, str]]:
    for name, value in record.response_headers:
        if name.lower() == "set-cookie":
            yield "", unquote(value.partition(";")[0].partition("=")[2].strip('" '))
    if record.content_type.endswith("html"):
        yield from _hidden_values(store.response_body(record) or b"")


def _in_web_storage(store: Store) -> Iterator[tuple[str, str]]:
    session = store.get("session") or {}
    for site in session.get("origins", ()):
        yield from (("", item["value"].strip('"')) for item in site.get("localStorage", ()))
    for items in session.get("tab_storage", {}).values():
        yield from (("", value.strip('"')) for value in items.values())


class Tokens:
    """What a capture shows about its own tokens."""

    def __init__(self) -> None:
        self.values: set[str] = set()
        self._fields: set[tuple[str, int]] = set()  # name and length
        self._ids: set[str] = set()  # a value that also stands in a path names a record

    def learn(self, store: Store, entries: Iterable[Entry], longest_body: int) -> None:
        """Collects values from cookies, hidden fields and web storage, and those sent to many routes."""
        found = set(_in_web_storage(store))
        routes: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for entry in entries:
            record = entry.record
            self._ids.update(map(unquote, path_of(record.url).split("/")))
            found.update(_handed_out(store, record))
            body = record.body if len(record.body) <= longest_body else b""
            for _, name, value in parameters(Request(record.method, record.url, record.headers, body)):
                routes[name, value].add(entry.template)
        found.update(pair for pair, seen in routes.items() if len(seen) >= _ROUTES_OF_A_TOKEN)
        for name, value in found:
            if value not in self._ids and may_be_token(value):
                self.values.add(value)
                self._fields.add((name, len(value)))  # the next page has another value, and may not be stored

    def holds(self, name: str, value: str) -> bool:
        """Whether this parameter's value, percent-encoded or not, is a token."""
        if len(value) < 8 or (value := unquote(value)) in self._ids:
            return False
        if name and (unquote(name), len(value)) in self._fields and _ALPHABET.fullmatch(value):
            return True
        return value in self.values or is_generated(value)
