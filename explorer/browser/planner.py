"""Decides, from observations alone, which control a task tries next. It has no tab, no I/O and no clock."""

import copy
from collections import Counter, defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from addon.guard import sounds_harmful
from addon.protocol.creation import OWN
from addon.protocol.page_model import Hint
from addon.protocol.records import Gap
from dedup import url_shape
from dedup.urls import area_of, origin
from explorer.browser.action_queue import ActionQueue
from explorer.browser.novelty import Novelty, data_routes
from explorer.browser.observations import ActionOutcome, Arrival, PageObservation, PageSnapshot, route_of
from explorer.browser.staying import ACTIONS_A_TASK, Stay
from explorer.tasks.control_budget import Appraisal
from explorer.tasks.pending_action import (
    PendingAction,
    Precedence,
    State,
    Step,
    changes_language,
    precedence_of,
)
from explorer.tasks.submitting import LAST_ATTEMPT
from explorer.tasks.task import Read, Result, Task, Unfinished
from explorer.tasks.url_traits import url_traits
from explorer.tasks.words import says
from explorer.tasks.yields import FUNCTION, LEAD, Gain, Trial

_PROMISE = LEAD / 10  # it found nothing, but its next try may
_MOST_MEMBERS = 60
_MOST_REPEATS = 6
_MOST_STEPS = 12
_MOST_FINDS = 3 * FUNCTION  # of one observation, since a menu of fifty links is not fifty times the promise


class News(NamedTuple):
    """What an observation added to the crawl."""

    finds: float = 0  # requests, controls and kinds of link that this worker had not seen
    grew: bool = False  # the page shows more than before

    def merge(self, other: "News") -> "News":
        return News(self.finds + other.finds, self.grew or other.grew)


class Discoveries(NamedTuple):
    """What the planner made of one observation."""

    news: News
    links: list[Hint]
    navigations: list[Hint]
    needs_reload: bool


class TryScore(NamedTuple):
    finds: float | None = None  # None while the try goes on, as with a rejected form
    needs_reload: bool = False
    lost: bool = False  # the control was not tried, so another way to it may be


