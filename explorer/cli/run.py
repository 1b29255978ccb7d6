"""Runs a crawl from the command line: the time limit, signals, the live display and the summary."""

import asyncio
import logging
import os
from collections.abc import Callable
from time import monotonic

from explorer.cli.progress import show_progress
from explorer.cli.signals import Stopper
from explorer.cli.summary import print_summary
from explorer.engine.crawl import Crawl
from explorer.errors import UserError
from explorer.settings import Settings
from explorer.system.concurrency import run_until_first


async def _run(crawl: Crawl, stopper: Stopper) -> None:
    try:
        await run_until_first(stopper.wait(), crawl.run(), show_progress(crawl))
    finally:
        await crawl.close()


def set_up_logging() -> None:
    if os.environ.get("GILLNET_DEBUG"):
        logging.basicConfig(format="%(relativeCreated)6d %(message)s")
        logging.getLogger("explorer").setLevel(logging.DEBUG)
    else:  # Playwright leaves failed futures behind when a tab dies
        logging.getLogger("asyncio").setLevel(logging.CRITICAL)


def _crawl_for(settings: Settings) -> Crawl:
    if not settings.queue:
        return Crawl(settings)
    from explorer.fleet.coordinator import FleetCrawl  # it imports Redis

    return FleetCrawl(settings)


def run_crawl(
    settings: Settings,
    crawl_for: Callable[[Settings], Crawl] = _crawl_for,
    sum_up: Callable[[Crawl, str], None] = print_summary,
) -> int:
    set_up_logging()
    crawl = crawl_for(settings)
    with Stopper(settings.max_time, lambda: crawl.regrouping_seconds) as stopper:
        asyncio.run(_run(crawl, stopper))
    if not crawl.begun:
        if stopper.status:
            return stopper.status
        raise UserError("The target did not answer within --max-time, or the start-up took all of it.")
    reason = stopper.reason or crawl.frontier.progress.ending or "nothing was left to try"
    with crawl.checkpoint.store as store:
        store.set("ending", {"reason": reason, "seconds": monotonic() - crawl.started})
        sum_up(crawl, reason)
    return stopper.status
