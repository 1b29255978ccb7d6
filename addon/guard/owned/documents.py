"""The records in a JSON answer."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from addon.guard.owned.naming import nouns

_IDS = ("id", "_id", "pk", "uuid", "ID", "Id")
# Where one of these stands beside the id, URLs may use either.
_NUMBERS = ("number", "iid", "index", "key")
_NAMES = ("title", "name", "subject", "label")
_CREATED = re.compile(r"(?i)(date_?)?(created|inserted|creation)(_?(at|on|date|time))?")
_REDIRECT = re.compile(r"(?i)redirect(_?(to|url))?|location")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DEEPEST = 6
_MOST_ITEMS = 1000


class Item(NamedTuple):
    id: str
    fields: dict[str, Any]

    @property
    def texts(self) -> list[str]:
        """Its own, as against those of the records within it. JSON:API keeps them in `attributes`."""
        return [value for value in self._own_fields.values() if isinstance(value, str)]

    @property
    def _own_fields(self) -> dict[str, Any]:
        inner = self.fields.get("attributes")
        return self.fields | inner if isinstance(inner, dict) else self.fields

    def is_named_without(self, marker: str) -> bool:
        """Then the marker in it may be that of our comment, tag or search."""
        names = [each for key in _NAMES if isinstance(each := self._own_fields.get(key), str) and each]
        return bool(names) and not any(marker in each.lower() for each in names)

    @property
    def name(self) -> str:
        return next((str(self.fields[key]) for key in _NAMES if self.fields.get(key)), "")

    @property
    def other_ids(self) -> list[str]:
        numbers = (self.fields.get(name) for name in _NUMBERS)
        return [str(each) for each in numbers if type(each) is int and str(each) != self.id]

    @property
    def is_old(self) -> bool:
        """The server's today may be our yesterday."""
        yesterday = str(date.today() - timedelta(days=1))
        dates = (str(value) for name, value in self._own_fields.items() if _CREATED.fullmatch(name))
        return any(_DATE.match(each) and each[:10] < yesterday for each in dates)

    def children(self) -> Iterator["Item"]:
        """The records in its lists that point back to it, or that it calls its children."""
        for name, value in self.fields.items():
            for item in items_in(value) if isinstance(value, list) else ():
                links = (str(each) for key, each in item.fields.items() if key not in _IDS)
                if name == "children" or self.id in links:
                    yield item


def decoded(body: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(body)
    return None


def is_json(body: bytes) -> bool:
    """Many servers send it under another type."""
    return body[:64].lstrip().startswith((b"{", b"["))


def items_in(node: object, noun: str = "", depth: int = 0) -> Iterator[Item]:
    """The outermost objects that have an id. Where the `noun` is "note", that may be `note_id`."""
    if isinstance(node, dict):
        names = (name for name in node if noun and name[-2:].lower() == "id" and nouns(name) == [noun])
        value = next((node[name] for name in chain(_IDS, names) if type(node.get(name)) in (int, str)), None)
        if value is not None and "jsonrpc" not in node:
            yield Item(str(value), node)
            return
        node = list(node.values())
    if isinstance(node, list) and depth < _DEEPEST:
        for each in node[:_MOST_ITEMS]:
            yield from items_in(each, noun, depth + 1)


def redirect_in(document: object) -> str:
    """Where the page's script is told to go next."""
    fields = document.items() if isinstance(document, dict) else ()
    return next((value for name, value in fields if _REDIRECT.fullmatch(name) and isinstance(value, str)), "")


def reports_failure(document: object) -> bool:
    if not isinstance(document, dict):
        return False
    denied = any(document.get(name) is False for name in ("ok", "success"))
    return (
        denied or bool(document.get("error") or document.get("errors")) or document.get("status") == "error"
    )
