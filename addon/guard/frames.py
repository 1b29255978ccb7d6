"""Takes a WebSocket message out of its protocol's wrapping."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from addon.guard.parameters import role_of
from dedup.frames import SEPARATOR, as_text_frame, page_event

# Engine.IO's pings and Socket.IO's connects, acknowledgements and disconnects.
_CONTROL = re.compile(r"\s*|[1-6](probe)?|4[013]([/{\[\d].*)?", re.S)
_NUMBERED_EVENT = re.compile(r"(?:\d+:)?4[25](?:\d+-)?(?:/[^,]*,)?\d*(\[.*)", re.S)
_STOMP_CONTROL = re.compile(r"(CONNECT|STOMP|SUBSCRIBE|UNSUBSCRIBE|DISCONNECT|ACK|NACK)\r?\n")
_STOMP_SEND = re.compile(r"SEND\r?\n(?:.+\n)*?destination:(.*)")
_NAME_KEYS = ("action", "method", "target", "event", "command", "cmd", "op", "type", "msg", "t")
_INNER_KEYS = ("data", "payload")


class Message(NamedTuple):
    name: str  # what it asks for, if it says
    body: bytes = b""  # its arguments, as JSON
    is_event: bool = False  # it passes on an event of the page, and only the server knows what that does


def messages(body: bytes) -> list[Message]:
    """The application's own messages in a frame; none when it only serves the protocol."""
    texts = as_text_frame(body).decode(errors="replace").split(SEPARATOR)
    return [message for text in texts for message in _unwrap(text)]


def _decode(text: str) -> Any:
    with suppress(ValueError):
        return msgspec.json.decode(text)
    return None


def _unwrap(text: str) -> list[Message]:
    if _CONTROL.fullmatch(text) or _STOMP_CONTROL.match(text):
        return []
    if sent := _STOMP_SEND.match(text):
        return [Message(sent[1].strip(), text.partition("\n\n")[2].rstrip("\0\n").encode())]
    event = _NUMBERED_EVENT.fullmatch(text)
    match _decode(event[1] if event else text):
        case [str(inner)] if not event:  # SockJS
            return _unwrap(inner)
        case [_, _, str(), str(name), dict(payload)]:  # Phoenix
            return _from_object({"event": name, "payload": payload})
        case [str(name), *arguments]:
            return _named(name, arguments[0] if arguments else {})
        case {"type": 6} | {"protocol": str(), "version": int()}:  # SignalR
            return []
        case dict(value) if dispatched := page_event(value):
            return [Message(dispatched[0], msgspec.json.encode(dispatched[1]), is_event=True)]
        case dict(value):
            return _from_object(value)
    return _named(text.split(maxsplit=1)[0][:80], {})


def _from_object(value: dict[str, Any]) -> list[Message]:
    name = _name_in(value)
    for key in _INNER_KEYS:
        inner = _decode(value[key]) if isinstance(value.get(key), str) else value.get(key)
        if not isinstance(inner, dict):
            continue
        if "query" in inner and name in ("subscribe", "start"):  # GraphQL, which may be a mutation
            return [Message("", msgspec.json.encode(inner))]
        if name in ("message", "event", ""):
            return _named(_name_in(inner), inner)
    return _named(name, value)


def _name_in(value: dict[str, Any]) -> str:
    return next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), "")


def _named(name: str, arguments: Any) -> list[Message]:
    if role_of(name) == "protocol" and "." not in name:
        return []
    return [Message(name, msgspec.json.encode(arguments))]
