"""Runs jobs side by side."""

import asyncio
from collections.abc import Awaitable


async def first_of(*jobs: Awaitable[object]) -> None:
    """Runs the jobs until one ends, then cancels the others."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
