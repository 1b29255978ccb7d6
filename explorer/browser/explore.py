"""Explores one page in a tab: tries each control, and each control that this reveals."""

import logging
from dataclasses import dataclass

from addon.protocol.records import MERELY_EMPTY, Gap
from explorer.browser.navigator import Navigator, load_cause
from explorer.browser.novelty import Novelty
from explorer.browser.observations import Arrival, PageObservation
from explorer.browser.page_session import PageSession
from explorer.browser.planner import Planner, TryScore, state_after
from explorer.browser.pool import BrowserPool
from explorer.browser.reporter import ObservationReporter
from explorer.browser.sign_on import SignOn
from explorer.browser.tab import AgentFailed, AppShell, TabBroken
from explorer.forms import Filler
from explorer.http.client import Client
from explorer.settings import Settings
from explorer.tasks.control_budget import Appraisal, ControlBudget
from explorer.tasks.pending_action import PendingAction, State
from explorer.tasks.task import Result, Scheduler, SessionRenewed, SessionState, Task
from explorer.tasks.yields import Gain

log = logging.getLogger(__name__)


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
        self._settings, self._scheduler, self._session = settings, scheduler, session
        self._client, self._browser, self._filler = client, browser, filler
        self._novelty = Novelty()

    async def run(self, task: Task) -> Result:
        """When this raises, the whole task is redone."""
        settings, client, scheduler = self._settings, self._client, self._scheduler
        needs_own_document = settings.renders_every_page or settings.reads_text or task.script
        routes = task.structure is not None and not needs_own_document
        async with self._browser.tab(client.proxy) as tab:
            with client.proxy.events.watch(task) as traffic:
                shell = AppShell(task.structure, self._session.generation)
                sign_on = SignOn(tab, traffic, self._session.scope, self._browser.sign_on_turns)
                page = PageSession(tab, traffic, self._filler, sign_on, shell, routes)
                planner = Planner(task, self._novelty)
                reporter = ObservationReporter(task, page, planner, scheduler, self._session, client)
                navigator = Navigator(task, page, reporter, planner.is_as_found)
                loop = _ActionLoop(
                    task, page, planner, reporter, navigator, scheduler.budget, self._browser, self._novelty
                )
                result = await loop.run(settings)
            client.cookies.mark_stale()  # script may have set some
            return result


@dataclass(frozen=True)
class _ActionLoop:
    """One task: the planner picks an action, the navigator gets there, and the page session performs it."""

    task: Task
    page: PageSession
    planner: Planner
    reporter: ObservationReporter
    navigator: Navigator
    budget: ControlBudget
    browser: BrowserPool
    novelty: Novelty

    async def run(self, settings: Settings) -> Result:
        task, planner, page, began = self.task, self.planner, self.page, self.page.effort
        if not task.actions:
            if not await self._open(is_entrance=not task.depth and len(settings.urls) == 1):
                return planner.result
            planner.stay.load_effort = page.effort - began
            if not task.round:
                await page.capture(settings, task, planner.result)
        log.debug("%s: round %d began", task.url, task.round)
        if settings.no_actions:
            return planner.finish(Appraisal([0] * len(planner.trials())), page.effort - began)
        while True:
            appraisal = await self.budget.appraise(planner.trials(), task.number)
            action = planner.next_action(page.snapshot(), appraisal, page.effort - began)
            if action is None or not await self._claim_and_try(action):
                break
        appraisal = await self.budget.appraise(planner.trials(), task.number)
        return planner.finish(appraisal, page.effort - began)

    async def _open(self, is_entrance: bool) -> bool:
        url = self.task.url
        seen = await self.page.load(url, load_cause(self.task, url))
        if self._token_expired(seen):
            seen = await self.page.load(url, load_cause(self.task, url))
            self.novelty.note_closed(seen.refused_calls)
        if usable := self.planner.opened(seen):
            await self.reporter.report(seen, State(url))
            self._check_rendered(seen, is_entrance)
        else:
            self.page.invalidate()
            await self.reporter.check_login(seen)
        return usable

    def _check_rendered(self, seen: PageObservation, is_entrance: bool) -> None:
        """A guess may name a route that does not exist, and a frame may be there to show nothing."""
        target, result = self.task.target, self.planner.result
        is_named = target.source == "a" or not (target.guessed or target.source in ("iframe", "frame"))
        if is_named and result.status < 400 and (reason := self.page.why_unrendered(seen)):
            if reason == MERELY_EMPTY and is_entrance:
                reason = "it stayed empty, though it is the start page"
            if self.task.attempts:
                result.gaps.append(Gap("view", target.url, reason))
            else:  # it may have lost a race of its own
                result.retry, result.error = True, reason

    def _token_expired(self, seen: PageObservation) -> bool:
        """A page that renews its token by a timer has had no chance to. A fresh document gets a new one."""
        wrote = any(
            each.is_write and each.outcome == "delivered" and each.status < 400 for each in seen.exchanges
        )
        if expired := not wrote and self.novelty.may_have_expired(seen.refused_calls):
            self.page.invalidate()
        return expired

    async def _claim_and_try(self, action: PendingAction) -> bool:
        """Returns whether the task can go on."""
        trial = self.planner.trial(action)
        if not await self.budget.claim(trial, self.task.number):
            self.planner.skip(action)
            return True
        try:
            score, effort = await self._try(action)
            if score.needs_reload:
                self.page.invalidate()
            if score.lost:
                await self.budget.release(trial)
            if score.finds is not None:
                await self.budget.score(trial, Gain(score.finds, effort))
        except SessionRenewed:
            await self.budget.release(trial)
            return False
        except (AgentFailed, TabBroken) as error:
            broken = isinstance(error, TabBroken)
            if broken and not await self.browser.answers():
                raise
            log.debug("%s: %s failed: %s", action.url, action.group.words, error)
            self.planner.fail(action, str(error).splitlines()[0])
            self.page.invalidate()
            if broken:
                await self.page.close()
                return False
        if action.attempt:  # a rejected form is tried again by whoever comes to it next
            await self.budget.release(trial)
        return True

    async def _try(self, action: PendingAction, again: bool = False) -> tuple[TryScore, float]:
        """Also returns its effort, without that of the way there."""
        page = self.page
        arrival = await self.navigator.reach(action)
        refused = self.navigator.refused_calls
        if again:
            self.novelty.note_closed(refused)
        elif arrival is Arrival.LOST and self.novelty.may_have_expired(refused):
            page.invalidate()
            return await self._try(action, again=True)
        self.planner.arrived(action, arrival, page.snapshot())
        began = page.effort
        if arrival is Arrival.LOST or (outcome := await page.operate(action)) is None:
            log.debug("%s: %s is gone", action.url, action.group.words.name)
            return self.planner.lose(action), 1
        seen = outcome.observation
        if again:
            self.novelty.note_closed(seen.refused_calls)
        elif self._token_expired(seen):
            return await self._try(action, again=True)
        news = await self.reporter.report(seen, state_after(action.state, outcome, seen.page.url))
        rejected = " rejected" if outcome.rejection else ""
        log.debug("%s: %s: %.2f%s", action.url, " > ".join(seen.cause.steps), news.finds, rejected)
        return self.planner.tried(action, outcome, news, page.snapshot()), page.effort - began
