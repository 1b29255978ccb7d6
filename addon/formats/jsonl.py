"""JSON Lines, with katana's keys so that nuclei reads it, and ours beside them."""

from base64 import b64encode
from datetime import UTC, datetime

import msgspec

from addon.formats.notes import notes_of
from addon.formats.raw import raw_request
from addon.protocol.records import Entry, Headers


def _joined(headers: Headers) -> dict[str, str]:
    joined: dict[str, str] = {}
    for name, value in headers:
        joined[name] = f"{joined[name]}, {value}" if name in joined else value
    return joined


def jsonl_line(entry: Entry) -> bytes:
    record = entry.record
    text = record.body.decode(errors="replace")
    request = {
        "method": record.method,
        "endpoint": record.url,
        "headers": _joined(record.headers),
        "body": text,
        "raw": raw_request(record.request).decode(errors="replace"),
    }
    if text.encode() != record.body:
        request["body_base64"] = b64encode(record.body).decode()
    fields = {
        "timestamp": datetime.fromtimestamp(record.time, UTC),
        "request": request,
        "response": {"status_code": record.status, "content_type": record.content_type},
        **notes_of(entry),
    }
    if entry.views:
        fields["views"] = entry.views
    if entry.unconfirmed:
        fields["unconfirmed"] = entry.unconfirmed
    return msgspec.json.encode(fields) + b"\n"
