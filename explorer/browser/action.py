"""Operates one control: fills its form, performs the gesture, and answers its question."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Field
from explorer.browser.tab import AgentFailed, Change, Tab
from explorer.forms import Filler, Value
from explorer.http.event_router import TaskTraffic
from explorer.tasks.agent_reports import Chosen, ControlGroup
from explorer.tasks.pending_action import PendingAction, Step
from explorer.tasks.submitting import (
    LAST_ATTEMPT,
    other_functions,
    refused,
    with_first_values,
    with_form,
    with_typed,
)
from explorer.tasks.words import says

# Filling a field may add or enable others.
_FILL_ROUNDS = 3
_SMALL_PAGE = 600
_OWN_FIELD = ("type", "select")
_DROPPED_FILE = Field("file")
_EVENT_OF = {"type": "input", "select": "change", "enter": "key"}


@dataclass
class Effect:
    step: Step
    cause: Cause
    change: Change
    url: str  # the address before the action
    exchanges: list[Exchange] = field(default_factory=list)
    rejected: bool = False
    choices: int = 0  # other ways to submit the same form


def _event_of(group: ControlGroup) -> str:
    # Whatever would have shown a hidden control might have said "Delete", so its own words vouch for nothing.
    if group.hidden:
        return "forced"
    return "submit" if group.submits else _EVENT_OF.get(group.gesture, group.gesture)


class Operator:
    def __init__(self, tab: Tab, watch: TaskTraffic, filler: Filler) -> None:
        self._tab = tab
        self._watch = watch
        self._filler = filler

    async def operate(self, item: PendingAction, known: Step | None = None) -> Effect | None:
        """None when the control is gone. `known` is the step as it worked before, when this is a replay."""
        tab, group = self._tab, item.group
        chosen = await tab.choose(group.key, item.index)
        if chosen is None:
            return None
        if item.first_fields is None:
            item.first_fields = chosen.fields
        step = Step(group.key, item.index, group.gesture, known.words if known else chosen.words)
        steps = (*item.state.steps, step)
        cause = Cause(
            kind="action",
            page=item.state.url,
            steps=tuple(map(str, steps)),
            event=_event_of(group),
            control=step.words,
            earlier=tuple(earlier.words for earlier in item.state.steps),
        )
        cause = with_form(cause, item.first_fields)
        effect = Effect(step, cause, Change(), tab.url)
        has_form = cause.form != "none" and group.gesture not in _OWN_FIELD
        if has_form:
            if item.first_text is None:
                item.first_text = await tab.read("text")
            chosen = await self._fill(item, chosen, effect, known)
        if not effect.change.new_document:
            await self._perform(item, chosen, effect)
        effect.exchanges = self._watch.take()
        if has_form and not known:
            effect.rejected = await self._was_rejected(item, effect)
        return effect

    def _values(self, item: PendingAction, chosen: Chosen) -> list[Value]:
        fields = with_first_values(chosen.fields, item.first_fields or [])
        return self._filler.fill(fields, item.complaints, item.attempt)

    async def _fill(self, item: PendingAction, chosen: Chosen, effect: Effect, known: Step | None) -> Chosen:
        # The button's words must not vouch for what the page sends while we type.
        await self._tab.announce(replace(effect.cause, event="input", control=None))
        for _ in range(_FILL_ROUNDS):
            values = self._values(item, chosen)
            if known and len(known.values) == len(values):
                values = list(known.values)
            elif item.group.submits:
                others = other_functions(chosen.fields, values, chosen.governed)
                effect.choices = len(others)
                if 0 <= (turn := item.index - item.group.count) < len(others):
                    values = others[turn]
            effect.step = replace(effect.step, values=tuple(values))
            effect.cause = with_typed(effect.cause, chosen.fields, values, self._filler.marker)
            if not await self._tab.fill(values):
                break
            await self._tab.observe(effect.change)
            if self._tab.has_timers and not effect.change.new_document:
                await self._tab.observe(effect.change, "all")
            now = await self._tab.review()
            if now is None or _layout(now) == _layout(chosen):
                return now or chosen
            chosen = now
        return chosen

    async def _perform(self, item: PendingAction, chosen: Chosen, effect: Effect) -> None:
        gesture = item.group.gesture
        value: Value = None
        if gesture == "type":
            value = self._filler.fill([replace(each, invisible=False) for each in chosen.fields])[0]
        elif gesture == "drop":
            value = self._filler.fill([_DROPPED_FILE])[0]
        while True:
            await self._tab.announce(effect.cause)
            try:
                await self._tab.perform(gesture, value, insist=item.attempt >= LAST_ATTEMPT)
            except AgentFailed:
                if not item.group.submits:  # a submitted form may take its document with it
                    raise
            await self._tab.observe(effect.change)
            words, question = effect.step.words, effect.change.question
            if question is None or words.confirm is not None or effect.change.new_document:
                return
            effect.step = replace(effect.step, words=replace(words, confirm=question))
            effect.cause = replace(effect.cause, control=effect.step.words)

    async def _was_rejected(self, item: PendingAction, effect: Effect) -> bool:
        change, exchanges = effect.change, effect.exchanges
        routed = self._tab.url != effect.url and not change.new_document and not refused(exchanges)
        if routed or change.navigations or any(exchange.outcome == "held" for exchange in exchanges):
            return False
        now = await self._tab.choose(item.group.key, item.index)
        text = await self._tab.read("text")
        lines = set(text.splitlines()) - set((item.first_text or "").splitlines())
        complaints = [line[:300] for line in [*change.alerts, *sorted(lines)] if says("complains", line)]
        moved_on = any(not group.hidden for group in change.revealed.values()) and not change.new_document
        if now is None or self._tab.controls.get(item.group.key, item.group).hidden:
            complained = bool(complaints) and change.new_document and len(text) < _SMALL_PAGE
        else:
            stopped = now.invalid and item.group.submits and not any(e.method != "GET" for e in exchanges)
            blamed = any(says("complains", each.complaint) for each in now.fields) and item.group.submits
            complained = stopped or blamed or (bool(complaints) and (item.group.submits or not moved_on))
        item.complaints = complaints[:10]
        return complained or refused(exchanges)


def _layout(chosen: Chosen) -> list[tuple[str, bool, int]]:
    return [(each.name, each.invisible, len(each.options)) for each in chosen.fields]
