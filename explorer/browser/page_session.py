"""Drives the tab for one task: loads, routes, goes back, operates controls, and says what it observed."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Field
from addon.protocol.records import MERELY_EMPTY, Gap
from addon.scope import address_of
from dedup import url_shape
from dedup.urls import host_of, is_route
from explorer.browser.observations import ActionOutcome, PageObservation, PageSnapshot, Rejection, route_of
from explorer.browser.page_capture import keep_page
from explorer.browser.sign_on import SignOn, provider_page
from explorer.browser.tab import AgentFailed, AppShell, Change, Tab
from explorer.forms import Filler, Value
from explorer.http.event_router import TaskTraffic
from explorer.settings import Settings
from explorer.tasks.agent_reports import Chosen, ControlGroup, Gesture
from explorer.tasks.pending_action import PendingAction, Step
from explorer.tasks.submitting import (
    LAST_ATTEMPT,
    other_functions,
    refused,
    with_first_values,
    with_form,
    with_typed,
)
from explorer.tasks.task import Result, Task
from explorer.tasks.words import says

ActionEvent = Gesture | Literal["input", "change", "forced"]

# Filling a field may add or enable others.
_FILL_ROUNDS = 4
_SMALL_PAGE = 600
_MOVED = "it only leads to another page"
_OWN_FIELD: tuple[Gesture, ...] = ("type", "select")
_DROPPED_FILE = Field("file")
_EVENT_OF: dict[Gesture, ActionEvent] = {"type": "input", "select": "change", "enter": "key"}
_LIMITS = {
    "elements": "it has so many elements that only the plain controls among the later ones were tried",
    "navigations": "it began more navigations at once than were followed",
}


@dataclass
class _ActiveStep:
    """An action under way. Its step and cause grow with what is typed, and what the page asks."""

    action: PendingAction
    step: Step
    cause: Cause
    first_fields: list[Field]
    change: Change
    choices: int = 0


class PageSession:
    def __init__(
        self, tab: Tab, traffic: TaskTraffic, filler: Filler, sign_on: SignOn, shell: AppShell, routes: bool
    ) -> None:
        """With `routes`, a tab that already runs `shell` is asked to route to a URL, not to load it."""
        self._tab = tab
        self._traffic = traffic
        self._filler = filler
        self._sign_on = sign_on
        self._shell = shell
        self._routes = routes
        self._view = ""
        self._stale = True
        self._load_cause = Cause(kind="load")
        self._obstacle = ""  # why the last load may have shown nothing
        tab.assign(traffic, filler.marker)

    @property
    def stale(self) -> bool:
        """Whether the next action needs a fresh document."""
        return self._stale

    @property
    def effort(self) -> float:
        return self._tab.effort

    def snapshot(self) -> PageSnapshot:
        tab = self._tab
        return PageSnapshot(tab.url, self._view, dict(tab.controls), tab.text, tab.has_timers)

    def invalidate(self) -> None:
        """Keeps this task and the next from using the current document."""
        self._stale = True
        self._tab.keep_shell(None)

    def assume_view(self, url: str) -> None:
        """Takes what shows for the view at `url`, after the steps to that have been repeated."""
        self._view = url

    async def close(self) -> None:
        await self._tab.close()

    async def capture(self, settings: Settings, task: Task, result: Result) -> None:
        await keep_page(self._tab, settings, task, result)

    async def load(self, url: str, cause: Cause) -> PageObservation:
        tab, error = self._tab, ""
        self._traffic.take()
        self._load_cause, self._obstacle = cause, ""
        if (change := await self._route_to(url, cause)) is None:
            tab.keep_shell(None)
            change, error = await self._sign_on.load(url, cause)
            if not error:
                tab.keep_shell(self._shell)
        self._stale = bool(error)
        self._view = url if not tab.routed or route_of(url) == route_of(tab.url) else tab.url
        return self._observation(change, cause, url, error)

    def why_unrendered(self, loaded: PageObservation) -> str:
        """Empty unless the page that was just loaded has nothing to show."""
        vacancy = self._tab.vacancy
        if self._obstacle or not (vacancy and vacancy.mount):
            return self._obstacle if self._obstacle != _MOVED else ""
        if vacancy.text or vacancy.spins:
            return f'it stayed at "{vacancy.text}"' if vacancy.text else "it stayed at an animation"
        if self._tab.script_failed:
            return "it stayed empty, and a script failed"
        if not loaded.complete or any(each.worth_retrying or each.status >= 400 for each in loaded.exchanges):
            return "it stayed empty, and a request failed"
        return MERELY_EMPTY

    async def go_back(self, url: str) -> PageObservation | None:
        """None when the document's history has no such view."""
        cause = Cause(kind="action", page=url, steps=("go back",), event="back")
        await self._tab.announce(cause)
        if not await self._tab.return_to(url):
            return None
        await self._tab.observe(change := Change())
        return self._observation(change, cause, self._view)

    async def run_timers(self, cause: Cause, *, brief: bool) -> PageObservation:
        """`brief` leaves out the long timers, which may take a wanted control away."""
        await self._tab.announce(cause)
        await self._tab.observe(change := Change(), "debounces" if brief else "all")
        if self._tab.vacancy and cause.control is None and change.navigations:  # "Redirecting…"
            await self._tab.announce(self._load_cause)
            await self._sign_on.complete(change)
            if change.new_document:
                cause = self._load_cause
        return self._observation(change, cause, self._view)

    async def operate(self, action: PendingAction, known: Step | None = None) -> ActionOutcome | None:
        """Fills the control's form, performs the gesture, and answers the page's question.

        None when the control is gone. `known` is the step as it worked before, when this is a replay.
        """
        tab, group, before = self._tab, action.group, self.snapshot()
        chosen = await tab.choose(group.key, action.index)
        if chosen is None:
            return None
        fields = chosen.fields if action.first_fields is None else action.first_fields
        step = Step(group.key, action.index, group.gesture, known.words if known else chosen.words)
        active = _ActiveStep(action, step, with_form(_cause_of(action, step), fields), fields, Change())
        has_form = active.cause.form != "none" and group.gesture not in _OWN_FIELD
        first_text, rejection = "", None
        if has_form:
            first_text = await tab.read("text") if action.first_text is None else action.first_text
            chosen = await self._fill(active, chosen, known)
        if not active.change.new_document:
            await self._perform(active, chosen)
        seen = self._observation(active.change, active.cause, self._view)
        if has_form and not known and not _was_accepted(seen, before.url):
            rejection = await self._rejection(active, seen, first_text)
        step = replace(active.step, wrote=any(each.wrote for each in seen.exchanges))
        return ActionOutcome(step, seen, before.text, active.choices, rejection)

    async def _route_to(self, url: str, cause: Cause) -> Change | None:
        """A single-page application changes its view much sooner than it starts."""
        tab = self._tab
        if not (self._routes and tab.runs_shell(self._shell)) or route_of(url) == route_of(tab.url):
            return None
        # Routes in the fragment belong to one document. Another, built alike, may be another application.
        if any(is_route(each.partition("#")[2]) for each in (url, tab.url)) and address_of(url) != address_of(
            tab.url
        ):
            return None
        change = Change()
        with suppress(AgentFailed):
            if await tab.route_to(url, cause):
                await tab.observe(change)
        # An application that hangs shows only a spinner for each view, and asks for nothing.
        works = (
            self._traffic.untaken
            or change.links
            or not all(each.plain or each.site_nav or each.hidden for each in change.revealed.values())
        )
        return change if works and change.replaced_most and route_of(tab.url) == route_of(url) else None

    def _observation(self, change: Change, cause: Cause, before: str, error: str = "") -> PageObservation:
        tab, sent, acted = self._tab, self._traffic.take(), cause.kind != "load"
        # A callback without parameters is the page itself.
        passing = [
            each
            for each in sent
            if each.sign_on and (each.is_write or "?" in each.url or each.sign_on == "provider")
        ]
        exchanges = tuple(each for each in sent if each not in passing) if passing else tuple(sent)
        providers = {address_of(each.url) for each in passing if each.sign_on == "provider"}
        stranded = (
            provider_page(passing, tab.url)
            if address_of(tab.url) != address_of(before) or tab.vacancy
            else None
        )
        navigations = [url for url in change.navigations if not self._sign_on.leads_to_provider(url)]
        self._note_obstacle(change, stranded)
        if stranded or (acted and len(navigations) < len(change.navigations)):
            self.invalidate()  # the page has given up its token
        if stranded:
            change, navigations = Change(), []
        # Some applications route by their query string, and others only keep a table's order in it.
        moved = route_of(tab.url) != route_of(before) or (tab.url != before and change.replaced_most)
        if new_view := acted and (change.new_document or moved):
            self._view = tab.url
        # After a held request, the page believes in a change that was never made.
        if (acted and change.new_document) or any(each.outcome == "held" for each in exchanges):
            tab.keep_shell(None)
        return PageObservation(
            self.snapshot(),
            cause,
            exchanges,
            revealed=tuple(change.revealed.values()),
            links=tuple(link for link in change.links if address_of(link.url) not in providers),
            navigations=tuple(navigations if not acted or cause.control is None else change.navigations),
            alerts=tuple(change.alerts),
            new_document=change.new_document,
            routed=tab.routed and moved,
            new_view=new_view,
            complete=change.complete,
            stranded=stranded,
            gaps=_gaps_of(change, self._view),
            error=error,
        )

    def _note_obstacle(self, change: Change, stranded: Exchange | None) -> None:
        if stranded:
            self._obstacle = f"the identity provider at {address_of(stranded.url)} did not send the tab back"
        for url in change.navigations if self._tab.vacancy else ():
            # A page may be there to lead on: to another of the site's, or to the address that it was given.
            given = host_of(url) in self._tab.url.partition("?")[2] or not url.startswith("http")
            leads_on = (self._sign_on.scope.contains(url) or given) and not self._sign_on.leads_to_provider(
                url
            )
            self._obstacle = (
                _MOVED if leads_on else f"it showed nothing, and wanted to go to {address_of(url)}"
            )

    async def _fill(self, active: _ActiveStep, chosen: Chosen, known: Step | None) -> Chosen:
        tab, action, change = self._tab, active.action, active.change
        # The button's words must not vouch for what the page sends while we type.
        await tab.announce(replace(active.cause, event="input", control=None))
        for _ in range(_FILL_ROUNDS):
            fields = with_first_values(chosen.fields, active.first_fields)
            values = self._filler.fill(fields, action.complaints, action.attempt)
            if known and len(known.values) == len(values):
                values = list(known.values)
            elif action.group.submits:
                others = other_functions(chosen.fields, values, chosen.governed)
                active.choices = len(others)
                if 0 <= (choice := action.index - action.group.count) < len(others):
                    values = others[choice]
            active.step = replace(active.step, values=tuple(values))
            active.cause = with_typed(active.cause, chosen.fields, values, self._filler.marker)
            if not await tab.fill(values):
                break
            await tab.observe(change)
            if tab.has_timers and not change.new_document:
                await tab.observe(change, "all")
            now = await tab.review()
            if now is None or _layout(now) == _layout(chosen):
                return now or chosen
            chosen = now
        return chosen

    async def _perform(self, active: _ActiveStep, chosen: Chosen) -> None:
        action, gesture = active.action, active.step.gesture
        value: Value = None
        if gesture == "type":
            value = self._filler.fill([replace(each, invisible=False) for each in chosen.fields])[0]
        elif gesture == "drop":
            value = self._filler.fill([_DROPPED_FILE])[0]
        while True:
            await self._tab.announce(active.cause)
            try:
                await self._tab.perform(gesture, value, insist=action.attempt >= LAST_ATTEMPT)
            except AgentFailed:
                if not action.group.submits:  # a submitted form may take its document with it
                    raise
            await self._tab.observe(active.change)
            words, question = active.step.words, active.change.question
            if question is None or words.confirm is not None or active.change.new_document:
                return
            active.step = replace(active.step, words=replace(words, confirm=question))
            active.cause = replace(active.cause, control=active.step.words)

    async def _rejection(self, active: _ActiveStep, seen: PageObservation, before: str) -> Rejection | None:
        """`before` is the page's text before the form was filled."""
        group = active.action.group
        now = await self._tab.choose(group.key, active.action.index)
        text = await self._tab.read("text")
        lines = set(text.splitlines()) - set(before.splitlines())
        complaints = [line[:300] for line in [*seen.alerts, *sorted(lines)] if says("complains", line)]
        moved_on = any(not each.hidden for each in seen.revealed) and not seen.new_document
        if now is None or seen.page.controls.get(group.key, group).hidden:
            complained = bool(complaints) and seen.new_document and len(text) < _SMALL_PAGE
        else:
            stopped = now.invalid and group.submits and all(each.method == "GET" for each in seen.exchanges)
            blamed = any(says("complains", each.complaint) for each in now.fields) and group.submits
            complained = stopped or blamed or (bool(complaints) and (group.submits or not moved_on))
        if complained or refused(seen.exchanges):
            return Rejection(tuple(complaints[:10]), tuple(active.first_fields), before)
        return None


