"""Lets work go side by side, except what any other might spoil: a login, or the use of a one-time token."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress


class Turns:
    def __init__(self) -> None:
        self.under_way = 0
        self._door = asyncio.Lock()
        self._idle = asyncio.Event()

    async def drain(self, seconds: float | None = None) -> None:
        """Waits for the work under way."""
        if self.under_way:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), seconds)

    @asynccontextmanager
    async def alone(self, prepare: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        async with self._door:
            await self.drain()
            await prepare()
            yield

    @asynccontextmanager
    async def together(self, prepare: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        """Nothing else begins during `prepare`."""
        async with self._door:
            await prepare()
        self.under_way += 1
        self._idle.clear()
        try:
            yield
        finally:
            self.under_way -= 1
            if not self.under_way:
                self._idle.set()
