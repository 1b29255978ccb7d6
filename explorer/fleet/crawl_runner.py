"""Does the tasks of one crawl on a fleet worker, with a browser and a proxy that serve no other."""

import asyncio
from functools import partial

from addon.protocol.policy import Policy
from explorer.engine.worker import Worker
from explorer.errors import UserError
from explorer.fleet.coordinator_client import CoordinatorClient, RemoteScheduler
from explorer.fleet.messages import Order
from explorer.fleet.rate_shares import share_of
from explorer.fleet.sessions import FleetSession, SessionCopy
from explorer.settings import Settings
from explorer.tasks.task import Result


class CrawlRunner:
    def __init__(self, settings: Settings, policy: Policy, coordinator: CoordinatorClient) -> None:
        self._settings = settings
        self._policy = policy
        self._coordinator = coordinator
        self._session = SessionCopy(coordinator)
        self._shares = 0
        self._worker: Worker | None = None
        self._changing = asyncio.Lock()
        self._running = 0
        self._lessons_taught = 0  # to the present proxy

    async def keep_to(self, shares: int) -> None:
        async with self._changing:
            self._shares = shares
            if self._worker and not self._worker.proxy.lost.done():
                await self._worker.rearm(share_of(self._policy, shares))

    async def prepare(self) -> None:
        await self._open()

    async def perform(self, order: Order) -> Result:
        worker = await self._open()
        self._session.wanted_version = max(self._session.wanted_version, order.session)
        try:
            await self._teach(worker, order.lessons)
            self._running += 1
            try:
                result = await worker.perform(order.task)
            finally:
                self._running -= 1
            # The crawl may end with our last task, so that one also waits for the scripts being read.
            await worker.proxy.flush(hints=not self._running)
        except UserError:
            if not worker.proxy.lost.done():
                raise
            return Result(retry=True, error=worker.proxy.lost.result())
        await self._session.report_changes()
        return result

    async def _teach(self, worker: Worker, count: int) -> None:
        """A route that another worker held for its control's words must not be sent by this one."""
        async with self._changing:
            if self._lessons_taught < count and worker is self._worker:
                lessons = await self._coordinator.lessons(self._lessons_taught)
                await worker.proxy.teach(lessons)
                self._lessons_taught += len(lessons)

    async def rest(self) -> None:
        async with self._changing:
            await self._close()

    async def _close(self) -> None:
        worker, self._worker, self._lessons_taught = self._worker, None, 0
        if worker:
            await worker.close()

    async def _open(self) -> Worker:
        async with self._changing:
            if self._worker and self._worker.proxy.lost.done():
                await self._close()
            self._worker = self._worker or await self._start()
            return self._worker

    async def _start(self) -> Worker:
        await self._session.catch_up()
        worker = Worker(self._settings, self._session.cookies, self._policy.marker, self._coordinator.send)
        try:
            await worker.connect(partial(Worker.start_proxy, self._settings, None))
            policy = share_of(self._policy, self._shares)
            await worker.arm(RemoteScheduler(self._coordinator), policy, partial(FleetSession, self._session))
        except BaseException:
            await worker.close()
            raise
        return worker
