"""Confirms now and then that the session lives, and so which work was done with it."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from addon.protocol.records import Gap
from addon.storage.queries import has_manual_requests
from explorer.auth.member_page import MemberPage
from explorer.auth.session import Session
from explorer.frontier.frontier import Frontier
from explorer.frontier.progress import SessionStatus
from explorer.http.session_check import Probe
from explorer.tasks.task import Task

CONFIRMED = "session confirmed"  # in the store: when it last was, in seconds since the epoch

# Between two checks. The number doubles while the session lives, since each check costs a request.
_LEAST_TASKS, _MOST_TASKS = 8, 128
_MOST_SECONDS = 15
_MOST_PAGES_TRIED = 6
_MOST_REPEATS = 5  # of one task
_TICK_SECONDS = 0.05


class SessionWatch:
    def __init__(self, session: Session, frontier: Frontier, start_url: str) -> None:
        self._session = session
        self._frontier = frontier
        self._start = Probe(start_url, True, None)
        self._tried: set[str] = set()
        self._unconfirmed: list[Task] = []
        self._generation = session.generation
        self._interval = _LEAST_TASKS
        self._checked_at, self._checked_count = time.monotonic(), 0
        self._turn = asyncio.Lock()
        self._watched = session.watching
        if frontier.settings.has_credentials:
            frontier.progress.session = SessionStatus.UNCONFIRMED

    async def run(self) -> None:
        """Runs until it is cancelled."""
        while True:
            self._unconfirmed += self._frontier.take_finished()
            fresh = len(self._unconfirmed) - self._checked_count
            # One request after another may be all that a site bears, if it changes its cookie each time.
            due = fresh >= self._interval and self._session.busy != 1
            if due or (fresh and time.monotonic() - self._checked_at > _MOST_SECONDS):
                await self.check()
            if self._watched and not self._session.watching:
                self._frontier.progress.session = SessionStatus.LOST
            if not self._session.watching:
                await asyncio.sleep(_MOST_SECONDS)
                continue
            # On a quick site, a short session could begin and end within one tick.
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await self._frontier.has_finished.wait()

    async def check(self) -> None:
        """If the session is lost and can be renewed, the work since the last check is queued again."""
        async with self._turn:
            self._unconfirmed += self._frontier.take_finished()
            if self._session.watching and (self._unconfirmed or not self._tried):
                with suppress(ConnectionError):
                    async with self._session.working():
                        await self._check()
            has_no_page = not self._session.member_page and len(self._tried) >= _MOST_PAGES_TRIED
            if not self._session.watching or has_no_page:
                self._unconfirmed = []  # nothing will confirm them
            self._checked_at, self._checked_count = time.monotonic(), len(self._unconfirmed)
            for gap in self._session.take_gaps():
                self._frontier.checkpoint.note_gap(gap)

    def note_doubt(self) -> None:
        """For the end of a crawl whose given session was never seen to work."""
        frontier, probes = self._frontier, self._session.client.cookies.session_check.probes
        worked = self._session.member_page or any(probe.private for probe in probes)
        given = frontier.settings.has_credentials or has_manual_requests(frontier.checkpoint.store)
        if frontier.progress.session_doubted and given and not worked:
            detail = "it asks for a login, so the given cookie or token may have expired"
            frontier.checkpoint.note_gap(Gap("session", self._start.url, detail))

    async def _check(self) -> None:
        session, began = self._session, time.time()
        generation = session.generation
        page = session.member_page or await self._find_page()
        if page is None or (alive := await page.knows_us()) is None:
            return
        if generation != session.generation:  # it was found lost meanwhile
            return
        renewed, self._generation = generation != self._generation, generation
        self._show(alive, renewed)
        if not alive:
            session.note_loss(self._start.url)
            self._generation = session.generation
            if not session.watching:
                return
        if not alive or (renewed and page.is_public):
            self._unconfirmed += self._frontier.take_finished()  # those that ended during the check
            self._frontier.reopen(task for task in self._unconfirmed if task.attempts < _MOST_REPEATS)
            for task in [task for task in self._unconfirmed if task.attempts >= _MOST_REPEATS][:1]:
                self._frontier.checkpoint.note_gap(
                    Gap("session", task.url, "the session was lost every time")
                )
            self._interval = max(self._interval // 4, _LEAST_TASKS // 2)
        else:
            self._interval = min(self._interval * 2, _MOST_TASKS)
            self._frontier.checkpoint.store.set(CONFIRMED, began)
        self._unconfirmed = []

    def _show(self, alive: bool, renewed: bool) -> None:
        progress = self._frontier.progress
        if not alive:
            progress.session = SessionStatus.LOST
        elif progress.session in (SessionStatus.NONE, SessionStatus.UNCONFIRMED):
            progress.session = SessionStatus.ALIVE
        elif renewed or progress.session == SessionStatus.LOST:
            progress.session = SessionStatus.RENEWED

    async def _find_page(self) -> MemberPage | None:
        for probe in (self._start, *self._session.client.cookies.session_check.probes):
            if probe.url not in self._tried and len(self._tried) < _MOST_PAGES_TRIED:
                self._tried.add(probe.url)
                if await self._session.learn_member_page(partial(self._session.read, probe)):
                    break
        return self._session.member_page
