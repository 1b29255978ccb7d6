"""The files of `mitmdump -w`."""

import gc
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from mitmproxy import http
from mitmproxy.exceptions import FlowReadException
from mitmproxy.io import FlowReader

from addon.formats.decoding import decompress
from addon.imports.cleaning import RawExchange
from addon.proxy.flows import plain_headers, plain_request
from dedup import WEBSOCKET, CapturedResponse
from dedup.formats import MALFORMED


def read_flows(file: BinaryIO, problems: list[str]) -> Iterator[RawExchange]:
    """A file that was cut short gives the flows before the cut."""
    try:
        for flow in FlowReader(file).stream():
            if isinstance(flow, http.HTTPFlow):
                yield from _exchanges(flow)
            gc.collect(0)  # each flow leaves cycles behind, and an import runs with the collector off
    except (*MALFORMED, FlowReadException, AssertionError, MemoryError) as error:
        problems.append(f"the rest of the flows cannot be read: {error}")


def _exchanges(flow: http.HTTPFlow) -> Iterator[RawExchange]:
    request, response = plain_request(flow.request), None
    if received := flow.response:
        body = decompress(received.raw_content or b"", received.headers.get("content-encoding", ""))
        response = CapturedResponse(received.status_code, plain_headers(received), body)
    yield RawExchange(request, response, flow.request.timestamp_start)
    for message in flow.websocket.messages if flow.websocket else ():
        if message.from_client:
            yield RawExchange(
                replace(request, method=WEBSOCKET, body=message.content), None, message.timestamp
            )
