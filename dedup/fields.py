"""What a parameter contributes to the kind of a request: always its name, and its value if that selects."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from hashlib import blake2b
from typing import Literal, NamedTuple

from dedup.bodies import Parameter, parameters
from dedup.frames import is_binary, page_events
from dedup.identity import selecting_headers
from dedup.memo import Memo
from dedup.operations import operations_in
from dedup.request import WEBSOCKET, Request
from dedup.rules import Rules
from dedup.values import ID, INT, PLACEHOLDER, SEGMENTS, path_shape, printable, value_type
from dedup.vocabulary import NAMES, words_of
from dedup.words import VOCABULARY, is_command, listed

VALUE = "{value}"

Role = Literal["data", "word", "selector", "pinned"]


class ShapedParameter(NamedTuple):
    place: str
    name: str
    value: str = VALUE
    role: Role = "data"
    """A `word` may turn out to be data; a `selector` only in a great crowd; a `pinned` value never."""


Fields = frozenset[ShapedParameter]


class Use(Enum):
    """What a parameter's name says about its values. words.toml describes each."""

    PINNED = auto()
    SELECTOR = auto()
    STEP = auto()
    SWITCH = auto()
    SEARCH = auto()
    DATA = auto()
    TYPED = auto()
    UNKNOWN = auto()


_USES = {
    word: use
    for key, use in [
        ("selectors", Use.SELECTOR),
        ("steps", Use.STEP),
        ("switches", Use.SWITCH),
        ("searches", Use.SEARCH),
        ("data", Use.DATA),
        ("typed", Use.TYPED),
    ]
    for word in listed("parameters", key)
} | dict.fromkeys(listed("names", "action", "command"), Use.SELECTOR)
_BUTTONS = ("submit", "button", "btn")
_TICKED = ("selected", "checked")
_NAME_PART = re.compile(r"[^.\[\]]+")
_ROW_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+(?![A-Za-z\d])|\d{3,}|(?<=[A-Za-z])\d\d(?=[$:])")
_PATH_LIKE = re.compile(r"/?[A-Za-z][\w.-]*(?:/[\w.-]*)+|/[\w.-]+")
_WORD = re.compile(r"[A-Za-z_][\w.:$-]{0,63}", re.ASCII)
_FLAGS = frozenset(("true", "false", "on", "off", "yes", "no", "null", "none", "undefined"))
_LONGEST_NAME = 300


class FieldReader:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._pinned = {
            **{name.lower(): Use.DATA for name in rules.data},
            **{name.lower(): Use.PINNED for name in rules.selectors},
        }
        self.names = Memo(self._read_name)

    def field(self, place: str, name: str, value: str) -> ShapedParameter:
        shape, use = self.names[name]
        if use is Use.PINNED:
            return ShapedParameter(place, shape, printable(value), "pinned")
        if place == "query" and not value and "[" not in name:
            return ShapedParameter(
                place, path_shape(name)
            )  # The name may be the whole address: `?index_1_test_233`.
        if use is Use.DATA or self._rules.mode == "strict":
            return ShapedParameter(place, shape)
        if place != "query" and use is Use.SWITCH and len(name) == 1:
            use = Use.UNKNOWN  # `?a=view` is a convention of addresses, not of forms.
        return ShapedParameter(place, shape, *(_query_value if place == "query" else _body_value)(use, value))

    def beyond_url(self, request: Request) -> Iterator[ShapedParameter]:
        """The fields that the method, the headers and the body add."""
        if request.method.upper() != "GET":
            yield ShapedParameter("method", "", printable(request.method.upper()), "pinned")
        found = parameters(request)
        if self._rules.mode != "strict":
            yield from _calls(request, found)
        for place, name, value in found:
            if place == "raw":
                yield ShapedParameter(place, "", *_raw_value(request, value))
            elif place != "query":
                yield self.field(place, name, value)
        # In a message such as ["chat", {…}] the first item names the event.
        first = next((each for each in found if each.place == "json"), None)
        if request.method == WEBSOCKET and first and first.name == "[]" and _WORD.fullmatch(first.value):
            yield ShapedParameter("json", "[0]", SEGMENTS[first.value], "selector")

    def _read_name(self, name: str) -> tuple[str, Use]:
        name = name[:_LONGEST_NAME]
        shape = _NAME_PART.sub(lambda part: _key_shape(part[0]), name).replace(f"[{INT}]", "[]")
        parts = _NAME_PART.findall(name) or [""]
        if len(parts) > 1 and parts[-1].isdigit():  # `order[0]` is one of the values of `order`
            parts.pop()
        if use := self._pinned.get(name.lower()) or self._pinned.get(parts[-1].lower()):
            return shape, use
        words = words_of(parts[-1].rpartition("$")[2]) or ("",)
        use = _USES.get("".join(words), Use.UNKNOWN)
        if use is Use.UNKNOWN:
            # `form_action` is a selector and `csrf_token` is data, but `content_type` is no switch.
            last = _USES.get(words[-1].rstrip("0123456789"))
            if words[0] in _BUTTONS:
                use = Use.SELECTOR
            elif last is Use.SELECTOR and words[0] in _TICKED:
                use = Use.SWITCH  # `selected_action` holds the id of a row as often as an action
            elif last in (Use.SELECTOR, Use.DATA, Use.TYPED):
                use = last
            elif NAMES.says("anti_csrf", "".join(words)):
                use = Use.DATA
        # Deep inside a document, `type` describes a record rather than the request.
        return shape, Use.UNKNOWN if use in (Use.SWITCH, Use.STEP) and len(parts) > 2 else use


