"""The files of `mitmdump -w`."""

import gc
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any, BinaryIO

import msgspec
from mitmproxy import http
from mitmproxy.io import compat

from addon.formats.decoding import decompress
from addon.imports.cleaning import RawExchange
from addon.imports.flow_states import load_flow
from addon.proxy.flows import SavedRequest, decoded_headers, request_of
from addon.scope.addresses import parse_address
from dedup import WEBSOCKET, CapturedResponse
from dedup.formats import MALFORMED

_UNREADABLE = (*MALFORMED, AssertionError, MemoryError)
_COLLECTED_EVERY = 16
_EXPLICIT_MODES = ("regular", "upstream", "reverse")  # in the others, mitmproxy may know only an address


def read_flows(file: BinaryIO, problems: list[str]) -> Iterator[RawExchange]:
    """mitmproxy's FlowReader would build each flow's connections too, and stop at the first bad flow."""
    for number in count(1):
        if not file.read(1):
            return
        file.seek(-1, 1)
        try:
            saved = load_flow(file)
        except _UNREADABLE as error:
            problems.append(f"the rest of the flows cannot be read: {error}")
            return
        try:
            yield from _exchanges(saved)
        except _UNREADABLE as error:
            problems.append(f"flow {number} cannot be read: {error}")
        if number % _COLLECTED_EVERY == 0:
            gc.collect(0)  # each flow leaves cycles behind, and an import runs with the collector off


def _exchanges(saved: Any) -> Iterator[RawExchange]:
    old_mode = saved.get("mode")  # a migration drops it
    flow: Any = compat.migrate_flow(saved)
    if flow["type"] != "http":
        return
    state, mode = flow["request"], old_mode or flow["client_conn"]["proxy_mode"]
    if isinstance(state["host"], bytes):  # in old files
        state["host"] = state["host"].decode("idna")
    sent = msgspec.convert(state, SavedRequest, builtin_types=(bytes,))
    if not mode.startswith(_EXPLICIT_MODES) and parse_address(sent.host):
        sent.host = http.Request.from_state(state).pretty_host  # type: ignore[no-untyped-call]
    request, response = request_of(sent, decoded_headers(state["headers"])), None
    if received := flow["response"]:
        headers = decoded_headers(received["headers"])
        packing = ", ".join(value for name, value in headers if name.lower() == "content-encoding")
        body = decompress(msgspec.convert(received["content"] or b"", bytes), packing)
        response = CapturedResponse(int(received["status_code"]), headers, body)
    yield RawExchange(request, response, sent.timestamp_start)
    for _, from_client, content, when, *_ in (flow["websocket"] or {}).get("messages", ()):
        if from_client:
            body = content.encode() if isinstance(content, str) else content  # text, before mitmproxy 7
            yield RawExchange(replace(request, method=WEBSOCKET, body=body), None, when)
