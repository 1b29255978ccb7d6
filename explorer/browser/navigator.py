"""Brings a control back after other actions have taken it away, by the cheapest way that works."""

from collections.abc import Callable

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from explorer.browser.observations import Arrival, PageObservation, PageSnapshot
from explorer.browser.page_session import PageSession
from explorer.browser.reporter import ObservationReporter
from explorer.tasks.pending_action import PendingAction, State
from explorer.tasks.task import Task


def load_cause(task: Task, url: str) -> Cause:
    """The task's own URL is loaded with the evidence of the link that led to it."""
    origin = task.cause if url == task.url else Cause()
    return Cause(kind="load", page=origin.page, control=origin.control)


def _is_visible(page: PageSnapshot, key: str) -> bool:
    return key in page.controls and not page.controls[key].hidden


class Navigator:
    def __init__(
        self,
        task: Task,
        page: PageSession,
        reporter: ObservationReporter,
        is_as_found: Callable[[PendingAction], bool],
    ) -> None:
        self._task, self._page, self._reporter, self._is_as_found = task, page, reporter, is_as_found
        self.refused_calls: list[Exchange] = []  # on the last way taken

    async def reach(self, action: PendingAction) -> Arrival:
        """Tries in turn: staying, going back, the last steps again, a load and all its steps."""
        page, state, self.refused_calls = self._page, action.state, []
        if not page.stale:
            if self._is_there(action) or (await self._go_back(action.url) and self._is_there(action)):
                return Arrival.REACHED
            now = page.snapshot()
            ready = [position for position, step in enumerate(state.steps) if _is_visible(now, step.key)]
            if ready and await self._replay(action, state, ready[-1]) and self._is_there(action):
                return Arrival.REACHED
        for way in (state, state.from_afar) if state.via else (state,):
            seen = await page.load(way.url, load_cause(self._task, way.url))
            if seen.error:
                await self._reporter.check_login(seen)
            else:
                wanted = way.steps[0].key if way.steps else action.group.key
                await self._report(seen, replace(way, steps=()), brief=wanted in seen.page.controls)
                await self._replay(action, way, 0)
            page.assume_view(action.url)
            if not page.stale and page.snapshot().shows(action.group):
                return Arrival.REACHED_BY_RELOAD
        return Arrival.LOST

    async def _report(self, seen: PageObservation, state: State, brief: bool) -> None:
        self.refused_calls += seen.refused_calls
        await self._reporter.report(seen, state, again=True, brief=brief)

    def _is_there(self, action: PendingAction) -> bool:
        now = self._page.snapshot()
        in_view = action.group.site_nav or bool(action.attempt) or now.view == action.url
        return in_view and now.shows(action.group) and self._is_as_found(action)

    async def _go_back(self, url: str) -> bool:
        if self._page.snapshot().view == url or (seen := await self._page.go_back(url)) is None:
            return False
        await self._report(seen, State(url), brief=True)
        self._page.assume_view(url)
        return True

    async def _replay(self, action: PendingAction, way: State, start: int) -> bool:
        steps = way.steps
        upcoming = [*(step.key for step in steps[1:]), action.group.key]
        for position, step in enumerate(steps[start:], start):
            now = self._page.snapshot()
            if (group := now.controls.get(step.key)) is None or step.wrote:
                continue  # what it dismissed may stay dismissed, and what it wrote is there
            repeated = PendingAction(group, replace(way, steps=steps[:position]), now.view, index=step.index)
            if (outcome := await self._page.operate(repeated, step)) is None:
                return False
            brief = _is_visible(outcome.observation.page, upcoming[position])
            reached = repeated.state.after(step)
            await self._report(outcome.observation, reached, brief=brief)
        return True
