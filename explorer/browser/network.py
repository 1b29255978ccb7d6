"""The requests that a tab waits for. Script cannot see some of them: modules, frames, workers' fetches."""

import asyncio
from collections import Counter
from contextlib import suppress
from time import monotonic

from playwright.async_api import Page, Request, Response

from addon.protocol.limits import RESPONSE_SECONDS
from dedup.urls import path_of
from explorer.browser.patience import Patience, masked, sounds_like_poll

_NEVER_END = frozenset({"eventsource", "websocket", "media", "font", "manifest", "texttrack"})
# The page acts on these when their headers come, and may never read the rest.
_END_WITH_HEADERS = frozenset({"fetch", "xhr", "ping", "image", "other"})
_POLL_SECONDS = 4.5  # for what sounds like a long poll; the agent looks up from its work after 5
_SLOW_SECONDS = 1.0
_AT_ONCE_SECONDS = 0.5
_ROUNDS_OF_A_POLL = 2  # after the first: many pages ask for the same thing twice


def _question_of(request: Request) -> tuple[str, str]:
    """Equal for two rounds of a poll, whose cursor moves on."""
    body = (request.post_data_buffer or b"")[:2000].decode(errors="replace")
    return path_of(request.url), masked(request.url + body)


class Network:
    def __init__(self, page: Page, patience: Patience) -> None:
        self.loading = True  # or else a control is being operated
        self.requests = 0
        self._patience = patience
        self._began: dict[Request, float] = {}
        self._slow: dict[tuple[str, str], float] = {}  # when each slow question was answered
        self._rounds: Counter[tuple[str, str]] = Counter()  # how often in a row it was asked again at once
        self._acquittals: dict[str, asyncio.TimerHandle] = {}  # by masked path
        self._unanswered: list[str] = []
        self._quiet = asyncio.Event()
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_answer)
        page.on("requestfailed", self._on_end)

    @property
    def seconds(self) -> float:
        return self._patience.seconds(loading=self.loading)

    def forget(self) -> None:
        self._began.clear()
        self._slow.clear()
        self._rounds.clear()

    def take_unanswered(self) -> list[str]:
        """The URLs that were given up, though nothing showed them to be long polls."""
        unanswered, self._unanswered = self._unanswered, []
        return unanswered

    async def wait(self) -> bool:
        """Waits for the requests under way. Returns whether there were any."""
        awaited = [request for request in self._began if not self._is_endless(request)]
        for request in awaited:
            polls = sounds_like_poll(request.url) and request.resource_type in _END_WITH_HEADERS
            seconds = self.seconds if not polls else _POLL_SECONDS
            if request.is_navigation_request() and request.frame.parent_frame is None:
                seconds = RESPONSE_SECONDS
            with suppress(TimeoutError):
                async with asyncio.timeout(self._began.get(request, 0) + seconds - monotonic()):
                    while request in self._began and not self._is_endless(request):
                        self._quiet.clear()
                        await self._quiet.wait()
            if self._began.pop(request, None) and not request.is_navigation_request():
                if not (polls or self._is_endless(request)):
                    self._unanswered.append(request.url)
                self._patience.note_endless(request.url)
        return bool(awaited)

    def _is_endless(self, request: Request) -> bool:
        return not request.is_navigation_request() and self._patience.is_endless(request.url)

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _NEVER_END or not request.url.startswith("http"):
            return
        self.requests += 1
        self._began[request] = now = monotonic()
        if self._acquittals and (acquittal := self._acquittals.pop(masked(path_of(request.url)), None)):
            acquittal.cancel()
        if self._slow and (answered := self._slow.pop(question := _question_of(request), None)):
            self._rounds[question] = self._rounds[question] + 1 if now - answered < _AT_ONCE_SECONDS else 0
            if self._rounds[question] >= _ROUNDS_OF_A_POLL:
                self._patience.note_endless(request.url)

    def _on_response(self, response: Response) -> None:
        if response.request.resource_type in _END_WITH_HEADERS:
            self._on_answer(response.request, refused=not response.ok)

    def _on_answer(self, request: Request, refused: bool = False) -> None:
        if self._is_endless(request):
            self._acquit(request)
        elif began := self._began.get(request):
            now = monotonic()
            self._patience.note_answer(now - began)
            # A request that follows a refusal is another try, and no next round.
            if now - began > _SLOW_SECONDS and request.resource_type in _END_WITH_HEADERS and not refused:
                self._slow[_question_of(request)] = now
        self._on_end(request)

    def _acquit(self, request: Request) -> None:
        """What is answered and not asked for again was only slow, and is waited for from now on."""
        if request in self._began and not sounds_like_poll(request.url):
            path, later = masked(path_of(request.url)), asyncio.get_running_loop().call_later
            self._acquittals[path] = later(_AT_ONCE_SECONDS, self._patience.endless.discard, path)

    def _on_end(self, request: Request) -> None:
        self._began.pop(request, None)
        self._quiet.set()
