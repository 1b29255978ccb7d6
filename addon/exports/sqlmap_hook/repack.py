"""For sqlmap's --preprocess: packs the values that it tests as query parameters into where they belong.

A header says where that is. Neither it nor those parameters are sent. This file needs only Python itself.
"""

import inspect
import json
import re
from base64 import b64decode, b64encode, urlsafe_b64encode
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote
from urllib.request import Request
from xml.sax.saxutils import escape

HEADER = "Gillnet-nested"  # as urllib spells it

# Debian 12's sqlmap checks this script with a function that its own Python no longer has.
vars(inspect).setdefault("getargspec", inspect.getfullargspec)


def _base64(text: str, old: str) -> str:
    packed = (urlsafe_b64encode if set(old) & set("-_") else b64encode)(text.encode()).decode()
    return packed.rstrip("=") if len(old) % 4 else packed


def _or_number(as_string: Callable[[str], str]) -> Callable[[str, str], str]:
    """A number stays one for as long as it can."""
    number = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
    return lambda text, old: text if number.fullmatch(old) and number.fullmatch(text) else as_string(text)


# Each spells a text as the old one was spelt.
_ENCODERS: dict[str, Callable[[str, str], str]] = {
    "plain": lambda text, _: text,
    "percent": lambda text, _: quote(text, safe=""),
    "xml": lambda text, _: escape(text),
    "base64": _base64,
    "json": _or_number(json.dumps),
    "rison": _or_number(lambda text: "'" + re.sub("[!']", r"!\g<0>", text) + "'"),
}


def _spelling(value: dict[str, Any], old: str, tested: dict[str, str]) -> str:
    """`value` is an addon.formats.nested.Value. What sqlmap has not changed keeps its bytes."""
    text = value["text"] if value["parts"] else tested.get(value["name"], value["text"])
    for part in reversed(value["parts"]):
        start, end = part["start"], part["end"]
        text = text[:start] + _spelling(part, text[start:end], tested) + text[end:]
    return old if text == value["text"] else _ENCODERS[value["encoding"]](text, old)


def preprocess(req: Request) -> None:
    if not (header := req.get_header(HEADER)):
        return
    req.remove_header(HEADER)
    names, packed = json.loads(b64decode(header))
    address, _, query = req.full_url.partition("?")
    pairs = [pair.partition("=") for pair in query.split("&")]
    tested = {name: unquote(value) for name, _, value in pairs if name in names}
    query = "&".join("".join(pair) for pair in pairs if pair[0] not in names)
    for placeholder, old, value in packed:
        new = _spelling(value, old, tested)
        query = query.replace(placeholder, new)
        if isinstance(req.data, bytes):
            req.data = req.data.replace(placeholder.encode(), new.encode())
    req.full_url = f"{address}?{query}" if query else address
