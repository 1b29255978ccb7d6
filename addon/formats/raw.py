"""A request as HTTP/1.1 bytes."""

from dedup.request import Request
from dedup.urls import split_url

# These describe one connection, or are written anew.
_REWRITTEN = frozenset({"host", "content-length", "transfer-encoding", "connection", "keep-alive", "te"})


def own_headers(request: Request) -> list[tuple[str, str]]:
    """The headers, without those that an HTTP client writes itself, such as Host and Content-Length."""
    return [header for header in request.headers if header[0].lower() not in _REWRITTEN]


def raw_request(request: Request, absolute: bool = False) -> bytes:
    """Host is always the first header, where nuclei looks for it. `absolute` puts the whole URL in line 1."""
    url = request.url.partition("#")[0]
    origin = split_url(url)[0]
    target = url if absolute else url[len(origin) :] or "/"
    host = request.header("host") or origin.partition("//")[2]
    lines = [f"{request.method} {target} HTTP/1.1", f"Host: {host}"]
    lines += [f"{name}: {value}" for name, value in own_headers(request)]
    if request.header("upgrade"):
        lines.append("Connection: Upgrade")
    if request.body or request.method in ("POST", "PUT", "PATCH"):
        lines.append(f"Content-Length: {len(request.body)}")
    return "\r\n".join([*lines, "", ""]).encode() + request.body
