"""Changes to traffic that spare the explorer's browser and HTTP client work."""

import re
import time
from typing import NamedTuple

from mitmproxy import http

from addon.protocol import limits
from addon.proxy.flow_state import FlowResult
from addon.scope.assets import Asset
from dedup import Request
from dedup.urls import Origin, origin_of
from dedup.vocabulary import NAMES

_CACHE_FOR_LONG = "private, max-age=86400, immutable"
_CLOSED_SHADOW = re.compile(rb"""(shadowrootmode\s*=\s*["']?)closed""", re.IGNORECASE)


def stub(asset: Asset, request: Request) -> http.Response:
    headers = {
        "Content-Type": asset.content_type,
        "Cache-Control": _CACHE_FOR_LONG,
        "Access-Control-Allow-Origin": request.header("origin") or "*",
        "Access-Control-Allow-Credentials": "true",
        "Cross-Origin-Resource-Policy": "cross-origin",
    }
    return http.Response.make(200, asset.stub, headers)


def _replace_body(response: http.Response, body: bytes) -> None:
    response.headers.pop("content-encoding", None)
    response.content = body


def adapt_for_browser(response: http.Response, answer: FlowResult, asset: bool) -> None:
    if len(answer.body) >= limits.BODY:  # a bomb, which the browser must not unpack
        _replace_body(response, answer.body[: limits.STORED_BODY])
    elif answer.content_type == "text/html":
        if b"shadowrootmode" in answer.body.lower():
            _replace_body(response, _CLOSED_SHADOW.sub(rb"\1open", answer.body))
    elif asset and answer.status == 200:
        response.headers["Cache-Control"] = _CACHE_FOR_LONG
        response.headers.pop("pragma", None)
        if "origin" not in answer.named.get("vary", "").lower():
            response.headers.pop("vary", None)


class AuthHeaders:
    """The tokens that pages send from script, so that our HTTP client can call the same API."""

    def __init__(self) -> None:
        self._last: dict[Origin | None, dict[str, tuple[str, str]]] = {}

    def learn(self, request: Request) -> None:
        for name, value in request.headers:
            if NAMES.says("auth_header", name):
                self._last.setdefault(origin_of(request.url), {})[name.lower()] = name, value

    def missing_from(self, request: Request) -> list[tuple[str, str]]:
        known = self._last.get(origin_of(request.url), {})
        return [header for name, header in known.items() if not request.header(name)]


class _Copy(NamedTuple):
    response: http.Response
    structure: int | None
    size: int
    expires: float


class PageCache:
    """Pages that our HTTP client fetched, kept so that a tab can load each without asking again."""

    def __init__(self) -> None:
        self._copies: dict[str, _Copy] = {}
        self._size = 0

    def keep(self, url: str, response: http.Response, structure: int | None) -> None:
        self._remove(url)
        copy = response.copy()
        copy.headers.pop("set-cookie", None)  # the jar may hold newer ones by then
        now, size = time.monotonic(), len(copy.raw_content or b"")
        self._copies[url] = _Copy(copy, structure, size, now + limits.PAGE_CACHE_SECONDS)
        self._size += size
        while self._copies:
            oldest = next(iter(self._copies))
            if self._size <= limits.PAGE_CACHE and self._copies[oldest].expires > now:
                break
            self._remove(oldest)

    def take(self, url: str) -> _Copy | None:
        copy = self._remove(url)
        return copy if copy and copy.expires > time.monotonic() else None

    def _remove(self, url: str) -> _Copy | None:
        if copy := self._copies.pop(url, None):
            self._size -= copy.size
        return copy
