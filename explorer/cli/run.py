"""Runs a crawl from the command line: signals, the live display and the summary."""

import asyncio
import logging
import os
from collections.abc import Callable
from typing import Any

from addon.storage.store import Store
from explorer.api import NEVER_BEGAN, crawl_for
from explorer.cli.progress import show_progress
from explorer.cli.signals import Signals
from explorer.cli.summary import print_summary
from explorer.engine.outcome import CrawlOutcome
from explorer.engine.start import settings_for_crawl
from explorer.errors import UserError

INCOMPLETE = 4  # the exit status


def set_up_logging() -> None:
    debug = bool(os.environ.get("GILLNET_DEBUG"))
    logging.basicConfig(format="%(relativeCreated)6d %(message)s" if debug else "%(message)s")
    logging.getLogger("explorer").setLevel(logging.DEBUG if debug else logging.INFO)
    if not debug:  # Playwright leaves failed futures behind when a tab dies
        logging.getLogger("asyncio").setLevel(logging.CRITICAL)


async def _run(given: dict[str, Any]) -> tuple[CrawlOutcome | None, int]:
    crawl = crawl_for(await settings_for_crawl(given))
    display = asyncio.create_task(show_progress(crawl.progress))
    with Signals(crawl) as signals:
        try:
            return await crawl.run(), signals.status
        finally:
            display.cancel()


def run_crawl(given: dict[str, Any], sum_up: Callable[[CrawlOutcome, Store], None] = print_summary) -> int:
    """Returns the exit status."""
    set_up_logging()
    outcome, status = asyncio.run(_run(given))
    if outcome:
        with Store.open(outcome.folder) as store:
            sum_up(outcome, store)
        return status or (INCOMPLETE if outcome.ending == "incomplete" else 0)
    if not status:
        raise UserError(NEVER_BEGAN)
    return status
