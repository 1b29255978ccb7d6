"""Runs a crawl from the command line: the time limit, signals, the live display and the summary."""

import asyncio
import logging
import os
import signal
from collections.abc import Callable
from time import monotonic

from addon.store import StoreError
from explorer.crawl import Crawl
from explorer.display import show_progress
from explorer.errors import UserError
from explorer.racing import first_of
from explorer.settings import Settings
from explorer.summary import print_summary

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


async def _run(crawl: Crawl) -> tuple[str, int]:
    """Returns why the crawl ended, and the exit status."""
    loop = asyncio.get_running_loop()
    stopped: asyncio.Future[tuple[str, int]] = loop.create_future()

    def stop(reason: str, status: int) -> None:
        if not stopped.done():
            stopped.set_result((reason, status))

    for number in STOP_SIGNALS:
        loop.add_signal_handler(number, stop, "it was interrupted", 128 + number)
    if seconds := crawl.settings.max_time:
        loop.call_later(seconds, stop, f"--max-time {seconds:g} was reached", 0)
    try:
        await first_of(crawl.run(), asyncio.shield(stopped), show_progress(crawl))
    finally:
        await crawl.close()
    if stopped.done():
        return stopped.result()
    return crawl.frontier.progress.ending or "nothing was left to try", 0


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
    try:
        reason, status = asyncio.run(_run(crawl))
        if not crawl.begun:
            if status:
                return status
            raise UserError("The target did not answer within --max-time.")
        with crawl.journal.store as store:
            store.set("ending", {"reason": reason, "seconds": monotonic() - crawl.started})
            sum_up(crawl, reason)
    except StoreError as error:
        raise UserError(str(error)) from None
    return status
