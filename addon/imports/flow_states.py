"""Parses a saved flow. mitmproxy's own parser takes longer than all the rest of an import."""

import re
from functools import lru_cache
from typing import Any, BinaryIO

from mitmproxy.io import tnetstring
from mitmproxy.version import FLOW_FORMAT_VERSION

_LONGEST_PREFIX = 13
_CURRENT = tnetstring.dumps("version") + tnetstring.dumps(FLOW_FORMAT_VERSION) + b"}"
_MESSAGES = frozenset({"request", "response"})
_NEEDED = frozenset(
    {"version", "type", "websocket", "host", "port", "method", "scheme", "authority", "path", "http_version"}
    | {"content", "timestamp_start", "status_code", "reason", "proxy_mode"}
    | {"headers", "client_conn", *_MESSAGES}
)
_MEMBER = re.compile(rb"\d+:(\w+);(\d+):")  # a key, and the length of its value
_BYTES = ord(",")


def load_flow(file: BinaryIO) -> Any:
    """The next flow's state. In the present format, what an import has no use for is None."""
    start = file.tell()
    prefix, colon, _ = file.read(_LONGEST_PREFIX).partition(b":")
    if not (colon and prefix.isdigit()):
        raise ValueError("a flow does not start with its length")
    file.seek(start)
    data = file.read(len(prefix) + int(prefix) + 2)
    # A migration may need any part of an older one.
    return _state(data, len(prefix) + 1, len(data) - 1) if data.endswith(_CURRENT) else tnetstring.loads(data)


def _state(data: bytes, position: int, end: int) -> dict[str, Any]:
    """The dictionary between these offsets."""
    state: dict[str, Any] = {}
    while position < end:
        if not (member := _MEMBER.match(data, position)):
            raise ValueError("a part of a flow does not start with its length")
        key, inside = member[1].decode(), member.end()
        position = inside + int(member[2]) + 1
        if key not in _NEEDED:
            state[key] = None
        elif (kind := data[position - 1]) == _BYTES:
            state[key] = data[inside : position - 1]
        elif key == "headers":
            state[key] = _headers(data, inside, position - 1)
        elif key == "client_conn":
            state[key] = _connection(data[inside : position - 1])
        elif key in _MESSAGES and position > inside + 1:
            state[key] = _state(data, inside, position - 1)
        else:
            state[key] = tnetstring.parse(kind, memoryview(data[inside : position - 1]))
    return state


def _headers(data: bytes, position: int, end: int) -> tuple[Any, ...]:
    headers = []
    while position < end:
        start, inside = position, data.index(b":", position) + 1
        position = inside + _length(data[start:inside]) + 1
        headers.append(_header(data[start:position]))
    return tuple(headers)


@lru_cache(maxsize=4096)
def _length(prefix: bytes) -> int:
    if not prefix[:-1].isdigit():
        raise ValueError("a part of a flow does not start with its length")
    return int(prefix[:-1])


@lru_cache(maxsize=4096)
def _header(data: bytes) -> tuple[Any, ...]:
    pair: Any = tnetstring.loads(data)
    return tuple(pair)


@lru_cache(maxsize=64)
def _connection(data: bytes) -> dict[str, Any]:
    return _state(data, 0, len(data))
