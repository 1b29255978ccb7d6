"""Encodes sample parameters as a query string or a request body."""

from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import urlencode

import msgspec

from dedup.multipart import Part, encode_multipart
from dedup.request import Headers

FORM_HEADERS: Headers = (("Content-Type", "application/x-www-form-urlencoded"),)
JSON_HEADERS: Headers = (("Content-Type", "application/json"),)


class SampleFile(str):
    """Stands where a file is to be uploaded. Elsewhere it is its content."""

    def __new__(cls) -> "SampleFile":
        return super().__new__(cls, "gillnet")


def as_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=str).decode()


def as_text(value: object) -> str:
    if isinstance(value, list):
        return as_text(value[0]) if value else ""
    return as_json(value) if isinstance(value, bool | dict) else str(value)


def as_query(values: object) -> str:
    if isinstance(values, Mapping):
        return urlencode({name: as_text(value) for name, value in values.items()})
    return values if isinstance(values, str) and "=" in values else ""


def with_query(url: str, values: object) -> str:
    query = as_query(values)
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


def as_body(values: object, media_type: str) -> tuple[Headers, bytes]:
    """The Content-Type header and the bytes. Text is taken as already encoded."""
    if media_type.startswith("multipart/") and isinstance(values, Mapping):
        return form_body(list(values.items()), multipart=True)
    if isinstance(values, str):
        body = values.encode(errors="replace")
    elif "urlencoded" in media_type:
        body = as_query(values).encode()
    elif "xml" in media_type:
        body = _as_xml("request", values).encode()
    else:
        body = as_json(values).encode()
    return (("Content-Type", media_type),), body


def form_body(fields: Sequence[tuple[str, object]], multipart: bool) -> tuple[Headers, bytes]:
    if not multipart:
        return FORM_HEADERS, urlencode([(name, as_text(value)) for name, value in fields]).encode()
    parts: list[Part] = []
    for name, value in fields:
        is_file = isinstance(value[0] if isinstance(value, list) and value else value, SampleFile)
        parts.append((str(name), as_text(value).encode(), "gillnet.txt" if is_file else None, "text/plain"))
    media_type, body = encode_multipart(parts)
    return (("Content-Type", media_type),), body


def _as_xml(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        return f"<{name}>{''.join(_as_xml(key, item) for key, item in value.items())}</{name}>"
    return f"<{name}>{escape(as_text(value))}</{name}>"
