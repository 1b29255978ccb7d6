"""Pauses the work on a host that has stopped answering, and asks it again with growing waits."""

import asyncio
import logging
from collections.abc import Iterable
from time import monotonic

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from dedup import Request
from dedup.urls import origin
from explorer.errors import printable
from explorer.frontier.frontier import Frontier
from explorer.http.client import Client
from explorer.system.concurrency import task_group

log = logging.getLogger(__name__)

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 5.0
_TOLD_AFTER = 2  # seconds; a shorter pause is not worth a line


class Outages:
    def __init__(self, frontier: Frontier, client: Client, start_urls: Iterable[str]) -> None:
        self._frontier = frontier
        self._hosts = frontier.hosts
        self._client = client
        self._start_urls = {origin(url): url for url in reversed(list(start_urls))}
        self._checks: dict[str, asyncio.Task[None]] = {}

    async def watch(self) -> None:
        """Runs until it is cancelled."""
        async with task_group() as group:
            while True:
                site = await self._hosts.suspects.get()
                if site not in self._checks or self._checks[site].done():
                    self._checks[site] = group.create_task(self._check(site))

    async def settled(self) -> None:
        """Returns once it is known of each host whether it is back."""
        while running := [check for check in self._checks.values() if not check.done()]:
            await asyncio.wait(running)

    async def _check(self, site: str) -> None:
        frontier, began, wait = self._frontier, monotonic(), _FIRST_WAIT
        down, told = frontier.progress.hosts_down, False
        while failed := await self._failure_of(site):
            self._hosts.pause(site)
            down[site] = failed.reason if failed.outcome == "failed" else f"status {failed.status}"
            if failed.failure == "proxy" or monotonic() - began >= frontier.settings.outage_wait:
                for task in self._hosts.end_pause(site, give_up=True):
                    frontier.queue.finish(task)  # it stays queued in the store, for --resume
                return
            if not told and monotonic() + wait - began >= _TOLD_AFTER:
                told = True
                log.info("Waiting for %s: %s", site, printable(down[site]))
            await asyncio.sleep(wait)
            wait = min(wait * 2, _LONGEST_WAIT)
        if down.pop(site, None) is not None:
            frontier.host_is_back(self._hosts.end_pause(site))

    async def _failure_of(self, site: str) -> Exchange | None:
        """Asks for pages that are known to exist. None says that one of them works, or that none is known."""
        answer = None
        for url in dict.fromkeys(
            filter(None, (self._hosts.last_answered.get(site), self._start_urls.get(site)))
        ):
            answer = await self._client.send(Request("GET", url), Cause(kind="probe"))
            if not (answer.worth_retrying or answer.status == 500):
                return None
        return answer
