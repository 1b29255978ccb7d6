"""Follows what a tab shows during one visit, and passes on what turns up."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from addon.guard import sounds_harmful
from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Hint
from dedup import Request, url_shape
from explorer.browser.action_queue import ActionQueue
from explorer.browser.tab import AgentFailed, Change, Tab
from explorer.http.event_router import TaskTraffic
from explorer.tasks.pending_action import PendingAction, State, changes_language
from explorer.tasks.task import Gap, Read, Result, Task

if TYPE_CHECKING:
    from explorer.browser.explore import PageExplorer

_MOST_STEPS = 12


class Yield(NamedTuple):
    new_requests: bool = False
    new_ways: bool = False  # controls or kinds of link that this worker had not seen
    grew: bool = False  # the page shows more than before

    def __or__(self, other: "Yield") -> "Yield":
        return Yield(*(mine or theirs for mine, theirs in zip(self, other, strict=True)))


def _route(url: str) -> str:
    address, _, fragment = url.partition("#")
    return address.partition("?")[0] + (fragment.partition("?")[0] if fragment.startswith(("/", "!")) else "")


def _parts(url: str) -> list[str]:
    """The route of a URL, and each of its parameters on that route."""
    route, _, query = url_shape(url).partition("?")
    return [f"{route}?{parameter}" for parameter in query.split("&")]


def _data_routes(exchanges: list[Exchange]) -> list[str]:
    return [
        url_shape(each.url).partition("?")[0]
        for each in exchanges
        if each.method == "GET" and each.content_type.endswith("json")
    ]


def _traits(exchange: Exchange, cause: Cause) -> list[str]:
    """A known request under another mix of known parameters is nothing to come back for."""
    parts = [f"{exchange.method} {part}" for part in _parts(exchange.url)]
    if not exchange.is_write:
        return parts
    route = parts[0].partition("?")[0]
    # What a write does is in its body, for which its control stands; an RPC has one URL for all.
    return [
        f"{route} {cause.steps[-1:]} {cause.page.partition('?')[0]}",
        *(parts if cause.event != "submit" else ()),
    ]


class PageSession:
    def __init__(self, kit: "PageExplorer", tab: Tab, task: Task, watch: TaskTraffic) -> None:
        self.tab = tab
        self.watch = watch
        self.result = Result()
        self.agenda = ActionQueue()
        self.elsewhere: list[
            PendingAction
        ] = []  # in other views of a single-page application, for other tasks
        self.view = ""  # the URL at which the current view began
        self.stale = True  # the next action needs a fresh document
        self.owner = int(task.key, 16)
        self._own_views = {task.url}
        self._view_began: State | None = None
        self._subjects: dict[str, str] = {}  # by view
        self._kit = kit
        self._task = task
        self._session = kit.session.generation
        self._shell = (task.structure, self._session)

    async def still_open(self, items: list[PendingAction]) -> list[PendingAction]:
        flags = await self._kit.scheduler.budget.open([item.trial for item in items], self.owner)
        return [item for item, is_open in zip(items, flags, strict=True) if is_open]

    async def load(self, url: str, *, first: bool = False, wanted: str = "") -> bool:
        """`wanted` is the key of a control that long timers must not take away."""
        task, tab = self._task, self.tab
        origin = task.cause if url == task.url else Cause()
        cause = Cause(kind="load", page=origin.page, control=origin.control)
        self.watch.take()
        error = ""
        if (change := await self._route_to(url, cause)) is None:
            change = Change()
            tab.shell = None
            if not (error := await tab.load(url, cause)):
                await tab.observe(change)
                tab.shell = self._shell
        exchanges = self.watch.take()
        await self._kit.session.check(exchanges, self._session, tab.url)
        if first:
            self._note_response(exchanges, error)
        self.stale = False
        if error or self.result.retry:
            self.spoil()
            return False
        self.view = url if not tab.routed or _route(url) == _route(tab.url) else tab.url
        if first:
            self._own_views.add(self.view)
        await self.absorb(change, exchanges, State(url), cause, again=not first)
        if tab.has_timers:
            waiting = Cause(kind="action", page=url, steps=("wait",), event="timer")
            await self.run_timers(State(url), waiting, again=not first, brief=wanted in tab.controls)
        return True

    def spoil(self) -> None:
        """The document can no longer be trusted, by this visit or the next."""
        self.stale, self.tab.shell = True, None

    async def _route_to(self, url: str, cause: Cause) -> Change | None:
        """A single-page application changes its view much sooner than it starts."""
        tab, settings = self.tab, self._kit.settings
        fits = (
            self._task.structure is not None and tab.shell == self._shell and _route(url) != _route(tab.url)
        )
        if not fits or settings.renders_every_page or settings.reads_text or self._task.script:
            return None
        change = Change()
        with suppress(AgentFailed):
            if await tab.route_to(url, cause):
                await tab.observe(change)
        return change if change.replaced_most and _route(tab.url) == _route(url) else None

    async def run_timers(
        self, state: State, cause: Cause, *, again: bool = False, brief: bool = False
    ) -> Yield:
        await self.tab.announce(cause)
        change = Change()
        await self.tab.observe(change, "debounces" if brief else "all")
        return await self.absorb(change, self.watch.take(), state, cause, again=again)

    async def absorb(
        self, change: Change, exchanges: list[Exchange], state: State, cause: Cause, *, again: bool = False
    ) -> Yield:
        """`again`: this state has been seen before, so most of its controls are some task's already."""
        kit = self._kit
        await kit.session.check(exchanges, self._session, self.tab.url)
        novel = [exchange for exchange in exchanges if exchange.novel]
        calls = (each for each in exchanges if each.is_write or not each.navigation)
        self.result.calls.update((each.method, url_shape(each.url)) for each in calls)
        if (change.new_document and cause.kind != "load") or any(
            each.outcome == "held" for each in exchanges
        ):
            self.tab.shell = None  # the page believes in a change that was never made
        if cause.kind == "action":
            self.result.wrote |= any(each.outcome == "delivered" and each.is_write for each in novel)
        links = await self._pass_on_links(change, state, cause)
        new_links = kit.novelty.any_new(part for hint in links for part in _parts(hint.url))
        # A button that routes stands for a link, and one record's view may hold what another's lacks.
        routes = [_route(hint.url) for hint in links if hint.source == "route"]
        new_links |= any(map(kit.novelty.is_sample, routes))
        new_controls = await self._take_controls(change, exchanges, state, cause, again)
        asked = [kit.novelty.any_new(_traits(each, cause)) for each in novel]
        self.result.new_requests |= any(asked)
        return Yield(any(asked), new_links or new_controls, new_controls or bool(change.links))

    async def _pass_on_links(self, change: Change, state: State, cause: Cause) -> list[Hint]:
        kit, url = self._kit, self.tab.url
        navigations = [Hint(address, "navigation") for address in change.navigations]
        kit.scheduler.discover(self._task, navigations, cause if cause.kind == "action" else Cause(page=url))
        for address in change.navigations:
            if not kit.session.scope.contains(address) and address.startswith("http"):
                # The addon stops it, and records the lead.
                await kit.client.send(Request("GET", address), Cause(kind="link", page=url))
        links = change.links
        if self.tab.routed and self._is_another_view(
            change, state.url if cause.kind == "load" else self.view
        ):
            harmful = next(filter(sounds_harmful, [step.words for step in state.steps]), None)
            links = [*links, Hint(url, "route", control=harmful)]
        kit.scheduler.discover(self._task, links, Cause(page=url))
        return links + navigations

    def _is_another_view(self, change: Change, before: str) -> bool:
        """Some applications route by their query string, and others only keep a table's order in it."""
        url = self.tab.url
        return _route(url) != _route(before) or (url != before and change.replaced_most)

    async def _take_controls(
        self, change: Change, exchanges: list[Exchange], state: State, cause: Cause, again: bool
    ) -> bool:
        """Returns whether any is new to this worker."""
        url, novelty = self.tab.url, self._kit.novelty
        moved = cause.kind != "load" and (change.new_document or self._is_another_view(change, self.view))
        if moved:
            self.view, self._view_began = url, state
            # Where a form led is explored at once: it may not be there for a second visit.
            if change.new_document or cause.form != "none" or not state.steps:
                self._own_views.add(url)
        if not self._subjects.get(self.view):
            self._subjects[self.view] = novelty.youngest(_data_routes(exchanges))
        last = state.steps[-1] if state.steps else None
        if last and changes_language(last.words):  # the same controls, under other names
            self.spoil()
            return False
        if not self._kit.session.scope.contains(url):
            return False
        opener = last.key if last and state != self._view_began else ""
        subject = self._subjects[self.view]
        items = self.agenda.unseen(
            PendingAction(group, state, self.view, opener, subject) for group in change.revealed.values()
        )
        unseen = [item for item in items if novelty.any_new([f"{item.group.key} {item.group.hidden}"])]
        if len(state.steps) > _MOST_STEPS:
            if unseen:
                self.result.gaps.append(Gap("limit", url, f"controls lie more than {_MOST_STEPS} steps deep"))
            return False
        wanted = await self.still_open(unseen if again else items)
        if self.view in self._own_views:
            self.agenda.add(wanted)
        else:
            self.elsewhere += wanted
        return any(not (item.group.hidden or item.group.low_signal) for item in unseen)

    def _note_response(self, exchanges: list[Exchange], error: str) -> None:
        result = self.result
        document = next((each for each in exchanges if each.navigation and not each.location), None)
        if document is None:
            result.error, result.retry = error, bool(error) and "ERR_TOO_MANY_REDIRECTS" not in error
        else:
            result.status, result.structure = document.status, document.structure
        if document and document.worth_retrying:
            result.retry, result.error = True, document.reason or f"status {document.status}"
        result.reads = [
            Read(each.url, each.structure)
            for each in exchanges
            if each.method == "GET" and each.outcome == "delivered" and each.structure is not None
        ]
