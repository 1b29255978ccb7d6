"""WebSocket frames in MessagePack, as the JSON that their protocols would otherwise send."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

SEPARATOR = "\x1e"  # ends each of SignalR's JSON messages

_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1d\ufffd]")
_INVOCATIONS = (1, 4)


def is_binary(frame: bytes) -> bool:
    return _NOT_TEXT.search(frame[:4096].decode(errors="replace")[:1000].rstrip("\0\r\n")) is not None


def as_text_frame(frame: bytes) -> bytes:
    """Any other frame comes back as it is."""
    if not is_binary(frame):
        return frame
    import msgspec  # here and below, so that the filter of URLs starts without it

    for read in (_hub_messages, _one_message):
        try:
            if messages := list(read(frame)):
                return SEPARATOR.encode().join(map(msgspec.json.encode, messages))
        except (ValueError, TypeError, IndexError, RecursionError):
            continue
    return frame


def _one_message(frame: bytes) -> Iterator[Any]:
    import msgspec

    yield msgspec.msgpack.decode(frame, type=dict[Any, Any] | list[Any])


def _hub_messages(frame: bytes) -> Iterator[dict[str, Any]]:
    """SignalR, which Blazor Server speaks: each message is an array, after its length as a varint."""
    import msgspec

    position = 0
    while position < len(frame):
        length = 0
        for shift in range(0, 35, 7):
            length |= (frame[position] & 127) << shift
            position += 1
            if frame[position - 1] < 128:
                break
        kind, *rest = msgspec.msgpack.decode(frame[position : position + length], type=list[Any])
        position += length
        if kind in _INVOCATIONS:
            yield {"type": kind, "target": rest[2], "arguments": rest[3]}
        else:
            yield {"type": int(kind), "values": rest}


def page_events(frame: bytes) -> Iterator[str]:
    """The name of each of Blazor's events in a frame."""
    for text in as_text_frame(frame).split(SEPARATOR.encode()) if b"eventHandlerId" in frame else ():
        with suppress(ValueError, RecursionError):
            if event := page_event(json.loads(text)):
                yield event[0]


def page_event(message: Any) -> tuple[str, Any] | None:
    """The name and the data of an event that Blazor passes to the server, such as "click-4" for handler 4."""
    match message:
        case {"target": "BeginInvokeDotNetFromJS", "arguments": [_, _, "DispatchEventAsync", _, str(text)]}:
            return _event(text)
        case {"target": "DispatchBrowserEvent", "arguments": [str(descriptor), str(data)]}:  # before .NET 6
            return _event(f"[{descriptor},{data}]")
    return None


def _event(text: str) -> tuple[str, Any] | None:
    try:
        descriptor, data = json.loads(text)
        kind = descriptor.get("eventName") or descriptor["eventArgsType"]
        return f"{kind}-{int(descriptor['eventHandlerId'])}", data
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        return None
