"""Runs jobs side by side."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager

from explorer.errors import UserError

_RECANCEL_SECONDS = 0.2


async def run_until_first(*jobs: Awaitable[object]) -> None:
    """Runs the jobs until one ends, then cancels the others."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        await asyncio.shield(_cancel(tasks))


async def _cancel(tasks: Sequence[asyncio.Future[object]]) -> None:
    # Before Python 3.12, wait_for swallows a cancellation that comes as its job ends.
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=_RECANCEL_SECONDS)
    await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """A TaskGroup from which a UserError comes out as itself, and not in a group."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except* UserError as errors:
        raise errors.exceptions[0] from None


async def run_all(*jobs: Awaitable[object]) -> None:
    """The first error ends the others, and is raised as it is."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
