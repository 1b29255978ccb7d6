"""Runs a crawl from Python. The command line is a layer on this."""

import os
from collections.abc import Iterable
from typing import Any

from msgspec.inspect import VarTupleType

from addon.storage.store import Store, StoreError
from explorer.auth.session import Session
from explorer.engine.crawl import Crawl, MakeStrategy
from explorer.engine.executor import local_executor
from explorer.engine.outcome import CrawlOutcome
from explorer.engine.start import settings_for_crawl
from explorer.errors import UserError
from explorer.frontier.focus import Focus
from explorer.frontier.frontier import Frontier
from explorer.frontier.strategy import Strategy
from explorer.report.data import ReportData
from explorer.report.page import write_report
from explorer.settings import Settings, kind_of, refuse_unknown

NEVER_BEGAN = "The target did not answer within --max-time, or the start-up took all of it."


async def crawl(url: str | Iterable[str] = (), **settings: Any) -> CrawlOutcome:
    """Crawls a site into a folder. The settings are the flags of `gillnet crawl`, as in `max_time=60`.

    It handles no signal and prints nothing. Cancelling it saves what was found, for `resume=True`.
    Raises UserError for what the caller can put right, such as a bad setting or a site that is down.
    """
    given = {name: _plain(name, value) for name, value in (settings | {"urls": url}).items()}
    try:
        outcome = await crawl_for(await settings_for_crawl(given)).run()
        if outcome is None:
            raise UserError(NEVER_BEGAN)
        with Store.open(outcome.folder) as store:
            write_report(ReportData.of(store))
    except StoreError as error:
        raise UserError(str(error)) from None
    return outcome


def _plain(name: str, value: Any) -> Any:
    """A path becomes text, and one value of a repeatable setting becomes a list."""
    refuse_unknown(name, f"There is no setting {name!r}.")
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(kind_of(name), VarTupleType):
        return value
    return [value] if isinstance(value, str) else list(value)


def crawl_for(settings: Settings) -> Crawl:
    """Chooses the strategy and the executor. Two of them are slow to import, so that waits until here."""

    def strategy(frontier: Frontier, _: Session) -> Strategy:
        return Focus(frontier) if settings.is_focused else Strategy(frontier)

    chosen: MakeStrategy = strategy
    if settings.audit:
        from explorer.links.audit import audit_strategy

        chosen = audit_strategy(settings)
    if settings.queue:
        from explorer.fleet.executor import fleet_executor

        return Crawl(settings, chosen, fleet_executor)
    return Crawl(settings, chosen, local_executor)
