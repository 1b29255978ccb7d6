"""Values that hold other values: JSON, Rison or base64, in a parameter or in one another."""

import base64
import html
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import unquote, unquote_plus

import msgspec

from dedup.bodies import MAX_PARSED_BYTES

_MOST_LAYERS = 6
_BASE64 = re.compile(r"(?:[\w+/-]{4})*(?:[\w+/-]{2}==|[\w+/-]{3}=)|[\w+/-]{8,}", re.ASCII)
_RISON = re.compile(r"(?:!\(|\([\w.$'-]+:).*\)", re.DOTALL)
_RISON_TOKEN = re.compile(r"(?P<value>'(?:[^'!]|!.)*+'|[^'!:(),]+)(?P<key>:)?|![tfn]|[()]", re.DOTALL)
_JSON_TOKEN = re.compile(r'(?P<value>"(?:[^"\\]|\\.)*+"|-?\d[\d.eE+-]*)(?P<key>\s*:)?|[\[\]{}]')
# For each place of a request that is not JSON: where its values are, and how they are spelt.
_PAIR = re.compile(r"(?:^|&)([^=&]*)=([^&]*)"), "percent", unquote_plus
_FIELDS: dict[str, tuple[re.Pattern[str], str, Callable[[str], str]]] = {
    "query": _PAIR,
    "form": _PAIR,
    "multipart": (re.compile(r'(?s); name="([^"]*)"\r\n(?:[^\r]+\r\n)*\r\n(.*?)\r\n--'), "plain", str),
    "xml": (re.compile(r"<([\w:.-]+)(?:\s[^<>]*)?>([^<]+)(?=</)"), "xml", html.unescape),
}


class Value(msgspec.Struct):
    name: str  # its keys within the value around it, joined by dots
    start: int  # in the text around it
    end: int
    encoding: str  # of `text`, there
    text: str
    parts: list["Value"] = []

    def descendants(self, path: str = "") -> Iterator[tuple[str, "Value"]]:
        """Itself and all inside it, each with its whole path."""
        yield (path := ".".join(filter(None, (path, self.name)))), self
        for part in self.parts:
            yield from part.descendants(path)


def _from_base64(value: str) -> str:
    """Empty unless it holds printable ASCII, which a word or an id hardly ever does by chance."""
    if _BASE64.fullmatch(value):
        with suppress(ValueError):
            text = base64.urlsafe_b64decode(value + "==").decode("ascii")
            return text if text.isprintable() else ""
    return ""


def _from_json(token: str) -> str:
    return json.loads(token) if token[0] == '"' else token


def _from_rison(token: str) -> str:
    return re.sub("(?s)!(.)", r"\1", token[1:-1]) if token[0] == "'" else token


def _scalars(text: str, tokens: re.Pattern[str], encoding: str, decode: Callable[[str], str]) -> list[Value]:
    found, keys = [], [""]
    for token in tokens.finditer(text):
        if token["key"]:
            keys[-1] = decode(token["value"])
        elif token["value"]:
            name = ".".join(filter(None, keys))
            found.append(Value(name, *token.span("value"), encoding, decode(token["value"])))
        elif token[0] in "{[(":
            keys.append("")
        elif token[0] in "}])":
            keys = keys[:-1] or [""]
    return found


def _parts_of(text: str) -> list[Value]:
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            json.dumps(json.loads(text), ensure_ascii=False).encode()  # which refuses half a surrogate pair
            return _scalars(text, _JSON_TOKEN, "json", _from_json)
    if _RISON.fullmatch(text):
        return _scalars(text, _RISON_TOKEN, "rison", _from_rison)
    if inner := _from_base64(text):
        return [Value("", 0, len(text), "base64", inner)]
    if text.upper().startswith(("%7B", "%5B")):
        return [Value("", 0, len(text), "percent", unquote(text))]
    return []


def _unpack(value: Value, layers: int) -> Value:
    if layers:
        value.parts = [_unpack(part, layers - 1) for part in _parts_of(value.text)]
    return value


def packed_values(place: str, text: str) -> list[Value]:
    """Those that hold others, in a query or in a body. `place` is as in dedup.Parameter."""
    if place == "raw" or len(text) > MAX_PARSED_BYTES:
        return []
    if place == "json":
        values = _parts_of(text)
    else:
        field, encoding, decode = _FIELDS[place]
        values = [
            Value(decode(each[1]), *each.span(2), encoding, decode(each[2])) for each in field.finditer(text)
        ]
    return [value for value in values if _unpack(value, _MOST_LAYERS).parts]


def inner_names(text: str) -> set[str]:
    whole = _unpack(Value("", 0, len(text), "plain", text), _MOST_LAYERS)
    return {key for _, value in whole.descendants() for key in value.name.split(".") if key}
