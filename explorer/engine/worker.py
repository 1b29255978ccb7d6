"""Does tasks, with the HTTP client or in a tab."""

import logging
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, HostPaused, LateHints
from addon.protocol.page_model import Found
from explorer.auth.session import Session
from explorer.browser.pool import BrowserPool
from explorer.engine.dry_run import DryRuns
from explorer.engine.fetch import Fetch
from explorer.errors import UserError
from explorer.forms import Filler
from explorer.http.client import robots_problem
from explorer.settings import Settings
from explorer.system.concurrency import run_until_first
from explorer.tasks.task import FailedRequest, Lane, Result, Scheduler, SessionRenewed, Source, Task

if TYPE_CHECKING:
    from explorer.browser.explore import PageExplorer

log = logging.getLogger(__name__)

FETCHERS = 8
_MOST_FAILED = 50


class Worker:
    def __init__(
        self, settings: Settings, session: Session, browser: BrowserPool, scheduler: Scheduler
    ) -> None:
        self._settings = settings
        self._session = session
        self._browser = browser
        self._scheduler = scheduler
        self._filler = Filler(session.policy.marker, settings.field_values)
        self._dry_runs = DryRuns(session.client, scheduler.budget, self._filler)
        self._failed: dict[str, list[FailedRequest]] = {}  # by the key of each running task
        self._records: dict[str, dict[str, Found]] = {}  # likewise
        session.client.proxy.events.subscribe(self._pass_on_hints)
        session.client.proxy.events.subscribe(self._note_failure)
        session.client.proxy.events.subscribe(self._note_records)

    async def run(self, source: Source) -> None:
        """Does its tasks until cancelled."""
        tabs = 0 if self._settings.mode == "static" else self._settings.tab_count
        fetchers = [self._serve(source, "fetch") for _ in range(FETCHERS)]
        await run_until_first(*fetchers, *(self._serve(source, "tab") for _ in range(tabs)))

    async def perform(self, task: Task) -> Result:
        failed = self._failed[task.key] = []
        began, patience = monotonic(), self._browser.patience
        answers = self._records[task.key] = {}
        try:
            result = await self._perform(task)
        finally:
            self._failed.pop(task.key, None)
            self._records.pop(task.key, None)
        if task.lane == "tab" and (patience.paused_at if result.error else patience.outlasted_at) > began:
            failed.append(
                FailedRequest("GET", task.url, 0, "the host asked for a longer pause than a tab waits")
            )
        result.failed = failed[:_MOST_FAILED]
        result.records = {url: found.records for url, found in answers.items() if found.records is not None}
        result.bodies = {url: found.bodies for url, found in answers.items() if found.bodies}
        return result

    async def _perform(self, task: Task) -> Result:
        session = self._session
        if session.shuns(task.url):
            return Result()
        try:
            if self._settings.obey_robots or task.beyond:
                obstacle = await session.client.read_robots(task.url, foreign=task.beyond > 0)
                if obstacle and not task.beyond:
                    raise ConnectionError(robots_problem(task.url, obstacle))
            async with session.working():
                if task.lane == "tab":
                    result = await self._explorer.run(task)
                else:
                    fetch = Fetch(
                        task, self._settings, session, self._scheduler, self._filler, self._dry_runs
                    )
                    result = await fetch.run()
            result.gaps += session.take_gaps()
            result.doubts_session = session.doubted
            return result
        except SessionRenewed:
            return Result(retry=True)
        except UserError:
            raise
        except ConnectionError as error:  # robots.txt could not be read, or the session not be checked
            self._failed[task.key].append(FailedRequest("GET", task.url, 0, str(error)))
            return Result(retry=True, error=str(error))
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

    def _note_failure(self, event: object, task: Task | None) -> None:
        if isinstance(event, HostPaused):
            self._browser.patience.paused_at = monotonic()
        elif (
            task
            and isinstance(event, Exchange)
            and _is_failure(event, task)
            and self._session.scope.contains(event.url)
        ):
            reason = event.reason if event.outcome == "failed" else f"status {event.status}"
            failure = FailedRequest(event.method, event.url, event.status, reason, event.failure)
            self._failed.get(task.key, []).append(failure)

    def _note_records(self, event: object, task: Task | None) -> None:
        if not task or not isinstance(event, Exchange) or event.is_write:
            return
        if event.found.records is not None or event.found.bodies:
            self._records.get(task.key, {})[event.url] = event.found

    def _pass_on_hints(self, event: object, task: Task | None) -> None:
        """The addon reports a hint once, so it is passed on at once, whatever becomes of the task."""
        if isinstance(event, LateHints):
            self._scheduler.discover(None, event.hints, Cause(page=event.url))
        elif isinstance(event, Exchange) and event.found.hints:
            self._scheduler.discover(task, event.found.hints, Cause(page=event.url))


def _is_failure(exchange: Exchange, task: Task) -> bool:
    if exchange.status == 500:  # a write or a guess is likely to have caused it, with our made-up values
        return not (exchange.is_write or task.target.guessed)
    is_long_poll = exchange.failure == "timeout" and task.lane == "tab" and not exchange.navigation
    return exchange.worth_retrying and exchange.failure != "cancelled" and not is_long_poll
