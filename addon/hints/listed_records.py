"""The first few records in a JSON answer, by the fields that could name them in a URL, and as bodies."""

import msgspec

from addon.protocol.page_model import Identifiers
from dedup.values import HEX
from dedup.vocabulary import words_of
from dedup.words import listed

_IDS = listed("records", "ids")
_NAMING = listed("records", "ids", "names", "numbers")
_NAMES = listed("records", "names")
_GIVEN_BY_SERVER = _IDS - _NAMES - {"key"}
_LARGEST_BODY = 8192
_MOST_RECORDS = 4
_MOST_FIELDS = 200
_LONGEST_VALUE = 100
_DEEPEST_WRAPPER = 3


def listed_records(document: object) -> tuple[Identifiers, ...] | None:
    """Empty for an empty list, and None for an answer that is neither a list nor a record."""
    items = _items(document, _DEEPEST_WRAPPER)
    if items is None:
        return (own,) if isinstance(document, dict) and (own := _identifiers(document)) else None
    records = (
        _identifiers(item if isinstance(item, dict) else {"id": item}) for item in items[:_MOST_RECORDS]
    )
    return tuple(filter(None, records))


def write_bodies(document: object, size: int) -> dict[str, bytes]:
    """A record can be put back as it was read, and a list takes a new record like its first."""
    bodies = {}
    if isinstance(document, dict) and document and size <= _LARGEST_BODY:
        bodies["PUT"] = msgspec.json.encode(document)
    first = next(iter(_items(document, _DEEPEST_WRAPPER) or ()), None)
    if isinstance(first, dict) and len(first) <= _MOST_FIELDS:
        new = {key: _renamed(key, value) for key, value in first.items() if key not in _GIVEN_BY_SERVER}
        if new and len(body := msgspec.json.encode(new)) <= _LARGEST_BODY:
            bodies["POST"] = body
    return bodies


def _renamed(key: str, value: object) -> object:
    """Two records may not share a name, nor the records that belong to one of them."""
    if isinstance(value, list):
        return [item for item in value if not isinstance(item, dict)]
    return "gillnet" if isinstance(value, str) and "".join(words_of(key)[-1:]) in _NAMES else value


def _items(node: object, depth: int) -> list[object] | None:
    """The list itself, or the one that a wrapper such as {"data": {"items": […]}} holds."""
    if isinstance(node, list):
        return node
    if not isinstance(node, dict) or not depth or not _IDS.isdisjoint(node):
        return None
    lists = [
        items
        for value in list(node.values())[:_MOST_FIELDS]
        if (items := _items(value, depth - 1)) is not None
    ]
    return max(
        lists, key=lambda items: (bool(items) and isinstance(items[0], dict), len(items)), default=None
    )


def _identifiers(record: dict[str, object], outer: str = "") -> Identifiers:
    found: Identifiers = {}
    for key, value in list(record.items())[:_MOST_FIELDS]:
        words = words_of(key)
        if isinstance(value, dict) and not outer:
            found |= _identifiers(value, "".join(words) + ".")
        elif words and type(value) in (str, int) and 0 < len(text := str(value)) <= _LONGEST_VALUE:
            is_dots = not text.strip(".")  # as a segment, it would lead to another route
            if (words[-1] in _NAMING or HEX.fullmatch(text)) and "/" not in text and not is_dots:
                found[outer + "".join(words)] = text
    return found
