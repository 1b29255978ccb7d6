"""Between mitmproxy's flows and our own plain types."""

import re
from collections.abc import Iterable
from string import punctuation
from urllib.parse import quote_from_bytes

import msgspec
from mitmproxy import http

from addon.protocol.events import Failure
from addon.protocol.records import Headers
from dedup.request import Request
from dedup.urls import DEFAULT_PORTS, path_of

# The media types that may hold hints.
_READABLE_NAME = re.compile(r"\.(map|xml|xml\.gz|json|ya?ml|[cm]?js)$", re.IGNORECASE)
_READABLE = re.compile(
    r"^$|unknown$|^\*/\*$|^text/(?!event-stream)|[/+](json|xml|yaml|x-yaml)$|script$|openapi|gzip$"
)

_UNPRINTABLE = re.compile(rb"[^!-~]")
_FAILURES: tuple[tuple[Failure, re.Pattern[str]], ...] = (
    ("certificate", re.compile("certificate verify failed", re.IGNORECASE)),
    # With a status of 5xx, it is the target that the proxy could not reach.
    ("proxy", re.compile("refused HTTP CONNECT request: [34]")),
    (
        "old TLS",
        re.compile(
            "TLS version|unsupported protocol|key too small|legacy reneg|legacy sigalg"
            "|wrong signature type|alert handshake failure"
        ),
    ),
    ("DNS", re.compile("(Temporary|Non-recoverable) failure in name resolution|Errno -[34]\\]")),
    ("no such host", re.compile(r"Errno -\d|nodename nor servname|getaddrinfo")),
    ("timeout", re.compile("timed out|Errno 110", re.IGNORECASE)),
    ("refused", re.compile("Connect call failed|Connection refused|unreachable", re.IGNORECASE)),
)


class SavedRequest(msgspec.Struct):
    """What we read of a request in a flow file. mitmproxy's own type takes far longer to check its fields."""

    method: bytes
    scheme: bytes
    host: str
    port: int
    path: bytes
    http_version: bytes
    content: bytes | None
    timestamp_start: float


def is_readable(url: str, media_type: str) -> bool:
    """Servers give a source map or a sitemap any type, so its name counts too."""
    return bool(_READABLE.search(media_type) or _READABLE_NAME.search(path_of(url)))


def plain_headers(message: http.Message) -> Headers:
    return decoded_headers(message.data.headers.fields)


def decoded_headers(fields: Iterable[tuple[bytes, bytes]]) -> Headers:
    return tuple([(name.decode(errors="replace"), value.decode(errors="replace")) for name, value in fields])


def plain_request(request: http.Request) -> Request:
    return request_of(request.data, plain_headers(request))


def request_of(data: http.RequestData | SavedRequest, sent: Headers) -> Request:
    """The URL names the host that is really contacted, whatever the Host header says."""
    host = f"[{data.host}]" if ":" in data.host else data.host
    port = "" if data.port == DEFAULT_PORTS.get(data.scheme.decode()) else f":{data.port}"
    path = data.path if data.path.startswith(b"/") else b"/"  # OPTIONS *
    target = quote_from_bytes(path, punctuation) if _UNPRINTABLE.search(path) else path.decode()
    headers = [pair for pair in sent if not pair[0].lower().startswith("proxy-")]
    if not data.http_version.startswith(b"HTTP/1"):  # these have a field for each cookie
        cookies = [value for name, value in headers if name == "cookie"]
        headers = [pair for pair in headers if pair[0] != "cookie"]
        headers += [("cookie", "; ".join(cookies))] if cookies else []
    url = f"{data.scheme.decode()}://{host}{port}{target}"
    return Request(data.method.decode(errors="replace").upper(), url, tuple(headers), data.content or b"")


def failure_in(message: str) -> Failure:
    """mitmproxy passes on only the text of an error."""
    return next((failure for failure, pattern in _FAILURES if pattern.search(message)), "")
