"""The requests that a tab waits for. Script cannot see some of them: modules, frames, workers' fetches."""

import asyncio
import re
from contextlib import suppress
from time import monotonic

from playwright.async_api import Page, Request, Response

from dedup.urls import path_of

_LONGEST_WAIT = 5.0
_LONGEST_NAVIGATION = 30.0
_NEVER_END = frozenset({"eventsource", "websocket", "media", "font", "manifest", "texttrack"})
# The page acts on these when their headers come, and may never read the rest.
_END_WITH_HEADERS = frozenset({"fetch", "xhr", "ping", "image", "other"})
# As `masked` in the agent's dom.js.
_VARYING = re.compile(r"[\w-]{16,}|[\da-f]{6,}|\d+", re.IGNORECASE)


def _masked_path(url: str) -> str:
    return _VARYING.sub(lambda run: "#" if any(map(str.isdigit, run[0])) else run[0], path_of(url))


class Network:
    def __init__(self, page: Page, endless: set[str]) -> None:
        self._endless = endless
        self._deadlines: dict[Request, float] = {}
        self._quiet = asyncio.Event()
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_end)
        page.on("requestfailed", self._on_end)

    def forget(self) -> None:
        self._deadlines.clear()

    async def wait(self) -> bool:
        """Waits for the requests under way. Returns whether there were any."""
        awaited = [request for request in self._deadlines if not self._is_endless(request)]
        for request in awaited:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._deadlines.get(request, 0) - monotonic()):
                    while request in self._deadlines:
                        self._quiet.clear()
                        await self._quiet.wait()
            if self._deadlines.pop(request, None) and not request.is_navigation_request():
                self._endless.add(_masked_path(request.url))
        return bool(awaited)

    def _is_endless(self, request: Request) -> bool:
        return (
            bool(self._endless)
            and not request.is_navigation_request()
            and _masked_path(request.url) in self._endless
        )

    def _on_request(self, request: Request) -> None:
        if request.resource_type not in _NEVER_END and request.url.startswith("http"):
            leaves = request.is_navigation_request() and request.method == "POST"
            self._deadlines[request] = monotonic() + (_LONGEST_NAVIGATION if leaves else _LONGEST_WAIT)

    def _on_response(self, response: Response) -> None:
        if response.request.resource_type in _END_WITH_HEADERS:
            self._on_end(response.request)

    def _on_end(self, request: Request) -> None:
        self._deadlines.pop(request, None)
        self._quiet.set()