class Planner:
    """Keeps the pending actions and the result of one task."""

    def __init__(self, task: Task, novelty: Novelty) -> None:
        self.result = Result()
        self._task = task
        self._novelty = novelty
        self._queue = ActionQueue()
        self._queue.add(map(copy.copy, task.actions))
        self._view_began: State | None = None
        self._subjects: dict[str, str] = {}  # by view
        self._lost: Counter[str] = Counter()  # controls, by view
        self._finds = self._effort = 0.0
        self._has_routed = False
        self.stay = Stay(task)

    def opened(self, seen: PageObservation) -> bool:
        """Notes the answer to the task's own URL. Returns whether there is a page to explore."""
        result, error = self.result, seen.error
        document = next((each for each in seen.exchanges if each.navigation and not each.location), None)
        if document is None:
            result.error, result.retry = error, bool(error) and "ERR_TOO_MANY_REDIRECTS" not in error
        else:
            result.status, result.structure = document.status, document.structure
        if document and document.worth_retrying:
            result.retry, result.error = True, document.reason or f"status {document.status}"
        result.reads = [
            Read(each.url, each.structure)
            for each in seen.exchanges
            if each.method == "GET" and each.outcome == "delivered" and each.structure is not None
        ]
        return not (error or result.retry)

    def observe(self, seen: PageObservation, state: State, *, in_scope: bool, again: bool) -> Discoveries:
        """`again`: this state has been seen before, so most of its controls are some task's already."""
        novelty, links = self._novelty, list(seen.links)
        self.result.gaps += [gap for gap in seen.gaps if gap not in self.result.gaps]
        navigations = [Hint(address, "navigation") for address in seen.navigations]
        if seen.routed and seen.cause.event != "back":
            harmful = next(filter(sounds_harmful, [step.words for step in state.steps]), None)
            links.append(Hint(seen.page.url, "route", control=harmful))
        inside = (hint for hint in links + navigations if origin(hint.url) == origin(seen.page.url))
        # A route is no function of the server. Whatever its view asks for counts by itself.
        finds = max(
            (min(novelty.of_link(hint.url), LEAD if _is_view(hint) else FUNCTION) for hint in inside),
            default=0,
        )
        # The HTTP client has mostly read a loaded page's links already.
        finds = min(finds, LEAD) if seen.new_document else finds
        # A button that routes stands for a link, and one record's view may hold what another's lacks.
        is_lead = any(novelty.is_sample(route_of(hint.url)) for hint in links if hint.source == "route")
        self._note_view(seen, state)
        # In another language the controls are the same, under other names.
        translated = bool(state.steps) and changes_language(state.steps[-1].words)
        # A view that shows a change which was never made is better explored from its own URL.
        is_known = not novelty.any_new([f"view {url_traits(seen.page.view).route}"])
        misled = is_known and seen.routed and any(each.outcome == "held" for each in seen.exchanges)
        usable = in_scope and not (translated or misled)
        candidates, unseen = self._candidates(seen, state) if usable else ([], [])
        new_controls = any(not (action.group.hidden or action.group.low_signal) for action in unseen)
        finds = min(self._note_requests(seen) + finds, _MOST_FINDS) or LEAD * (is_lead or new_controls)
        self._finds += finds
        self._queue.add(unseen if again else candidates)
        return Discoveries(News(finds, new_controls or bool(seen.links)), links, navigations, translated)

    def trials(self) -> list[Trial]:
        return [self._queue.trial(action) for action in self._queue]

    def next_action(self, page: PageSnapshot, appraisal: Appraisal, effort: float) -> PendingAction | None:
        """None when the tab is better used on another task. `appraisal` is of `trials`.

        `effort` is the task's so far.
        """
        self._queue.appraised(appraisal.yields)
        self._note_gain(effort)
        if self._has_routed:  # the router is the way back too
            self.stay.load_effort = min(self.stay.load_effort, effort - self._effort + 1)
        self._effort, self._has_routed = effort, False
        if retry := next((action for action in self._queue if action.attempt), None):
            return retry
        yields = self._queue.net_yields(page, self.stay.load_effort)
        shown = [action for action in yields if page.shows(action.group)]
        return self._queue.first_of(self.stay.worth_doing(yields, shown, appraisal.best_waiting), page)

    def trial(self, action: PendingAction) -> Trial:
        return self._queue.trial(action)

    def is_as_found(self, action: PendingAction) -> bool:
        return self._queue.is_as_found(action)

    def skip(self, action: PendingAction) -> None:
        self._queue.remove(action)

    def arrived(self, action: PendingAction, arrival: Arrival, page: PageSnapshot) -> None:
        """Notes how the way to an action ended."""
        if arrival is not Arrival.REACHED:
            # Each of the others would pay for a reload, and learn the same.
            for other in self._queue:
                if other is not action and other.state == action.state and not page.shows(other.group):
                    self.lose(other)

    def lose(self, action: PendingAction) -> TryScore:
        """Gives up a control that cannot be found again, and counts it."""
        self._queue.remove(action)
        self._lost[action.url] += 1
        return TryScore(0, lost=True)

    def fail(self, action: PendingAction, reason: str) -> None:
        """Gives up a control whose use threw or hung."""
        step = Step(action.group.key, action.index, action.group.gesture, action.group.words)
        self.result.gaps.append(Gap("control", action.url, f"{step}: {reason[:200]}"))
        self._queue.remove(action)
        action.attempt = 0

    def tried(
        self, action: PendingAction, outcome: ActionOutcome, news: News, page: PageSnapshot
    ) -> TryScore:
        """Scores a try, and moves the action on. `news` and `page` include what the page's timers did."""
        group, seen, rejection = action.group, outcome.observation, outcome.rejection
        self.result.productive |= bool(news.finds)
        self.stay.is_finding = news.finds >= FUNCTION
        reload = not seen.complete or precedence_of(group) is Precedence.ENDS_THE_PAGE
        if rejection and action.attempt < LAST_ATTEMPT and action.index < group.count:
            action.retry(rejection.complaints, rejection.first_fields, rejection.first_text)
            self._queue.add([action])
            # With no complaint in a new document, the token may have been stale.
            return TryScore(needs_reload=reload or (seen.new_document and not rejection.complaints))
        # A refused form comes back with our values, which its other buttons would take for a record's.
        reload |= bool(action.attempt or rejection) and page.shows(group)
        if rejection:
            reason = next(iter(rejection.complaints), "no reason was shown")
            self.result.gaps.append(Gap("form", action.url, f"{outcome.step} was never accepted: {reason}"))
        # A button that only changes the page's text may be counting clicks.
        only_text = page.text != outcome.text_before and not (seen.exchanges or seen.revealed or any(news))
        button = group.gesture == "click" and not (outcome.step.words.toggle or group.site_nav)
        counts_clicks = only_text and button and group.count == 1
        grown = next((each for each in seen.revealed if each.key == group.key and each.grew), None)
        leads_on = grown is not None and action.index < _MOST_REPEATS and not group.submits
        if grown and leads_on:  # a tree's next level, or the next of a chain of buttons
            action.group = replace(group, count=max(grown.count, action.index + 2))
            action.state = state_after(action.state, outcome, page.url)
        if outcome.step.wrote and news.finds < FUNCTION:
            news = News()  # each further record would bring new links, and is only litter
        promising = leads_on or (counts_clicks and not action.index)
        self._advance(action, outcome, news, page, counts_clicks)
        return TryScore(news.finds or _PROMISE * promising, reload)

    def finish(self, left: Appraisal, effort: float) -> Result:
        """Completes the result. The best of the remaining actions go together into later tasks."""
        self._queue.appraised(left.yields)
        views: dict[str, list[PendingAction]] = defaultdict(list)
        for action in self._queue.best_first():
            views[action.url].append(action)
        self.result.unfinished = [
            Unfinished(url, tuple(actions[start : start + ACTIONS_A_TASK]), self.stay.load_effort)
            for url, actions in views.items()
            for start in range(0, len(actions), ACTIONS_A_TASK)
        ]
        self.result.gaps += [
            Gap("control", url, f"{count} of its controls could not be reached again")
            for url, count in self._lost.items()
        ]
        self._note_gain(effort)
        return self.result

    def _note_gain(self, effort: float) -> None:
        """A page is judged by its best stretch. How long the tab stays on depends on what else waits."""
        best = self.result.gain
        if not best.effort or self._finds * best.effort > best.finds * effort:
            self.result.gain = Gain(self._finds, effort)

    def _advance(
        self, action: PendingAction, outcome: ActionOutcome, news: News, page: PageSnapshot, repeat: bool
    ) -> None:
        """Moves on to the group's next member, or uses the same one again, as with "More"."""
        group = action.group
        action.advance()
        if not outcome.rejection:
            action.choices = max(action.choices, outcome.choices)
        if action.index < min(action.count, _MOST_MEMBERS):
            self._queue.update(action)
            return
        gives_more = group.gesture == "scroll" or (
            group.gesture == "click" and says("advances", group.words.name)
        )
        repeat |= gives_more and all(news)
        if repeat and not group.submits and action.index <= _MOST_REPEATS and page.shows(group):
            action.state = state_after(action.state, outcome, page.url)
            self._queue.update(action)
        else:
            self._queue.remove(action)

    def _note_requests(self, seen: PageObservation) -> float:
        """Returns the finds among them."""
        result, novel = self.result, [each for each in seen.exchanges if each.novel]
        calls = (each for each in seen.exchanges if each.is_write or not each.navigation)
        result.calls.update((each.method, url_shape(each.url)) for each in calls)
        reads = (
            each for each in seen.exchanges if each.status == 200 and not (each.is_write or each.navigation)
        )
        result.examples += [
            each.url for each in reads if self._novelty.any_new([f"example {url_shape(each.url)}"])
        ]
        result.token_areas.update(
            area_of(each.url) for each in seen.exchanges if each.has_token and each.status == 200
        )
        if seen.cause.kind == "action":
            result.wrote |= any(each.outcome == "delivered" and each.is_write for each in novel)
        return sum(self._novelty.of_request(each, seen.cause) for each in seen.exchanges)

    def _note_view(self, seen: PageObservation, state: State) -> None:
        view = seen.page.view
        if seen.new_view:
            self._view_began, self._has_routed = state, not seen.new_document
        if not self._subjects.get(view):
            self._subjects[view] = self._novelty.youngest(data_routes(seen.exchanges))

    def _candidates(
        self, seen: PageObservation, state: State
    ) -> tuple[list[PendingAction], list[PendingAction]]:
        """The revealed controls that are new to this task, and those of them that are new to the worker."""
        view = seen.page.view
        opener = state.steps[-1].key if state.steps and state != self._view_began else ""
        is_own = self._task.own and (view == self._task.url or self._task.shows_own(view))
        subject = f"{OWN} {self._task.own}" if is_own else self._subjects[view]
        actions = self._queue.unseen(
            PendingAction(group, state, view, opener, subject) for group in seen.revealed
        )
        unseen = [
            each for each in actions if self._novelty.any_new([f"{each.group.key} {each.group.hidden}"])
        ]
        if len(state.steps) <= _MOST_STEPS:
            return actions, unseen
        if unseen:
            detail = f"controls lie more than {_MOST_STEPS} steps deep"
            self.result.gaps.append(Gap("limit", seen.page.url, detail))
        return [], []


def _is_view(link: Hint) -> bool:
    return link.source == "route" or "#" in link.url


def state_after(state: State, outcome: ActionOutcome, url: str) -> State:
    """The state that an action led to, where `url` is the tab's address by now."""
    seen = outcome.observation
    documents = [exchange for exchange in seen.exchanges if exchange.navigation]
    # A page that a redirect led to can be loaded again without repeating the write.
    if seen.new_document and documents and not documents[-1].is_write:
        return State(url)
    after = state.after(outcome.step)
    # The guard must know that "Delete" led here, and a view behind a form may need its values.
    has_history = seen.cause.form != "none" and not outcome.step.wrote
    has_history |= any(sounds_harmful(step.words) for step in after.steps)
    if seen.new_view and not (seen.new_document or has_history):
        way = after.from_afar
        return State(seen.page.view, via=way if len(way.steps) <= _MOST_STEPS else None)
    return after
