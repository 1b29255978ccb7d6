"""Explores one page in a tab: tries each control, and each control that this reveals."""

import copy
import logging
from collections import defaultdict
from time import monotonic

from msgspec.structs import replace

from explorer.browser.action import Effect, Operator
from explorer.browser.action_queue import shows
from explorer.browser.navigator import Navigator
from explorer.browser.novelty import Novelty
from explorer.browser.page_capture import keep_page
from explorer.browser.page_session import PageSession, Yield
from explorer.browser.pool import BrowserPool
from explorer.browser.tab import AgentFailed, Tab, TabBroken
from explorer.forms import Filler
from explorer.http.client import Client
from explorer.http.event_router import TaskTraffic
from explorer.settings import Settings
from explorer.tasks.pending_action import PendingAction, State, Step, Precedence, is_doubtful, precedence_of
from explorer.tasks.submitting import LAST_ATTEMPT
from explorer.tasks.task import Gap, Result, Scheduler, SessionRenewed, SessionState, Task, Unfinished
from explorer.tasks.words import says

log = logging.getLogger(__name__)

# What is left after this goes back to the frontier, so that one rich page cannot keep others waiting.
_SLICE_SECONDS = 3.0
_LEAST_SPARE_SECONDS = 0.2
# The likeliest controls go first, so a page that has given nothing for this long yields to the others.
_DRY_SECONDS = 0.5
_DRY_LATENESS = 2
_ITEMS_A_TASK = 60
_DOUBTFUL_LATENESS = 8
_MOST_MEMBERS = 60
_MOST_REPEATS = 6
_FIRST_OPTIONS = 2


class PageExplorer:
    """Does the tab tasks of one worker."""

    def __init__(
        self,
        settings: Settings,
        scheduler: Scheduler,
        session: SessionState,
        client: Client,
        browser: BrowserPool,
        filler: Filler,
    ) -> None:
        self.settings, self.scheduler, self.session = settings, scheduler, session
        self.client, self.browser, self.filler = client, browser, filler
        self.novelty = Novelty()

    async def run(self, task: Task) -> Result:
        async with self.browser.tab(self.client.proxy) as tab:
            with self.client.proxy.events.watch(task) as traffic:
                tab.assign(traffic, self.filler.marker)
                visit = Visit(self, tab, task, traffic)
                result = await visit.run()
            self.client.cookies.mark_stale()  # script may have set some
            if visit.broke_the_tab:
                await tab.close()
            return result


