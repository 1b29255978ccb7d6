"""Respells a request so that sqlmap takes none of the target's text for an instruction.

To sqlmap, `*` and `%INJECT_HERE%` mark the only places to test, and ten `=` in a row start another request,
to whatever host the text after them names.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from addon.formats.decoding import decompress
from dedup.request import Request

_MARKER = re.compile(rb"\*|%(?=INJECT[_ ]?HERE%)|={10,}", re.IGNORECASE)
_WILDCARD_TYPE = re.compile(r"\s*\w+/\*")
# With these the server would answer 304 or 206 to each probe, or in an encoding that sqlmap cannot read.
_DROPPED = frozenset({"if-none-match", "if-modified-since", "range", "accept-encoding", "content-encoding"})

Escape = Callable[[bytes], bytes]


def _percent(marker: bytes) -> bytes:
    if marker.startswith(b"="):
        return b"=" + b"%3D" * (len(marker) - 1)  # the first may part a name from its value
    return b"%%%02X" % marker[0]


def _json(marker: bytes) -> bytes:
    return b"\\u%04x" % marker[0] * len(marker)


def _xml(marker: bytes) -> bytes:
    return b"&#%d;" % marker[0] * len(marker)


def _plain(marker: bytes) -> bytes:
    """Where the format has no escapes, the value itself has to change."""
    return marker[:9] if marker.startswith(b"=") else _percent(marker)


def _body_escape(request: Request) -> Escape:
    content_type = request.header("content-type").partition(";")[0].lower()
    if "json" in content_type or request.body.startswith((b'{"', b'[{"')):
        return _json
    if "xml" in content_type:
        return _xml
    return _percent if "urlencoded" in content_type else _plain


def _respell(text: bytes, escape: Escape) -> bytes:
    return _MARKER.sub(lambda match: escape(match[0]), text)


@lru_cache(maxsize=1024)
def _header(header: tuple[str, str]) -> tuple[str, str] | None:
    name, value = header
    if name.lower() in _DROPPED:
        return None
    if name.lower() == "accept":  # sqlmap knows */*, but not image/*
        value = ",".join(part for part in value.split(",") if not _WILDCARD_TYPE.match(part)) or "*/*"
        return name, "*/*".join(_respell(part.encode(), _plain).decode() for part in value.split("*/*"))
    # A multipart boundary must change just as it does in the body.
    escape = _plain if name.lower() == "content-type" else _percent
    return name, _respell(value.encode(), escape).decode()


def harmless(request: Request) -> Request:
    """The request with each marker escaped as its place allows: `?q=a*b` becomes `?q=a%2Ab`."""
    # sqlmap appends the port to the first "Host:" that it finds.
    url = _respell(request.url.encode(), _percent).decode().replace("Host:", "Host%3A")
    headers = tuple(filter(None, map(_header, request.headers)))
    if body := request.body:
        body = _respell(decompress(body, request.header("content-encoding")), _body_escape(request))
    return Request(request.method, url, headers, body)
