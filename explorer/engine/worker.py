"""Does tasks, with the HTTP client or in a tab."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, LateHints
from explorer.auth.session import Session
from explorer.browser.pool import BrowserPool
from explorer.engine.fetch import Fetch
from explorer.errors import UserError
from explorer.forms import Filler
from explorer.http.client import robots_problem
from explorer.settings import Settings
from explorer.system.concurrency import run_until_first
from explorer.tasks.task import Lane, Result, Scheduler, SessionRenewed, Source, Task

if TYPE_CHECKING:
    from explorer.browser.explore import PageExplorer

log = logging.getLogger(__name__)

FETCHERS = 8


class Worker:
    def __init__(
        self, settings: Settings, session: Session, browser: BrowserPool, scheduler: Scheduler
    ) -> None:
        self._settings = settings
        self._session = session
        self._browser = browser
        self._scheduler = scheduler
        self._filler = Filler(session.policy.marker, settings.field_values)
        session.client.proxy.events.subscribe(self._pass_on_hints)

    async def run(self, source: Source) -> None:
        """Does its tasks until cancelled."""
        tabs = 0 if self._settings.mode == "static" else self._settings.tab_count
        fetchers = [self._serve(source, "fetch") for _ in range(FETCHERS)]
        await run_until_first(*fetchers, *(self._serve(source, "tab") for _ in range(tabs)))

    async def perform(self, task: Task) -> Result:
        session = self._session
        if session.shuns(task.url):
            return Result()
        try:
            if self._settings.obey_robots or task.beyond:
                obstacle = await session.client.read_robots(task.url, foreign=task.beyond > 0)
                if obstacle and not task.beyond:
                    return Result(retry=True, error=robots_problem(task.url, obstacle))
            async with session.working():
                if task.lane == "tab":
                    result = await self._explorer.run(task)
                else:
                    result = await Fetch(task, self._settings, session, self._scheduler, self._filler).run()
            result.gaps += session.take_gaps()
            return result
        except SessionRenewed:
            return Result(retry=True)
        except UserError:
            raise
        except Exception as error:  # whatever one page does to us, the crawl goes on
            log.debug("%s failed", task.url, exc_info=True)
            if task.lane == "tab":
                await self._browser.answers()
            return Result(retry=True, error=str(error).partition("\n")[0] or type(error).__name__)

    @cached_property
    def _explorer(self) -> "PageExplorer":
        from explorer.browser.explore import PageExplorer  # the static mode never imports Playwright

        session = self._session
        return PageExplorer(
            self._settings, self._scheduler, session, session.client, self._browser, self._filler
        )

    async def _serve(self, source: Source, lane: Lane) -> None:
        while True:
            task = await source.claim(lane)
            await source.complete(task, await self.perform(task))

    def _pass_on_hints(self, event: object, task: Task | None) -> None:
        """The addon reports a hint once, so it is passed on at once, whatever becomes of the task."""
        if isinstance(event, LateHints):
            self._scheduler.discover(None, event.hints, Cause(page=event.url))
        elif isinstance(event, Exchange) and event.found.hints:
            self._scheduler.discover(task, event.found.hints, Cause(page=event.url))