class Visit:
    def __init__(self, kit: PageExplorer, tab: Tab, task: Task, watch: TaskTraffic) -> None:
        self.broke_the_tab = False
        self._kit = kit
        self._tab = tab
        self._task = task
        self._scene = PageSession(kit, tab, task, watch)
        self._agenda = self._scene.agenda
        self._result = self._scene.result
        self._operator = Operator(tab, watch, kit.filler)
        self._wayback = Navigator(self._scene, self._operator)
        self._load_seconds = 0.0
        self._fruitful_at = 0.0
        self._ran_dry = False

    async def run(self) -> Result:
        """When this raises, the whole task is redone."""
        task, started = self._task, monotonic()
        if task.items:
            self._agenda.add(await self._scene.still_open([copy.copy(item) for item in task.items]))
        elif not await self._scene.load(task.url, first=True):
            return self._result
        elif not task.round:
            await keep_page(self._tab, self._kit.settings, task, self._result)
        self._load_seconds = 0 if task.items else monotonic() - started
        log.debug("%s: round %d began in %.2f s", task.url, task.round, self._load_seconds)
        if not self._kit.settings.no_actions:
            await self._explore()
            await self._leave_the_rest()
        self._result.seconds = monotonic() - started
        return self._result

    async def _explore(self) -> None:
        own_turn = max((precedence_of(item.group) for item in self._task.items), default=Precedence.CLOSES)
        seconds = _SLICE_SECONDS + self._load_seconds
        if await self._work(max(own_turn, Precedence.CLOSES), seconds):
            # Leaving the doubtful controls costs another load, so they get as long as that would take.
            await self._work(Precedence.ENDS_THE_PAGE, max(_LEAST_SPARE_SECONDS, self._load_seconds / 2))

    async def _work(self, latest: Precedence, seconds: float) -> bool:
        """Returns whether it got through all the controls up to the `latest` turn."""
        budget = self._kit.scheduler.budget
        self._fruitful_at = monotonic()
        end = monotonic() + seconds
        while item := self._agenda.next(self._tab.controls, latest):
            self._ran_dry = monotonic() > self._fruitful_at + _DRY_SECONDS + 2 * self._load_seconds
            if (self._ran_dry or monotonic() > end) and not item.attempt:
                return False
            trial = item.trial
            if not await budget.claim(trial, self._scene.owner):
                self._agenda.remove(item)
                continue
            try:
                reaching = monotonic()
                reached = await self._wayback.reach(item)
                if not self._load_seconds:  # a follow-up's time starts once it is back in its state
                    self._load_seconds = monotonic() - reaching
                    end += 2 * self._load_seconds
                    self._fruitful_at = monotonic()
                await self._try(item, reached)
            except SessionRenewed:
                await budget.release(trial)
                return False
            except (AgentFailed, TabBroken) as error:
                self.broke_the_tab = isinstance(error, TabBroken)
                if self.broke_the_tab and not await self._kit.browser.answers():
                    raise
                self._give_up(item, str(error).splitlines()[0])
                if self.broke_the_tab:
                    return False
            if item.attempt:  # a rejected form is tried again by whoever comes to it next
                await budget.release(trial)
        return True

    async def _leave_the_rest(self) -> None:
        scene = self._scene
        parts: dict[tuple[str, int], list[PendingAction]] = defaultdict(list)
        for item in await scene.still_open([*self._agenda, *scene.elsewhere]):
            # Another view has a task for its own URL too, which should get the first chance.
            lateness = 1 if item.url != self._task.url else _DRY_LATENESS * self._ran_dry
            parts[item.url, _DOUBTFUL_LATENESS if is_doubtful(item.group) else lateness].append(item)
        self._result.unfinished = [
            Unfinished(url, tuple(items[start : start + _ITEMS_A_TASK]), lateness)
            for (url, lateness), items in parts.items()
            for start in range(0, len(items), _ITEMS_A_TASK)
        ]

    async def _try(self, item: PendingAction, reached: bool) -> None:
        scene, tab = self._scene, self._tab
        text = tab.text
        effect = await self._operator.operate(item) if reached else None
        if effect is None:
            log.debug("%s: %s is gone", item.url, item.group.words)
            self._agenda.remove(item)
            await self._kit.scheduler.budget.score(item.limits)
            return
        state = self._state_after(item.state, effect)
        got = await scene.absorb(effect.change, effect.exchanges, state, effect.cause)
        if tab.has_timers:
            got |= await scene.run_timers(state, effect.cause)
        log.debug(
            "%s: %s: %s%s", item.url, " > ".join(effect.cause.steps), got, " rejected" * effect.rejected
        )
        if got.new_requests or got.new_ways:
            self._result.fruitful, self._fruitful_at = True, monotonic()
        if not effect.change.complete or precedence_of(item.group) is Precedence.ENDS_THE_PAGE:
            scene.spoil()
        if effect.rejected and self._tries_again(item, effect):
            return
        # A button that only changes the page's text may be counting clicks.
        only_text = tab.text != text and not (effect.exchanges or effect.change.revealed or any(got))
        button = item.group.gesture == "click" and not (effect.step.words.toggle or item.group.site_nav)
        await self._advance(item, effect, got, only_text and button and item.group.count == 1)

    def _tries_again(self, item: PendingAction, effect: Effect) -> bool:
        if item.attempt < LAST_ATTEMPT and item.index < item.group.count:
            item.attempt += 1
            if effect.change.new_document and not item.complaints:  # perhaps for a stale token
                self._scene.spoil()
            self._agenda.add([item])
            return True
        reason = item.complaints[0] if item.complaints else "no reason was shown"
        self._result.gaps.append(Gap("form", item.url, f"{effect.step} was never accepted: {reason}"))
        return False

    async def _advance(self, item: PendingAction, effect: Effect, got: Yield, counts: bool) -> None:
        """Moves on to the group's next member, or uses the same one again, as with "More"."""
        group, fruitful = item.group, got.new_requests or got.new_ways
        unproductive, rewarded = (
            ((), item.limits) if fruitful or (counts and not item.index) else (item.limits, ())
        )
        await self._kit.scheduler.budget.score([*unproductive, *item.tallies], rewarded)
        item.advance()
        if not effect.rejected:
            item.choices = max(item.choices, effect.choices)
        if item.index < min(item.count, _MOST_MEMBERS):
            if (
                group.gesture == "select"
                and item.index >= _FIRST_OPTIONS
                and not (fruitful or group.low_signal)
            ):
                item.group = replace(group, low_signal=True)  # the other options can wait
                self._agenda.add([item])
            return
        gives_more = group.gesture == "scroll" or (
            group.gesture == "click" and says("advances", group.words.name)
        )
        again = counts or (gives_more and fruitful and got.grew)
        if again and not group.submits and item.index <= _MOST_REPEATS and shows(self._tab.controls, group):
            item.state = self._state_after(item.state, effect)
        else:
            self._agenda.remove(item)

    def _give_up(self, item: PendingAction, reason: str) -> None:
        step = Step(item.group.key, item.index, item.group.gesture, item.group.words)
        log.debug("%s: %s failed: %s", item.url, step, reason)
        self._result.gaps.append(Gap("control", item.url, f"{step}: {reason[:200]}"))
        self._agenda.remove(item)
        item.attempt = 0
        self._scene.spoil()

    def _state_after(self, state: State, effect: Effect) -> State:
        documents = [exchange for exchange in effect.exchanges if exchange.navigation]
        # A page that a redirect led to can be loaded again without repeating the write.
        if effect.change.new_document and documents and not documents[-1].is_write:
            return State(self._tab.url)
        return State(state.url, (*state.steps, effect.step))
