"""Where a crawl's tasks are done and its records are written. fleet/executor.py has the other way."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from addon.protocol.policy import Policy
from addon.protocol.records import Counts
from addon.storage.store import Store
from explorer.auth.session import Session
from explorer.engine.connection import Connection
from explorer.engine.worker import Worker
from explorer.frontier.strategy import Strategy
from explorer.http.cookies import Cookies
from explorer.settings import Settings

OnStart = Callable[[], Awaitable[None]]


class Executor(Protocol):
    connection: Connection  # for the crawl's own requests, such as the first one to each site
    store: Store

    async def open_session(self, policy: Policy) -> Session:
        """The session of the crawl's own requests, once the start URLs are settled."""

    async def serve(self, strategy: Strategy, session: Session, on_start: OnStart) -> None:
        """Has the strategy's tasks done, until it is cancelled. Awaits `on_start` once they can begin."""

    def exclusive(self, idle: asyncio.Event) -> AbstractAsyncContextManager[object]:
        """Inside this, the crawl's own requests may use the whole rate limit. `idle` is the queue's."""

    async def stop(self) -> None:
        """Calls off the tasks under way."""

    async def flush(self) -> Counts:
        """Returns once all requests so far are stored."""

    async def compact(self) -> Counts: ...


OpenExecutor = Callable[[Settings, Cookies], AbstractAsyncContextManager[Executor]]


class LocalExecutor:
    """One worker in this process, whose proxy writes the folder."""

    def __init__(self, settings: Settings, connection: Connection, store: Store) -> None:
        self.connection = connection
        self.store = store
        self._settings = settings

    async def open_session(self, policy: Policy) -> Session:
        return Session(self._settings, policy, self.connection.client, self.connection.browser)

    async def serve(self, strategy: Strategy, session: Session, on_start: OnStart) -> None:
        worker = Worker(self._settings, session, self.connection.browser, strategy)
        strategy.frontier.start_at(await session.sign_in())
        await on_start()
        await worker.run(strategy)

    def exclusive(self, idle: asyncio.Event) -> AbstractAsyncContextManager[object]:
        return nullcontext()  # one proxy keeps the limit for all

    async def stop(self) -> None:
        """They have ended with `serve`."""

    async def flush(self) -> Counts:
        return await self.connection.proxy.flush()

    async def compact(self) -> Counts:
        return await self.connection.proxy.compact()


@asynccontextmanager
async def local_executor(settings: Settings, cookies: Cookies) -> AsyncIterator[Executor]:
    connection = await Connection.open(settings, cookies, Path(settings.output))
    try:
        assert connection.proxy.folder
        with Store.open(connection.proxy.folder) as store:
            yield LocalExecutor(settings, connection, store)
    finally:
        await connection.close()
