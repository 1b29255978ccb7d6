"""The files of `mitmdump -w`."""

import gc
from collections.abc import Iterator
from typing import Any, BinaryIO

from mitmproxy import http
from mitmproxy.websocket import WebSocketData

from addon.imports.cleaning import RawExchange
from addon.proxy.compat import flow_state
from addon.proxy.flow_state import FlowResult, socket_message
from addon.proxy.flows import plain_request
from dedup import CapturedResponse
from dedup.formats import MALFORMED

_NEEDED = ("type", "request", "response", "websocket")
_MOST_DIGITS = 12  # of a length


def read_flows(file: BinaryIO, problems: list[str]) -> Iterator[RawExchange]:
    """A file that was cut short gives the flows before the cut.

    FlowReader would also parse and rebuild each flow's connections, which takes longer than all the rest.
    """
    try:
        while opening := file.read(_MOST_DIGITS + 1):
            length, _, data = opening.partition(b":")
            data += file.read(max(int(length) + 1 - len(data), 0))
            if data[int(length) :] != b"}":
                raise ValueError("a flow is incomplete")
            if (flow := flow_state(data[:-1], _NEEDED))["type"] == "http":
                yield from _exchanges(flow)
            gc.collect(0)  # each flow leaves cycles behind, and an import runs with the collector off
    except (*MALFORMED, MemoryError) as error:
        problems.append(f"the rest of the flows cannot be read: {error}")


def _exchanges(flow: dict[Any, Any]) -> Iterator[RawExchange]:
    sent, response = http.Request(**flow["request"]), None
    if flow["response"]:
        received = http.Response(**flow["response"])
        answer = FlowResult.of(received, received.raw_content)
        response = CapturedResponse(answer.status, answer.headers, answer.body)
    request = plain_request(sent)
    yield RawExchange(request, response, sent.timestamp_start)
    for message in WebSocketData.from_state(flow["websocket"]).messages if flow["websocket"] else ():
        if message.from_client:
            yield RawExchange(socket_message(request, message.content), None, message.timestamp)
