"""Has a crawl's tasks done by a fleet. Frontier, dedup and output folder stay with this coordinator."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from addon.protocol.policy import Policy
from addon.protocol.records import Counts, Storable
from addon.storage.recorder import Recorder
from explorer.auth.session import Session
from explorer.engine.connection import Connection
from explorer.engine.executor import Executor, OnStart
from explorer.errors import UserError
from explorer.fleet.broker import Broker
from explorer.fleet.coordinator import Coordinator
from explorer.fleet.dispatch import Dispatch
from explorer.fleet.job_config import job_config
from explorer.fleet.rate_shares import most_workers, share_of
from explorer.frontier.strategy import Strategy
from explorer.http.cookies import Cookies
from explorer.settings import Settings


class FleetExecutor:
    """Its own connection has no browser. It settles the start URLs, probes paths and checks links."""

    def __init__(
        self, settings: Settings, connection: Connection, recorder: Recorder, broker: Broker
    ) -> None:
        self.connection = connection
        self.store = recorder.store
        self._settings = settings
        self._recorder = recorder
        self._broker = broker
        self._issuing = asyncio.Lock()
        self._job = AsyncExitStack()
        connection.proxy.events.subscribe(self._record)

    async def open_session(self, policy: Policy) -> Session:
        self._recorder.configure(policy)
        if self._settings.audit:  # its checks go on beside the fleet's work, so each side gets half
            policy = replace(share_of(policy, 2), delay=2 * policy.delay, external_rate=policy.external_rate)
            await self.connection.proxy.arm(policy)
        # The worker that gets the first task signs in.
        borrowing = replace(self._settings, password="", login_script="")
        return Session(borrowing, policy, self.connection.client, self.connection.browser)

    async def serve(self, strategy: Strategy, session: Session, on_start: OnStart) -> None:
        policy = session.policy
        self.store.set("job", name := self.store.get("job") or secrets.token_hex(6))
        dispatch = Dispatch(
            self._broker,
            name,
            f"the crawl of {policy.origins[0]}",
            job_config("crawl", self._settings, policy),
            most_workers(policy),
            backlog=partial(len, strategy.frontier.queue),
            lessons=self._recorder.memory.lessons,
        )
        coordinator = Coordinator(dispatch, strategy, session, self._recorder, self._issuing)
        self._job.push_async_callback(coordinator.close)
        await on_start()
        await coordinator.run()

    @asynccontextmanager
    async def exclusive(self, idle: asyncio.Event) -> AsyncIterator[None]:
        await idle.wait()
        async with self._issuing:
            yield

    async def stop(self) -> None:
        await self._job.aclose()

    async def flush(self) -> Counts:
        await self._recorder.flush()
        return self._recorder.counts

    async def compact(self) -> Counts:
        return self._recorder.compact()

    def _record(self, event: object, _: object) -> None:
        if isinstance(event, Storable):
            self._recorder.add(event)


@asynccontextmanager
async def fleet_executor(settings: Settings, cookies: Cookies) -> AsyncIterator[Executor]:
    if settings.attach:
        raise UserError("--attach and --queue do not go together: each worker has its own proxy.")
    async with Broker(settings.queue) as broker, AsyncExitStack() as resources:
        recorder = resources.enter_context(closing(Recorder(Path(settings.output).absolute())))
        connection = await Connection.open(replace(settings, mode="static"), cookies, None)
        resources.push_async_callback(connection.close)
        yield FleetExecutor(settings, connection, recorder, broker)
