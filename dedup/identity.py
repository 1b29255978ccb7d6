"""The key by which exact repeats of a request are recognised."""

from hashlib import blake2b

from dedup.bodies import multipart_boundary
from dedup.request import Headers, Request
from dedup.urls import canonical_url
from dedup.words import listed

_SELECTING_HEADERS = listed("parameters", "headers")
_TELLING_HEADERS = _SELECTING_HEADERS | {"content-type"}


def exact_key(request: Request, keep: frozenset[str] = frozenset()) -> str:
    """A short digest that exact repeats share. Parameters named in `keep` are never taken for noise."""
    body = request.body
    if body and (boundary := multipart_boundary(request)):
        body = body.replace(b"--" + boundary, b"--")
    elif body and "urlencoded" in request.header("content-type"):
        body = b"&".join(sorted(body.split(b"&"), key=lambda pair: pair.partition(b"=")[0]))
    head = f"{request.method.upper()} {canonical_url(request.url, keep)} {selecting_headers(request)}\n"
    return blake2b(head.encode(errors="backslashreplace") + body, digest_size=12).hexdigest()


def selecting_headers(request: Request) -> list[tuple[str, str]]:
    found = [(name.lower(), value) for name, value in request.headers if name.lower() in _SELECTING_HEADERS]
    return sorted(found)


def telling_headers(headers: Headers) -> Headers:
    """The only ones that dedup reads. Few requests differ in them."""
    return tuple([pair for pair in headers if pair[0].lower() in _TELLING_HEADERS])
