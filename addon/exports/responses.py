"""The status line and headers that go with a stored response body."""

from http.client import responses

from addon.protocol.records import Headers, Record

# The stored body is unpacked, and may be cut short.
_OF_THE_TRANSFER = frozenset({"content-length", "content-encoding", "transfer-encoding"})


def status_text(status: int) -> str:
    return responses.get(status, "")


def response_headers(record: Record, body: bytes) -> Headers:
    """Headers that are true of the body as it is stored."""
    if not record.status:
        return ()
    kept = [header for header in record.response_headers if header[0].lower() not in _OF_THE_TRANSFER]
    return (*kept, ("Content-Length", str(len(body))))


def raw_response(record: Record, body: bytes) -> bytes:
    """Empty for a request that got no answer."""
    if not record.status:
        return b""
    lines = [f"HTTP/1.1 {record.status} {status_text(record.status)}"]
    lines += [f"{name}: {value}" for name, value in response_headers(record, body)]
    return "\r\n".join([*lines, "", ""]).encode() + body