def _gaps_of(change: Change, view: str) -> tuple[Gap, ...]:
    given_up = (
        f"{url_shape(url)} did not answer, and was taken for a long poll" for url in change.unanswered
    )
    return (
        *(Gap("limit", view, _LIMITS[name]) for name in change.limits),
        *(Gap("control", view, detail) for detail in given_up),
    )


def _event_of(group: ControlGroup) -> ActionEvent:
    # Whatever would have shown a hidden control might have said "Delete", so its own words vouch for nothing.
    if group.hidden:
        return "forced"
    return "submit" if group.submits else _EVENT_OF.get(group.gesture, group.gesture)


def _cause_of(action: PendingAction, step: Step) -> Cause:
    return Cause(
        kind="action",
        page=action.state.url,
        steps=tuple(map(str, (*action.state.steps, step))),
        event=_event_of(action.group),
        control=step.words,
        earlier=tuple(earlier.words for earlier in action.state.steps),
    )


def _was_accepted(seen: PageObservation, url_before: str) -> bool:
    """Whether the page moved on or the guard held the form, so that no complaint need be looked for."""
    routed = seen.page.url != url_before and not seen.new_document and not refused(seen.exchanges)
    return routed or bool(seen.navigations) or any(each.outcome == "held" for each in seen.exchanges)


def _layout(chosen: Chosen) -> list[tuple[str, bool, list[str]]]:
    return [(each.name, each.invisible, [option.value for option in each.options]) for each in chosen.fields]
