"""HAR 1.2."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import msgspec

from addon.exports.responses import response_headers, status_text
from addon.formats.notes import notes_of
from addon.protocol.records import Entry, Record
from addon.storage.store import Store
from dedup import WEBSOCKET
from dedup.request import header_value
from dedup.urls import query_pairs, split_url

_TEXT_FRAME, _BINARY_FRAME = 1, 2
_UNMEASURED = {"httpVersion": "HTTP/1.1", "headersSize": -1}


def har(entries: Iterable[Entry], store: Store) -> Iterator[bytes]:
    creator = msgspec.json.encode({"name": "Gillnet", "version": version("gillnet")})
    yield b'{"log":{"version":"1.2","creator":%s,"entries":[' % creator
    for index, entry in enumerate(entries):
        yield b",\n" if index else b"\n"
        yield msgspec.json.encode(_entry(entry, store.response_body(entry.record) or b""))
    yield b"\n]}}\n"


def _entry(entry: Entry, response_body: bytes) -> dict[str, Any]:
    record, socket = entry.record, {}
    if record.method == WEBSOCKET:  # as Chrome writes it: a handshake, with its messages
        content = _content(record.body)
        opcode = _BINARY_FRAME if "encoding" in content else _TEXT_FRAME
        socket["_webSocketMessages"] = [
            {"type": "send", "time": record.time, "opcode": opcode, "data": content["text"]}
        ]
        record = msgspec.structs.replace(record, method="GET", body=b"")
    return {
        "startedDateTime": datetime.fromtimestamp(record.time, UTC).isoformat(timespec="milliseconds"),
        "time": 0,
        "request": _request(record),
        "response": _response(record, response_body),
        "cache": {},
        "timings": {"send": 0, "wait": 0, "receive": 0},
        "_gillnet": notes_of(entry),
        **socket,
    }


def _request(record: Record) -> dict[str, Any]:
    request = record.request
    cookies = (cookie.strip().partition("=") for cookie in request.header("cookie").split(";"))
    fields = {
        "method": record.method,
        "url": record.url,
        "cookies": _named((name, value) for name, _, value in cookies if name),
        "headers": _named(record.headers),
        "queryString": _named(query_pairs(split_url(record.url)[2])),
        "bodySize": len(record.body),
        **_UNMEASURED,
    }
    if record.body:
        posted = _content(record.body)
        if "encoding" in posted:  # HAR has that field only for responses, and ZAP would send the base64
            posted = {"text": record.body.decode(errors="replace"), "_base64": posted["text"]}
        fields["postData"] = {"mimeType": request.header("content-type"), **posted}
    return fields


def _response(record: Record, body: bytes) -> dict[str, Any]:
    headers = response_headers(record, body)
    return {
        "status": record.status,
        "statusText": status_text(record.status),
        "cookies": [],
        "headers": _named(headers),
        "content": {"size": len(body), "mimeType": record.content_type, **_content(body)},
        "redirectURL": header_value(headers, "location"),
        "bodySize": -1,
        **_UNMEASURED,
    }


def _named(pairs: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs]


def _content(body: bytes) -> dict[str, str]:
    try:
        return {"text": body.decode()}
    except UnicodeDecodeError:
        return {"text": b64encode(body).decode(), "encoding": "base64"}
