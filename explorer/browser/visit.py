"""Explores one page in a tab: tries each control, and each control that this reveals."""

import logging
from collections.abc import Sequence
from time import monotonic

from addon.cause import Cause
from addon.events import Exchange
from addon.guard import sounds_harmful
from addon.hints.model import Hint
from dedup import Request, url_shape
from explorer.browser.action import Effect, Operator
from explorer.browser.agenda import Agenda, Item, shows
from explorer.browser.keep import keep_page
from explorer.browser.tab import AgentFailed, Change, Tab, TabBroken
from explorer.kit import Kit
from explorer.session import SessionRenewed
from explorer.submitting import LAST_ATTEMPT
from explorer.task import Gap, Read, Result, State, Step, Task
from explorer.traffic import Watch, is_write, worth_retrying
from explorer.tried import key_of

log = logging.getLogger(__name__)

# What is left after this goes back to the frontier, so that one rich page cannot keep others waiting.
_SLICE_SECONDS = 3.0
_MOST_STEPS = 12
_MOST_MEMBERS = 60
_MOST_REPEATS = 6


class Visit:
    def __init__(self, kit: Kit, tab: Tab, task: Task, watch: Watch) -> None:
        self.result = Result()
        self.broke_the_tab = False
        self._kit = kit
        self._tab = tab
        self._task = task
        self._watch = watch
        self._owner = int(task.key, 16)
        self._operator = Operator(tab, watch, kit.filler)
        self._agenda = Agenda()
        self._session = kit.session.generation
        self._texts: set[str] = set()
        self._must_reload = False

    async def run(self) -> Result:
        """Raises TabBroken or SessionRenewed only when nothing was done, so that the whole task is redone."""
        task = self._task
        if not await self._load(task.url, first=True):
            return self.result
        if not task.round:
            await keep_page(self._tab, self._kit.settings, task, self.result)
        if task.steps:
            await self._replay(State(task.url, task.steps), 0)
        if not self._kit.settings.no_actions:
            await self._explore()
        return self.result

    async def _explore(self) -> None:
        tried = self._kit.board.tried
        end = monotonic() + _SLICE_SECONDS
        while monotonic() < end and (item := self._agenda.next(self._tab.controls)):
            ticket = item.ticket
            if not await tried.claim(ticket, self._owner):
                self._agenda.remove(item)
                continue
            try:
                await self._try(item)
            except SessionRenewed:
                await tried.release(ticket)
                break
            except (AgentFailed, TabBroken) as error:
                log.debug("failed: %s: %s", item.group, error)
                self.broke_the_tab = isinstance(error, TabBroken)
                if self.broke_the_tab and not await self._kit.browser.answers():
                    raise
                self._give_up(item, str(error).splitlines()[0])
                if self.broke_the_tab:
                    break
            if item.attempt:  # a rejected form is tried again by whoever comes to it next
                await tried.release(ticket)
                end = max(end, monotonic() + 0.1)
        await self._leave_the_rest()

    async def _leave_the_rest(self) -> None:
        lateness: dict[State, int] = {}
        for item in await self._still_open(list(self._agenda)):
            late = self._agenda.lateness(item)
            lateness[item.state] = min(late, lateness.get(item.state, late))
        self.result.unfinished = list(lateness.items())

    async def _still_open(self, items: Sequence[Item]) -> list[Item]:
        flags = await self._kit.board.tried.open([item.ticket for item in items], self._owner)
        return [item for item, is_open in zip(items, flags, strict=True) if is_open]

    async def _try(self, item: Item) -> None:
        effect = await self._operator.operate(item) if await self._reach(item) else None
        if effect is None:
            self._agenda.remove(item)
            await self._kit.board.tried.score(item.counters)
            return
        state = self._state_after(item.state, effect)
        fruitful, revealed = await self._absorb(effect.change, effect.exchanges, state, effect.cause)
        if self._tab.has_timers and not effect.change.question:
            timed, timed_revealed = await self._run_timers(state, effect.cause)
            fruitful, revealed = fruitful or timed, revealed or timed_revealed
        log.debug("%s: %s: fruitful=%s rejected=%s", item.url, effect.cause.steps, fruitful, effect.rejected)
        self.result.fruitful |= fruitful
        self._must_reload |= not effect.change.complete or item.group.gesture == "leave"
        if effect.rejected and item.attempt < LAST_ATTEMPT and item.index < item.group.count:
            item.attempt += 1
            self._must_reload |= effect.change.new_document and not item.complaints
            self._agenda.add([item])
            return
        if effect.rejected:
            reason = item.complaints[0] if item.complaints else "no reason was shown"
            self.result.gaps.append(Gap("form", item.url, f"{effect.step} was never accepted: {reason}"))
        # A control that only changes the page's text may be counting clicks.
        counts = (
            not effect.exchanges
            and self._tab.text not in self._texts
            and not (revealed or effect.change.revealed)
        )
        self._texts.add(self._tab.text)
        await self._score(item, fruitful or (counts and item.index < _MOST_REPEATS))
        self._advance(item, effect, again=(fruitful and revealed) or counts)

    async def _score(self, item: Item, fruitful: bool) -> None:
        barren, rewarded = ((), item.counters) if fruitful else (item.counters, ())
        await self._kit.board.tried.score((*barren, key_of(item.url)), rewarded)

    def _advance(self, item: Item, effect: Effect, again: bool) -> None:
        """Moves on to the group's next member, or presses the same one again, as with "More"."""
        item.index += 1
        item.attempt, item.complaints, item.first_fields, item.first_text = 0, [], None, None
        if not effect.rejected:
            item.count = max(item.count, item.group.count + effect.choices)
        repeatable = item.group.gesture in ("click", "scroll", "key") and not item.group.submits
        if again and repeatable and item.index <= _MOST_REPEATS and shows(self._tab.controls, item.group):
            if item.index >= item.count:
                item.state = self._state_after(item.state, effect)
        elif item.index >= min(item.count, _MOST_MEMBERS):
            self._agenda.remove(item)

    def _give_up(self, item: Item, reason: str) -> None:
        step = Step(item.group.key, item.index, item.group.gesture, item.group.words)
        self.result.gaps.append(Gap("control", item.url, f"{step}: {reason[:200]}"))
        self._agenda.remove(item)
        item.attempt = 0
        self._must_reload = True

    def _state_after(self, state: State, effect: Effect) -> State:
        documents = [exchange for exchange in effect.exchanges if exchange.navigation]
        # A page that a redirect led to can be loaded again without repeating the write.
        if effect.change.new_document and documents and not any(map(is_write, documents[-1:])):
            return State(self._tab.url)
        return State(state.url, (*state.steps, effect.step))

    async def _absorb(
        self, change: Change, exchanges: list[Exchange], state: State, cause: Cause
    ) -> tuple[bool, bool]:
        """Passes on what was found. Returns whether any of it is new, and whether the page offers more."""
        kit, url = self._kit, self._tab.url
        await kit.session.check(exchanges, self._session, url)
        self.result.wrote |= cause.kind == "action" and any(
            exchange.novel and exchange.outcome == "delivered" and is_write(exchange)
            for exchange in exchanges
        )
        navigations = [Hint(address, "navigation") for address in change.navigations]
        kit.board.discover(self._task, navigations, cause if cause.kind == "action" else Cause(page=url))
        for address in change.navigations:
            if not kit.scope.contains(address) and address.startswith("http"):
                with kit.traffic.watch() as watch:  # the addon stops it, and records the lead
                    await kit.client.send(Request("GET", address), Cause(kind="link", page=url), watch)
        links = change.links
        if self._tab.routed:
            harmful = next(filter(sounds_harmful, [step.words for step in state.steps]), None)
            links = [*links, Hint(url, "route", control=harmful)]
        kit.board.discover(self._task, links, Cause(page=url))
        inside = kit.scope.contains(url)
        items = self._agenda.unknown(change.revealed.values(), state, url) if inside else []
        if len(state.steps) <= _MOST_STEPS:
            self._agenda.add(await self._still_open(items))
        elif items:
            self.result.gaps.append(Gap("limit", url, f"controls lie more than {_MOST_STEPS} steps deep"))
        new_controls = kit.novelty.any_new(item.group.key for item in items if not item.group.hidden)
        new_links = kit.novelty.any_new(url_shape(hint.url) for hint in (*links, *navigations))
        requested = any(exchange.novel for exchange in exchanges)
        return new_controls or new_links or requested, new_controls or bool(change.links)

    async def _run_timers(self, state: State, cause: Cause) -> tuple[bool, bool]:
        if cause.kind == "load":
            cause = Cause(kind="action", id=cause.id, page=state.url, steps=("wait",), event="timer")
        await self._tab.announce(cause)
        change = Change()
        await self._tab.observe(change, long=True)
        return await self._absorb(change, self._watch.take(), state, cause)

    async def _load(self, url: str, *, first: bool = False, wanted: str = "") -> bool:
        task, tab = self._task, self._tab
        origin = task.cause if url == task.url else Cause()
        fresh_enough = first and not task.round and not task.attempts
        cause = Cause(
            kind="load", id=self._watch.id, page=origin.page, control=origin.control, handover=fresh_enough
        )
        self._watch.take()
        self._must_reload = False
        error = await tab.load(url, cause)
        change = Change()
        if not error:
            await tab.observe(change)
        exchanges = self._watch.take()
        await self._kit.session.check(exchanges, self._session, tab.url)
        if first:
            self._note_response(exchanges, error)
        if error or self.result.retry:
            self._must_reload = True
            return False
        await self._absorb(change, exchanges, State(url), cause)
        if tab.has_timers and wanted not in tab.controls:
            await self._run_timers(State(url), cause)
        self._texts.add(tab.text)
        return True

    def _note_response(self, exchanges: list[Exchange], error: str) -> None:
        result = self.result
        document = next((each for each in exchanges if each.navigation and not each.location), None)
        if document is None:
            result.error, result.retry = error, bool(error) and "ERR_TOO_MANY_REDIRECTS" not in error
            return
        result.status, result.structure = document.status, document.structure
        if worth_retrying(document):
            result.retry, result.error = True, document.reason or f"status {document.status}"
        result.reads = [
            Read(each.url, each.structure)
            for each in exchanges
            if each.method == "GET" and each.outcome == "delivered" and each.structure is not None
        ]

    async def _reach(self, item: Item) -> bool:
        """Brings the control back, by the cheapest way that works."""
        tab, state = self._tab, item.state

        def there() -> bool:
            same_view = item.group.chrome or item.attempt or url_shape(tab.url) == url_shape(item.url)
            return shows(tab.controls, item.group) and bool(same_view) and self._agenda.is_as_found(item)

        if not self._must_reload:
            if there() or (await self._go_back(item) and there()):
                return True
            shown = [at for at, step in enumerate(state.steps) if self._is_ready(step)]
            if shown and await self._replay(state, shown[-1], item.group.key) and there():
                return True
        first = state.steps[0].key if state.steps else item.group.key
        if await self._load(state.url, wanted=first):
            await self._replay(state, 0, item.group.key)
        # Each of the others would pay for a reload, and learn the same.
        for other in self._agenda:
            if other.state == state and not shows(tab.controls, other.group):
                self._agenda.remove(other)
        return not self._must_reload and shows(tab.controls, item.group)

    async def _go_back(self, item: Item) -> bool:
        if self._tab.url == item.url:
            return False
        cause = Cause(kind="action", id=self._watch.id, page=item.url, steps=("go back",), event="back")
        await self._tab.announce(cause)
        if not await self._tab.return_to(item.url):
            return False
        change = Change()
        await self._tab.observe(change)
        await self._absorb(change, self._watch.take(), item.state, cause)
        return True

    def _is_ready(self, step: Step) -> bool:
        group = self._tab.controls.get(step.key)
        return group is not None and not group.hidden

    async def _replay(self, state: State, start: int, wanted: str = "") -> bool:
        upcoming = [*(step.key for step in state.steps[1:]), wanted]
        for position in range(start, len(state.steps)):
            step = state.steps[position]
            if (group := self._tab.controls.get(step.key)) is None:
                continue  # what it dismissed may stay dismissed
            before = State(state.url, state.steps[:position])
            effect = await self._operator.operate(Item(group, before, self._tab.url, step.index), step)
            if effect is None:
                return False
            reached = State(state.url, state.steps[: position + 1])
            await self._absorb(effect.change, effect.exchanges, reached, effect.cause)
            following = self._tab.controls.get(upcoming[position])
            if self._tab.has_timers and (following is None or following.hidden):
                await self._run_timers(reached, effect.cause)
        return True
