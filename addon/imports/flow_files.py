"""The files of `mitmdump -w`."""

import gc
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from mitmproxy import http
from mitmproxy.io import compat, tnetstring
from mitmproxy.websocket import WebSocketData

from addon.flows import plain_request
from addon.visit import Answer, socket_message
from dedup import Request, Response

Timed = tuple[Request, Response | None, float]


def read_flows(data: bytes, problems: list[str]) -> Iterator[Timed]:
    """A file that was cut short gives the flows before the cut.

    FlowReader would also rebuild each flow's connections, which takes as long as all the rest.
    """
    file = BytesIO(data)
    try:
        while file.tell() < len(data):
            state: Any = tnetstring.load(file)
            if (flow := compat.migrate_flow(state))["type"] == "http":
                yield from _exchanges(flow)
            gc.collect(0)  # each flow leaves cycles behind, and an import runs with the collector off
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        problems.append(f"the rest of the flows cannot be read: {error}")


def _exchanges(flow: dict[Any, Any]) -> Iterator[Timed]:
    sent, response = http.Request(**flow["request"]), None
    if flow["response"]:
        received = http.Response(**flow["response"])
        answer = Answer.of(received, received.raw_content)
        response = Response(answer.status, answer.headers, answer.body)
    request = plain_request(sent)
    yield request, response, sent.timestamp_start
    for message in WebSocketData.from_state(flow["websocket"]).messages if flow["websocket"] else ():
        if message.from_client:
            yield socket_message(request, message.content), None, message.timestamp
