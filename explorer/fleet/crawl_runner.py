"""Does the tasks of one crawl on a fleet worker, with a browser and a proxy that serve no other."""

import asyncio
from dataclasses import dataclass

from addon.protocol.messages import Teach
from addon.protocol.policy import Policy
from addon.protocol.records import Storable
from explorer.auth.session import Session
from explorer.engine.connection import Connection
from explorer.engine.worker import Worker
from explorer.errors import UserError
from explorer.fleet.coordinator_client import CoordinatorClient, RemoteScheduler
from explorer.fleet.messages import Order, SignedIn
from explorer.fleet.rate_shares import share_of
from explorer.fleet.sessions import FleetSession, SessionCopy
from explorer.settings import Settings
from explorer.tasks.task import Result


@dataclass
class _Started:
    connection: Connection
    session: Session
    worker: Worker
    lessons_taught: int = 0


class CrawlRunner:
    def __init__(self, settings: Settings, policy: Policy, coordinator: CoordinatorClient) -> None:
        self._settings = settings
        self._policy = policy
        self._coordinator = coordinator
        self._session = SessionCopy(coordinator)
        self._shares = 0
        self._started: _Started | None = None
        self._changing = asyncio.Lock()
        self._running = 0

    async def keep_to(self, shares: int) -> None:
        async with self._changing:
            self._shares = shares
            if self._started and not self._started.connection.proxy.lost.done():
                await self._started.session.arm(share_of(self._policy, shares))

    async def prepare(self) -> None:
        await self._open()

    async def perform(self, order: Order) -> Result:
        started = await self._open()
        proxy = started.connection.proxy
        self._session.wanted_version = max(self._session.wanted_version, order.session)
        try:
            await self._teach(started, order.lessons)
            self._running += 1
            try:
                result = await started.worker.perform(order.task)
            finally:
                self._running -= 1
            # The crawl may end with our last task, so that one also waits for the scripts being read.
            await proxy.flush(hints=not self._running)
        except UserError:
            if not proxy.lost.done():
                raise
            if not proxy.crashed:
                self._coordinator.send(SignedIn(error=proxy.lost.result()))
            return Result(retry=True, error=proxy.lost.result())
        await self._session.report_changes()
        return result

    async def rest(self) -> None:
        async with self._changing:
            await self._close()

    async def _teach(self, started: _Started, count: int) -> None:
        """A route that another worker held for its control's words must not be sent by this one."""
        async with self._changing:
            if started.lessons_taught < count:
                lessons = await self._coordinator.lessons(started.lessons_taught)
                await started.connection.proxy.ask(Teach(tuple(lessons)))
                started.lessons_taught += len(lessons)

    async def _close(self) -> None:
        started, self._started = self._started, None
        if started:
            await started.connection.close()

    async def _open(self) -> _Started:
        async with self._changing:
            if self._started and (proxy := self._started.connection.proxy).lost.done():
                if not proxy.crashed:  # a new one would try a refused password again
                    raise UserError(proxy.lost.result())
                await self._close()
            self._started = self._started or await self._start()
            return self._started

    async def _start(self) -> _Started:
        await self._session.catch_up()
        settings, policy = self._settings, share_of(self._policy, self._shares)
        connection = await Connection.open(settings, self._session.cookies, None)
        connection.proxy.events.subscribe(self._forward)
        try:
            await connection.proxy.arm(policy)
        except BaseException:
            await connection.close()
            raise
        session = FleetSession(self._session, settings, policy, connection.client, connection.browser)
        worker = Worker(settings, session, connection.browser, RemoteScheduler(self._coordinator))
        return _Started(connection, session, worker)

    def _forward(self, event: object, _: object) -> None:
        if isinstance(event, Storable):
            self._coordinator.send(event)
