"""One reused tab: loads pages, talks to the agent in them, and never waits without a deadline."""

import asyncio
import itertools
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Literal, NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import replace
from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from addon.guard import signs_out
from addon.protocol.cause import Cause
from addon.protocol.messages import Announce
from addon.protocol.page_model import Hint
from addon.protocol.tag import TAG_HEADER, Tag
from explorer.browser.agent import NAME, agent_script
from explorer.browser.chromium import Chromium
from explorer.browser.input import finish_gesture
from explorer.browser.network import Network
from explorer.browser.patience import Patience
from explorer.forms import Value
from explorer.http.event_router import TaskTraffic
from explorer.http.proxy import Proxy
from explorer.tasks.agent_reports import Chosen, ControlGroup, Filled, Gesture, Input, Vacancy, View
from explorer.tasks.pending_action import changes_language
from explorer.tasks.words import says

T = TypeVar("T")
Timers = Literal["short", "debounces", "all"]

_INPUT_SECONDS = 5
_CALL_SECONDS = 12  # the agent gives up settling well before this
_LOAD_SECONDS = 30
_OBSERVE_SECONDS = 12
_LONGEST_OBSERVE_SECONDS = 120  # while answers are slow to come
_MOST_LOOKS = 24
_MOST_HEAP = 16 << 20
_CONTEXT_LOST = ("context", "navigated", "collected")
# The effort of a tab's work, in clicks.
_DOCUMENT_EFFORT, _LOOK_EFFORT, _REQUEST_EFFORT = 4, 0.7, 0.3
_ids = itertools.count(1)


class TabBroken(Exception):
    """The tab hangs or has crashed, and must be replaced."""


class AgentFailed(Exception):
    """A call into the page threw, or its document went away."""


class AppShell(NamedTuple):
    """The document that a single-page application serves for all its routes, under one login."""

    structure: int | None
    generation: int  # of the login session


@dataclass
class Change:
    """What an action or a load has done to the page."""

    revealed: dict[str, ControlGroup] = field(default_factory=dict)
    links: list[Hint] = field(default_factory=list)
    navigations: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    question: str | None = None
    new_document: bool = False
    replaced_most: bool = False  # of the controls outside navigation bars
    complete: bool = True
    limits: set[str] = field(default_factory=set)  # the agent's caps that were hit
    unanswered: list[str] = field(default_factory=list)  # URLs that we stopped waiting for