def _key_shape(key: str) -> str:
    if key.isdigit():
        return INT
    return ID if " " not in key and value_type(key) else _ROW_NUMBER.sub(INT, printable(key))


def _query_value(use: Use, value: str) -> tuple[str, Role]:
    if use in (Use.SELECTOR, Use.STEP) or (use is Use.SWITCH and not value.isdigit()):
        return _selector_value(use, value)
    if value.isdigit() or value_type(value):
        return VALUE, "data"
    if _PATH_LIKE.fullmatch(value):
        return path_shape(value), "selector"
    if use is Use.SEARCH or value.lower() in _FLAGS or not _WORD.fullmatch(value):
        return VALUE, "data"
    shape = SEGMENTS[value]
    if is_command(value) and use is not Use.TYPED:
        return shape, "selector"
    return (VALUE, "data") if PLACEHOLDER.match(shape) else (shape, "word")


def _body_value(use: Use, value: str) -> tuple[str, Role]:
    """A body value is data, unless its name (`action`) or its wording (`Delete`) marks a selector."""
    if use in (Use.SELECTOR, Use.STEP, Use.SWITCH):
        return _selector_value(use, value)
    if use is Use.UNKNOWN and len(value) < 40 and is_command(value):
        return _ROW_NUMBER.sub(INT, printable(value)), "selector"
    return VALUE, "data"


def _selector_value(use: Use, value: str) -> tuple[str, Role]:
    if value.isdigit():
        longest = {Use.SELECTOR: 4, Use.STEP: 2}.get(use, 0)
        return (value, "selector") if len(value) <= longest else (VALUE, "data")
    if _PATH_LIKE.fullmatch(value):
        return path_shape(value), "selector"
    is_label = " " in value and len(value) < 60 and (use is Use.SELECTOR or is_command(value))
    if not value or (value_type(value) and not is_label):
        return VALUE, "data"
    return _ROW_NUMBER.sub(INT, printable(value)), "selector"


def _raw_value(request: Request, text: str) -> tuple[str, Role]:
    """A plain message is known by its first word, if that is a command: `ping`, `SUBSCRIBE prices`."""
    if request.method == WEBSOCKET and is_binary(request.body):
        return _frame_name(request.body), "selector"
    word = _WORD.match(text) if request.method == WEBSOCKET else None
    if (
        word
        and (verb := word[0].partition(":")[0])
        and (verb.isupper() or verb in VOCABULARY or is_command(verb))
    ):
        return SEGMENTS[verb], "selector"
    return VALUE, "data"


def _frame_name(frame: bytes) -> str:
    """Any byte of an unknown protocol may select, so its frames merge only as a crowd of names does."""
    digest = blake2b(re.sub(rb"\d+", b"", frame), digest_size=6).digest()
    return "".join(chr(ord("a") + byte % 26) for byte in digest)


def _calls(request: Request, found: list[Parameter]) -> Iterator[ShapedParameter]:
    for name, value in selecting_headers(request):
        yield ShapedParameter("header", name, printable(value), "pinned")
    for event in page_events(request.body) if request.method == WEBSOCKET else ():
        yield ShapedParameter("event", "", printable(event), "pinned")
    for call in operations_in(found):
        detail = " ".join(map(printable, (*call.names, *sorted(call.selection))))
        yield ShapedParameter(call.protocol, call.kind, detail, "pinned")
