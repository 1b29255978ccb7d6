"""Takes a tab that is loading a page to the identity provider and back."""

import asyncio
from collections.abc import Sequence
from time import monotonic

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.scope import Scope, address_of, is_authorization
from dedup import Request
from explorer.browser.pool import SignOnTurns
from explorer.browser.tab import Change, Tab
from explorer.http.event_router import TaskTraffic
from explorer.http.session_check import sounds_like_login

_MOST_HOPS = 6
# Frames answer by messages, or are polled, so nothing shows that the page still waits for one.
# A page that says that it is loading gets as long.
_FRAME_SECONDS = 1.5
_LOOK_SECONDS = 0.05


def provider_page(exchanges: Sequence[Exchange], url: str) -> Exchange | None:
    """The provider's page at which a trip has ended, if the tab is at `url` now."""
    pages = (each for each in reversed(exchanges) if each.sign_on == "provider" and each.navigation)
    here = address_of(url)
    return next((each for each in pages if each.outcome == "lead" or address_of(each.url) == here), None)


class SignOn:
    """The agent cancels every navigation. Those that a page needs for its token are made after all."""

    def __init__(self, tab: Tab, traffic: TaskTraffic, scope: Scope, turns: SignOnTurns) -> None:
        self._tab, self._traffic, self.scope = tab, traffic, scope
        self._turns = turns

    def leads_to_provider(self, url: str) -> bool:
        return is_authorization(Request("GET", url), self.scope)

    async def load(self, url: str, cause: Cause) -> tuple[Change, str]:
        """Starts a fresh document, and sees it signed on. Also returns the browser's error, if none came."""
        turns = self._turns
        if not turns.needed:
            change, error = await self._load(url, cause)
            if error or not self._has_miscarried():
                return change, error
            turns.needed = True
            self._traffic.take()
        async with turns.lock:
            return await self._load(url, cause)

    async def _load(self, url: str, cause: Cause) -> tuple[Change, str]:
        change = Change()
        if not (error := await self._tab.load(url, cause)):
            await self._tab.observe(change)
            await self.complete(change)
        return change, error

    def _has_miscarried(self) -> bool:
        """Whether the provider gave a code, and the application made nothing of it."""
        sent = self._traffic.untaken
        if not any(each.sign_on and "code=" in each.location for each in sent):
            return False
        uses = [each for each in sent if each.is_write or (each.sign_on == "callback" and each.sets_cookie)]
        return not uses or any(each.sign_on and each.status >= 400 for each in uses)

    async def complete(self, change: Change) -> None:
        """Call it when the page has settled after loading. What happens next is added to `change`."""
        tab, hops, deadline = self._tab, 0, monotonic() + _FRAME_SECONDS
        while hops < _MOST_HOPS:
            if url := self._next_hop(change):
                hops += 1
                if not await tab.follow(url, change):
                    return
                deadline = monotonic() + _FRAME_SECONDS
            elif tab.vacancy and (tab.vacancy.text or self._has_met_provider()) and monotonic() < deadline:
                await asyncio.sleep(_LOOK_SECONDS)
                await tab.observe(change)
            else:
                return

    def _has_met_provider(self) -> bool:
        return any(each.sign_on and each.navigation for each in self._traffic.untaken)

    def _next_hop(self, change: Change) -> str:
        tab, exchanges = self._tab, self._traffic.untaken
        for url in reversed(change.navigations):
            if self.leads_to_provider(url):
                return url
            # The provider's page and the callback's may go on by script.
            on_the_way = provider_page(exchanges, tab.url) or (
                self.scope.contains(url) and self._is_callback(exchanges)
            )
            # The application's own server may begin the trip.
            if on_the_way or (tab.vacancy and self.scope.contains(url) and sounds_like_login(url)):
                return url
        return ""

    def _is_callback(self, exchanges: Sequence[Exchange]) -> bool:
        last = next((each for each in reversed(exchanges) if each.navigation), None)
        return last is not None and last.sign_on == "callback"
