"""Keeps the pages that the HTTP client fetched, so that a tab can load each without asking again."""

import time
from typing import NamedTuple

from mitmproxy import http

from addon.protocol import limits


class _Copy(NamedTuple):
    response: http.Response
    structure: int | None
    size: int
    expires: float


class PageCache:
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
