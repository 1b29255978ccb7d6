"""Brings a control back after other actions have taken it away, by the cheapest way that works."""

from addon.protocol.cause import Cause
from explorer.browser.action import Operator
from explorer.browser.action_queue import shows
from explorer.browser.page_session import PageSession
from explorer.browser.tab import Change
from explorer.tasks.pending_action import PendingAction, State, Step


class Navigator:
    def __init__(self, scene: PageSession, operator: Operator) -> None:
        self._scene = scene
        self._tab = scene.tab
        self._operator = operator

    async def reach(self, item: PendingAction) -> bool:
        scene, state = self._scene, item.state
        if not scene.stale:
            if self._is_there(item) or (await self._go_back(item) and self._is_there(item)):
                return True
            ready = [position for position, step in enumerate(state.steps) if self._is_ready(step)]
            if ready and await self._replay(item, ready[-1]) and self._is_there(item):
                return True
        if await scene.load(state.url, wanted=state.steps[0].key if state.steps else item.group.key):
            await self._replay(item, 0)
        scene.view = item.url
        # Each of the others would pay for a reload, and learn the same.
        for other in scene.agenda:
            if other.state == state and not shows(self._tab.controls, other.group):
                scene.agenda.remove(other)
        return not scene.stale and shows(self._tab.controls, item.group)

    def _is_there(self, item: PendingAction) -> bool:
        in_view = item.group.site_nav or bool(item.attempt) or self._scene.view == item.url
        return in_view and shows(self._tab.controls, item.group) and self._scene.agenda.is_as_found(item)

    def _is_ready(self, step: Step) -> bool:
        group = self._tab.controls.get(step.key)
        return group is not None and not group.hidden

    async def _go_back(self, item: PendingAction) -> bool:
        scene = self._scene
        if scene.view == item.url:
            return False
        cause = Cause(kind="action", page=item.url, steps=("go back",), event="back")
        await self._tab.announce(cause)
        if not await self._tab.return_to(item.url):
            return False
        change = Change()
        await self._tab.observe(change)
        await scene.absorb(change, scene.watch.take(), State(item.url), cause, again=True)
        if self._tab.has_timers:
            await scene.run_timers(State(item.url), cause, again=True, brief=True)
        scene.view = item.url
        return True

    async def _replay(self, item: PendingAction, start: int) -> bool:
        scene, state = self._scene, item.state
        upcoming = [*(step.key for step in state.steps[1:]), item.group.key]
        for position in range(start, len(state.steps)):
            step = state.steps[position]
            if (group := self._tab.controls.get(step.key)) is None:
                continue  # what it dismissed may stay dismissed
            before = State(state.url, state.steps[:position])
            effect = await self._operator.operate(
                PendingAction(group, before, scene.view, index=step.index), step
            )
            if effect is None:
                return False
            reached = State(state.url, state.steps[: position + 1])
            await scene.absorb(effect.change, effect.exchanges, reached, effect.cause, again=True)
            following = self._tab.controls.get(upcoming[position])
            if self._tab.has_timers:
                there = following is not None and not following.hidden
                await scene.run_timers(reached, effect.cause, again=True, brief=there)
        return True
