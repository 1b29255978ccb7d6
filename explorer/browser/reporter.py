"""Hands each observation to the planner, and does the I/O that follows: login check and links."""

from addon.protocol.cause import Cause
from dedup import Request
from explorer.browser.observations import PageObservation
from explorer.browser.page_session import PageSession
from explorer.browser.planner import News, Planner
from explorer.http.client import Client
from explorer.tasks.pending_action import State
from explorer.tasks.task import Scheduler, SessionState, Task


class ObservationReporter:
    def __init__(
        self,
        task: Task,
        page: PageSession,
        planner: Planner,
        scheduler: Scheduler,
        session: SessionState,
        client: Client,
    ) -> None:
        self._task, self._page, self._planner = task, page, planner
        self._scheduler, self._session, self._client = scheduler, session, client
        self._generation = session.generation

    async def check_login(self, seen: PageObservation) -> None:
        """Raises SessionRenewed when the observation shows that the login was lost."""
        exchanges = (seen.stranded,) if seen.stranded else seen.exchanges
        await self._session.check(exchanges, self._generation, seen.page.url)

    async def report(
        self, seen: PageObservation, state: State, *, again: bool = False, brief: bool = False
    ) -> News:
        """Also runs the timers that the page is left with, and reports what they do."""
        news = await self._pass_on(seen, state, again)
        if seen.stranded or not seen.page.has_timers:
            return news
        cause = seen.cause
        if cause.kind == "load":
            cause = Cause(kind="action", page=state.url, steps=("wait",), event="timer")
        return news.merge(await self._pass_on(await self._page.run_timers(cause, brief=brief), state, again))

    async def _pass_on(self, seen: PageObservation, state: State, again: bool) -> News:
        await self.check_login(seen)
        url, scope, discover = seen.page.url, self._session.scope, self._scheduler.discover
        found = self._planner.observe(seen, state, in_scope=scope.contains(url), again=again)
        discover(
            self._task, found.navigations, seen.cause if seen.cause.kind == "action" else Cause(page=url)
        )
        for address in seen.navigations:
            if not scope.contains(address) and address.startswith("http"):
                # The addon stops it, and records the lead.
                await self._client.send(Request("GET", address), Cause(kind="link", page=url))
        discover(self._task, found.links, Cause(page=url))
        if found.needs_reload:
            self._page.invalidate()
        return found.news
