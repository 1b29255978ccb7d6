"""Runs tasks from a board, with its own proxy, browser and HTTP client."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from addon.protocol.policy import Policy
from addon.scope.rules import Scope
from explorer.auth.session import Session, SessionRenewed
from explorer.browser.pool import BrowserPool
from explorer.engine.fetch import Fetch
from explorer.engine.kit import Kit
from explorer.errors import UserError
from explorer.forms import Filler
from explorer.http.client import Client
from explorer.http.cookies import Cookies
from explorer.http.event_router import EventRouter
from explorer.http.proxy import EventHandler, Proxy
from explorer.http.user_agent import user_agent_for
from explorer.settings import Settings
from explorer.system.concurrency import run_until_first
from explorer.tasks.task import Lane, Result, Scheduler, Source, Task

log = logging.getLogger(__name__)

FETCHERS = 8


class Worker:
    proxy: Proxy
    kit: Kit

    def __init__(
        self, settings: Settings, cookies: Cookies, marker: str, on_record: EventHandler | None = None
    ) -> None:
        self._settings = settings
        self._cookies = cookies
        self._user_agent = user_agent_for(settings)
        self._traffic = EventRouter(cookies.mark_stale, on_record)
        self._browser = BrowserPool(settings.browser, self._user_agent, cookies, marker)
        self._closers: list[Callable[[], Awaitable[None]]] = [self._browser.close]

    @staticmethod
    async def start_proxy(
        settings: Settings, folder: Path | None, listener: EventHandler, *, manual: bool = False
    ) -> Proxy:
        return await Proxy.start(
            folder,
            listener,
            manual=manual,
            upstream=settings.proxy,
            insecure=settings.insecure,
            trusted_ca=Path(settings.ca_file) if settings.ca_file else None,
            client_cert=Path(settings.client_cert) if settings.client_cert else None,
        )

    async def connect(self, start_proxy: Callable[[EventHandler], Awaitable[Proxy]]) -> None:
        if self._settings.mode != "static":
            self._browser.warm_up()
        self.proxy = self._browser.proxy = await start_proxy(self._traffic.receive)
        self._closers.append(self.proxy.close)

    async def arm(
        self, scheduler: Scheduler, policy: Policy, make_session: Callable[..., Session] = Session
    ) -> None:
        self._traffic.scheduler = scheduler
        client = Client(self.proxy, self._cookies, self._user_agent)
        self._closers.append(client.close)
        session = make_session(
            self._settings, self._cookies, self.proxy, client, self._browser, self._traffic
        )
        await session.arm(policy)
        filler = Filler(policy.marker, self._settings.field_values)
        self.kit = Kit(
            self._settings, scheduler, Scope(policy), self._traffic, client, self._browser, session, filler
        )

    async def rearm(self, policy: Policy) -> None:
        self.kit.scope = Scope(policy)
        await self.kit.session.arm(policy)

    async def close(self) -> None:
        closers, self._closers = self._closers, []
        await asyncio.gather(*(close() for close in closers))

    async def run(self, source: Source) -> None:
        """Does its tasks until cancelled."""
        tabs = 0 if self._settings.mode == "static" else self._settings.tab_count
        fetchers = [self._serve(source, "fetch") for _ in range(FETCHERS)]
        await run_until_first(*fetchers, *(self._serve(source, "tab") for _ in range(tabs)))

    async def _serve(self, source: Source, lane: Lane) -> None:
        while True:
            task = await source.claim(lane)
            await source.complete(task, await self.perform(task))

    async def perform(self, task: Task) -> Result:
        if self.kit.session.shuns(task.url):
            return Result()
        try:
            if self._settings.obey_robots or task.beyond:
                await self.kit.robots.read(task.url, foreign=task.beyond > 0)
            async with self.kit.session.working():
                result = await (self._visit(task) if task.lane == "tab" else self._fetch(task))
            result.gaps += self.kit.session.take_gaps()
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

    async def _fetch(self, task: Task) -> Result:
        with self._traffic.watch(task) as watch:
            return await Fetch(self.kit, task, watch).run()

    async def _visit(self, task: Task) -> Result:
        async with self._browser.tab() as tab:
            from explorer.browser.explore import Visit  # the static mode never imports Playwright

            with self._traffic.watch(task) as watch:
                visit = Visit(self.kit, tab, task, watch)
                result = await visit.run()
            self._cookies.mark_stale()  # script may have set some
            if visit.broke_the_tab:
                await tab.close()
            return result