class Tab:
    def __init__(self, page: Page, cdp: CDPSession, proxy: Proxy, patience: Patience) -> None:
        self.page = page
        self.url = ""
        self.routed = False
        self.text = ""  # a digest
        self.controls: dict[str, ControlGroup] = {}
        self.has_timers = False
        self.vacancy: Vacancy | None = None  # while the page shows nothing, or only that it is loading
        self.script_failed = False
        self.loads = 0
        self._effort = 0.0
        self._shell: AppShell | None = None
        self._cdp = cdp
        self._proxy = proxy
        self._id = next(_ids)
        self._patience = patience
        self._traffic_id, self._answer = 0, ""
        self._network = Network(page, patience)
        self._document = ""
        self._frame = ""
        self._header = ""
        self._action: dict[str, object] = {}
        self._arrived = asyncio.Event()
        self._gone = False
        cdp.on("Page.frameNavigated", self._on_frame)
        cdp.on("Page.frameStoppedLoading", self._on_frame)
        page.on("crash", self._on_crash)

    @classmethod
    async def open(
        cls, chromium: Chromium, proxy: Proxy, patience: Patience, *, passive: bool = False
    ) -> Self:
        async with _deadline(_CALL_SECONDS, "opening a tab"):
            page = await chromium.new_page()
            cdp = await chromium.context.new_cdp_session(page)
            await asyncio.gather(
                cdp.send("Page.enable"),
                cdp.send("Page.addScriptToEvaluateOnNewDocument", {"source": agent_script(passive=passive)}),
            )
        if not passive:
            page.on("popup", _close)
        return cls(page, cdp, proxy, patience)

    @property
    def effort(self) -> float:
        """Of all its work so far."""
        return self._effort + _REQUEST_EFFORT * self._network.requests

    async def close(self) -> None:
        await _close(self.page)
        self._proxy.tell(Announce(self._id, closed=True))

    def assign(self, traffic: TaskTraffic, answer: str = "") -> None:
        """Its requests are reported to `traffic` from now on. `answer` is what prompt() returns."""
        self._traffic_id, self._answer = traffic.id, answer

    def keep_shell(self, shell: AppShell | None) -> None:
        """Notes that the document is fit to show other views of `shell`, or with None that it is not."""
        self._shell = shell

    def runs_shell(self, shell: AppShell) -> bool:
        return self._shell == shell

    def rest(self) -> None:
        """Its task has ended, so a request with no cause is no longer taken for its own."""
        self._header = ""
        self._proxy.tell(Announce(self._id))

    async def announce(self, cause: Cause) -> None:
        """What the tab sends from now on carries this cause. Workers drop it, so the addon is told too."""
        tag = Tag(cause, self._traffic_id)
        header = tag.encode()
        self._network.loading = cause.control is None or cause.kind != "action"
        controls = filter(None, (cause.control, *cause.earlier)) if cause.kind == "action" else ()
        self._action = {
            "cause": header,
            "agree": cause.control is not None and cause.control.confirm is not None,
            "freeze": any(signs_out(words) or changes_language(words) for words in controls),
            "answer": self._answer,
        }
        if header != self._header:
            async with _deadline(_CALL_SECONDS, "naming an action"):
                await asyncio.gather(
                    self._proxy.ask(Announce(self._id, tag)),
                    self.page.set_extra_http_headers({TAG_HEADER: header}),
                )
            self._header = header

    async def load(self, url: str, cause: Cause) -> str:
        """Starts a fresh document. Returns the browser's error when none came."""
        heap = 0.0
        if self._document:
            with suppress(AgentFailed):
                heap = await self._call("retire", float)
        await self.announce(replace(cause, fragment=url.partition("#")[2]))
        self._network.forget()
        self.loads += 1
        async with _deadline(_LOAD_SECONDS, "loading the page"):
            if "#" in url:  # or it might only change the fragment
                await self._cdp.send("Page.navigate", {"url": "about:blank"})
            referrer = cause.page if cause.page.startswith("http") else ""
            answer = await self._cdp.send("Page.navigate", {"url": url, "referrer": referrer})
            if heap > _MOST_HEAP:  # V8 would keep many dead pages before it cleared up
                await self._cdp.send("HeapProfiler.collectGarbage")
        self._frame = answer["frameId"]
        return str(answer.get("errorText", ""))

    async def observe(self, change: Change, timers: Timers = "short") -> None:
        """Waits until the page rests, running these of its timers early, and adds to `change`."""
        started = monotonic()
        self._effort += _LOOK_EFFORT
        for _ in range(_MOST_LOOKS):
            options = {
                "timers": timers,
                "endless": list(self._patience.endless),
                "patience": self._network.seconds * 1000,
                "slowness": self._patience.slowest * 1000,
                "action": self._action,
            }
            try:
                view: View = await self._call("observe", View, options)
            except AgentFailed as error:
                if any(word in str(error) for word in _CONTEXT_LOST):
                    continue
                raise
            self._merge(view, change)
            if view.leaving:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._arrived.wait(), _LOAD_SECONDS)
                self._arrived.clear()
            elif monotonic() - started > self._observe_seconds(view):
                change.complete &= not view.waiting
                break
            elif not (await self._network.wait() or view.waiting):
                break
            change.unanswered += self._network.take_unanswered()
            if change.new_document:  # its long timers are an action of their own
                timers = "short"
        else:
            change.complete = False

    async def follow(self, url: str, change: Change) -> bool:
        """Makes a navigation that the agent has cancelled. Returns whether a new document came."""
        document = self._document
        self._arrived.clear()
        self.loads += 1
        with suppress(AgentFailed):  # the document may be gone before it has answered
            await self._call("follow", None, url)
        await self.observe(change)
        if arrived := self._document != document:
            change.navigations.remove(url)
        return arrived

    async def choose(self, key: str, index: int) -> Chosen | None:
        return await self._call("choose", Chosen | None, key, index)

    async def review(self) -> Chosen | None:
        return await self._call("review", Chosen | None)

    async def fill(self, values: Sequence[Value]) -> bool:
        self._arrived.clear()
        start = 0
        while True:
            filled: Filled = await self._call("fill", Filled, self._action, values, start)
            if filled.editor is None or not start <= filled.editor < len(values):
                return filled.changed or start > 0
            async with _deadline(_INPUT_SECONDS, "typing into an editor"):
                await self.page.keyboard.insert_text(str(values[filled.editor]))
            start = filled.editor + 1

    async def perform(self, gesture: Gesture, value: Value, *, insist: bool) -> None:
        self._arrived.clear()
        wanted: Input = await self._call("start", Input, self._action, value, insist, seconds=_INPUT_SECONDS)
        async with _deadline(_INPUT_SECONDS, "a control's handler"):
            await finish_gesture(self.page, self._cdp, gesture, wanted)

    async def return_to(self, url: str) -> bool:
        return await self._call("returnTo", bool, self._action, url)

    async def route_to(self, url: str, cause: Cause) -> bool:
        await self.announce(cause)
        self.loads += 1
        return await self._call("routeTo", bool, self._action, url)

    async def read(self, what: Literal["dom", "text"]) -> str:
        return await self._call("read", str, what)

    async def evaluate(self, expression: str, seconds: float, **options: object) -> dict[str, Any]:
        """CDP's answer to an expression in the page's own world."""
        request = {"expression": expression, "returnByValue": True, "awaitPromise": True, **options}
        async with _deadline(seconds, "the page's script"):
            try:
                return await self._cdp.send("Runtime.evaluate", request)
            except PlaywrightError as error:
                if self._gone or "Protocol error" not in error.message or self.page.is_closed():
                    raise
                raise AgentFailed(error.message) from None

    async def interrupt(self) -> None:
        """Ends the script that is running."""
        async with _deadline(_INPUT_SECONDS, "stopping a script"):
            # With none running the order would hit our next call, so it is given one to hit.
            orders = self._cdp.send("Runtime.terminateExecution"), self.evaluate("0", _INPUT_SECONDS)
            await asyncio.gather(*orders, return_exceptions=True)

    async def _call(
        self, name: str, returns: type[T] | Any, *arguments: object, seconds: float = _CALL_SECONDS
    ) -> T:
        encoded = msgspec.json.encode(arguments).decode()[1:-1]
        answer = await self.evaluate(f"{NAME}.{name}({encoded})", seconds)
        if problem := answer.get("exceptionDetails"):
            raise AgentFailed(problem.get("exception", {}).get("description", problem["text"]))
        try:
            value: T = msgspec.convert(answer["result"].get("value"), returns)
        except ValueError as error:
            raise AgentFailed(str(error)) from None
        return value

    def _observe_seconds(self, view: View) -> float:
        if view.waiting:
            return _LONGEST_OBSERVE_SECONDS
        return _OBSERVE_SECONDS + 4 * self._patience.slowest

    def _merge(self, view: View, change: Change) -> None:
        if view.document != self._document:
            self._document, self.controls = view.document, {}
            change.new_document, change.revealed = True, {}
            self._effort += _DOCUMENT_EFFORT
        self.url, self.has_timers, self.text = view.url, view.timers, view.text or self.text
        self.routed, self.script_failed = view.routed, view.failed
        if view.changed:
            vacant = view.vacancy and (not view.vacancy.text or says("loading", view.vacancy.text))
            self.vacancy = view.vacancy if vacant else None
        self._patience.add_endless(view.endless)
        change.limits.update(view.limits)
        gone = [group for key in view.gone if (group := self.controls.pop(key, None)) and _is_content(group)]
        if gone and len(gone) > sum(map(_is_content, self.controls.values())):
            change.replaced_most = True
        for key in view.gone:  # a placeholder would cost a reload, only to be missed
            change.revealed.pop(key, None)
        for group in view.controls:
            self.controls[group.key] = change.revealed[group.key] = group
        change.links += view.links
        change.navigations += view.navigations
        change.alerts += view.alerts
        change.complete &= view.complete
        if view.question is not None:
            change.question = view.question

    def _on_frame(self, event: dict[str, Any]) -> None:
        if event.get("frameId", event.get("frame", {}).get("id")) == self._frame:
            self._arrived.set()

    async def _on_crash(self, _: Page) -> None:
        # Calls to a crashed page stay unanswered until it is closed.
        self._gone = True
        await self.close()


def _is_content(group: ControlGroup) -> bool:
    return not (group.site_nav or group.hidden)


async def _close(page: Page) -> None:
    with suppress(PlaywrightError, TimeoutError):
        await asyncio.wait_for(page.close(), _INPUT_SECONDS)


@asynccontextmanager
async def _deadline(seconds: float, doing: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise TabBroken(f"{doing} did not end within {seconds:g} s") from None
    except PlaywrightError as error:
        raise TabBroken(error.message.splitlines()[0]) from None
