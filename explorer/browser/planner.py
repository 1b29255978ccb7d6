"""Decides, from observations alone, which control a task tries next. It has no tab, no I/O and no clock."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from addon.guard import sounds_harmful
from addon.protocol.page_model import Hint
from addon.protocol.records import Gap
from dedup import url_shape
from explorer.browser.action_queue import ActionQueue
from explorer.browser.novelty import Novelty, data_routes, request_traits, url_traits
from explorer.browser.observations import ActionOutcome, Arrival, PageObservation, PageSnapshot, route_of
from explorer.tasks.pending_action import (
    PendingAction,
    Precedence,
    State,
    Step,
    changes_language,
    is_doubtful,
    precedence_of,
)
from explorer.tasks.submitting import LAST_ATTEMPT
from explorer.tasks.task import Read, Result, Task, Unfinished
from explorer.tasks.words import says

# What is left after this goes back to the frontier, so that one rich page cannot keep others waiting.
_SLICE_SECONDS = 3.0
_LEAST_SPARE_SECONDS = 0.2
# The likeliest controls go first, so a page that has given nothing for this long makes way for the others.
_DRY_SECONDS = 0.5
_DRY_LATENESS = 2
_ACTIONS_A_TASK = 60
_DOUBTFUL_LATENESS = 8
_MOST_MEMBERS = 60
_MOST_REPEATS = 6
_MOST_STEPS = 12
_FIRST_OPTIONS = 2


class Gain(NamedTuple):
    """What an observation added to the crawl."""

    novel: bool = False  # a request, control or kind of link that this worker had not seen
    grew: bool = False  # the page shows more than before

    def merge(self, other: "Gain") -> "Gain":
        return Gain(self.novel or other.novel, self.grew or other.grew)


class Discoveries(NamedTuple):
    """What the planner made of one observation."""

    gain: Gain
    links: list[Hint]
    navigations: list[Hint]
    candidates: list[PendingAction]  # to `enqueue`, as far as the control budget allows
    needs_reload: bool


class TryScore(NamedTuple):
    """The counters of the control budget that a try adds to, and those that it resets."""

    unproductive: Sequence[str] = ()
    productive: Sequence[str] = ()
    needs_reload: bool = False
    lost: bool = False  # the control was not tried, so another way to it may be


class Planner:
    """Keeps the pending actions and the result of one task. Each `now` is in seconds, on any one clock."""

    def __init__(self, task: Task, novelty: Novelty) -> None:
        self.result = Result()
        self._task = task
        self._novelty = novelty
        self._queue = ActionQueue()
        self._elsewhere: list[PendingAction] = []  # in other views, for other tasks
        self._own_views = {task.url}
        self._view_began: State | None = None
        self._subjects: dict[str, str] = {}  # by view
        self._lost: Counter[str] = Counter()  # controls, by view
        self._latest = max([Precedence.CLOSES, *(precedence_of(action.group) for action in task.actions)])
        self._in_spare_time = self._ran_dry = False
        self._load_seconds = self._productive_at = self._deadline = 0.0

    def inherited(self) -> list[PendingAction]:
        """Copies of the actions that an earlier task left to this one."""
        return [copy.copy(action) for action in self._task.actions]

    def resume(self, actions: Iterable[PendingAction]) -> None:
        self._queue.add(actions)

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
        self._own_views.add(seen.page.view)
        return not (error or result.retry)

    def observe(self, seen: PageObservation, state: State, *, in_scope: bool, again: bool) -> Discoveries:
        """`again`: this state has been seen before, so most of its controls are some task's already."""
        novelty, links = self._novelty, list(seen.links)
        self.result.gaps += [gap for gap in seen.gaps if gap not in self.result.gaps]
        navigations = [Hint(address, "navigation") for address in seen.navigations]
        if seen.routed:
            harmful = next(filter(sounds_harmful, [step.words for step in state.steps]), None)
            links.append(Hint(seen.page.url, "route", control=harmful))
        new_links = novelty.any_new(trait for hint in links + navigations for trait in url_traits(hint.url))
        # A button that routes stands for a link, and one record's view may hold what another's lacks.
        new_links |= any(novelty.is_sample(route_of(hint.url)) for hint in links if hint.source == "route")
        self._note_view(seen, state)
        # In another language the controls are the same, under other names.
        translated = bool(state.steps) and changes_language(state.steps[-1].words)
        candidates, unseen = self._candidates(seen, state) if in_scope and not translated else ([], [])
        new_controls = any(not (action.group.hidden or action.group.low_signal) for action in unseen)
        gain = Gain(self._note_requests(seen) or new_links or new_controls, new_controls or bool(seen.links))
        return Discoveries(gain, links, navigations, unseen if again else candidates, translated)

    def enqueue(self, actions: list[PendingAction], view: str) -> None:
        if view in self._own_views:
            self._queue.add(actions)
        else:
            self._elsewhere += actions

    def start(self, load_seconds: float, now: float) -> None:
        """Starts the task's time slice. `load_seconds` is 0 while the page has not been loaded."""
        self._load_seconds, self._productive_at = load_seconds, now
        self._deadline = now + _SLICE_SECONDS + load_seconds

    def next_action(self, page: PageSnapshot, now: float) -> PendingAction | None:
        """None when no action is left, or no time."""
        action = self._queue.next(page, self._latest)
        if action is None and not self._in_spare_time:
            # Leaving the doubtful controls costs another load, so they get as long as that would take.
            self._in_spare_time, self._latest, self._productive_at = True, Precedence.ENDS_THE_PAGE, now
            self._deadline = now + max(_LEAST_SPARE_SECONDS, self._load_seconds / 2)
            action = self._queue.next(page, self._latest)
        if action is None:
            return None
        self._ran_dry = now > self._productive_at + _DRY_SECONDS + 2 * self._load_seconds
        return None if (self._ran_dry or now > self._deadline) and not action.attempt else action

    def is_as_found(self, action: PendingAction) -> bool:
        return self._queue.is_as_found(action)

    def skip(self, action: PendingAction) -> None:
        self._queue.remove(action)

    def arrived(
        self, action: PendingAction, arrival: Arrival, page: PageSnapshot, began: float, now: float
    ) -> None:
        """Notes how the way to an action ended, which was taken from `began` until `now`."""
        if not self._load_seconds:  # a follow-up's time starts once it is back in its state
            self._load_seconds, self._productive_at = now - began, now
            self._deadline += 2 * self._load_seconds
        if arrival is not Arrival.REACHED:
            # Each of the others would pay for a reload, and learn the same.
            for other in self._queue:
                if other is not action and other.state == action.state and not page.shows(other.group):
                    self.lose(other)

    def lose(self, action: PendingAction) -> TryScore:
        """Gives up a control that cannot be found again, and counts it."""
        self._queue.remove(action)
        self._lost[action.url] += 1
        return TryScore(list(action.limits), lost=True)

    def fail(self, action: PendingAction, reason: str) -> None:
        """Gives up a control whose use threw or hung."""
        step = Step(action.group.key, action.index, action.group.gesture, action.group.words)
        self.result.gaps.append(Gap("control", action.url, f"{step}: {reason[:200]}"))
        self._queue.remove(action)
        action.attempt = 0

    def tried(
        self, action: PendingAction, outcome: ActionOutcome, gain: Gain, page: PageSnapshot, now: float
    ) -> TryScore:
        """Scores a try, and moves the action on. `gain` and `page` include what the page's timers did."""
        group, seen, rejection = action.group, outcome.observation, outcome.rejection
        if gain.novel:
            self.result.productive, self._productive_at = True, now
        reload = not seen.complete or precedence_of(group) is Precedence.ENDS_THE_PAGE
        if rejection and action.attempt < LAST_ATTEMPT and action.index < group.count:
            action.retry(rejection.complaints, rejection.first_fields, rejection.first_text)
            self._queue.add([action])
            # With no complaint in a new document, the token may have been stale.
            return TryScore(needs_reload=reload or (seen.new_document and not rejection.complaints))
        if rejection:
            reason = next(iter(rejection.complaints), "no reason was shown")
            self.result.gaps.append(Gap("form", action.url, f"{outcome.step} was never accepted: {reason}"))
        # A button that only changes the page's text may be counting clicks.
        only_text = page.text != outcome.text_before and not (seen.exchanges or seen.revealed or any(gain))
        button = group.gesture == "click" and not (outcome.step.words.toggle or group.site_nav)
        counts_clicks = only_text and button and group.count == 1
        grown = next((each for each in seen.revealed if each.key == group.key and each.grew), None)
        leads_on = grown is not None and action.index < _MOST_REPEATS and not group.submits
        if grown and leads_on:  # a tree's next level, or the next of a chain of buttons
            action.group = replace(group, count=max(grown.count, action.index + 2))
            action.state = state_after(action.state, outcome, page.url)
        if gain.novel or leads_on or (counts_clicks and not action.index):
            score = TryScore(action.tallies, list(action.limits), reload)
        else:
            score = TryScore([*action.limits, *action.tallies], (), reload)
        self._advance(action, outcome, gain, page, counts_clicks)
        return score

    def remaining(self) -> list[PendingAction]:
        return [*self._queue, *self._elsewhere]

    def finish(self, left: Iterable[PendingAction], seconds: float) -> Result:
        """Completes the result. `left` are the remaining actions that deserve a later task."""
        parts: dict[tuple[str, int], list[PendingAction]] = defaultdict(list)
        for action in left:
            # Another view has a task for its own URL too, which should get the first chance.
            lateness = 1 if action.url != self._task.url else _DRY_LATENESS * self._ran_dry
            parts[action.url, _DOUBTFUL_LATENESS if is_doubtful(action.group) else lateness].append(action)
        self.result.unfinished = [
            Unfinished(url, tuple(actions[start : start + _ACTIONS_A_TASK]), lateness)
            for (url, lateness), actions in parts.items()
            for start in range(0, len(actions), _ACTIONS_A_TASK)
        ]
        self.result.gaps += [
            Gap("control", url, f"{count} of its controls could not be reached again")
            for url, count in self._lost.items()
        ]
        self.result.seconds = seconds
        return self.result

    def _advance(
        self, action: PendingAction, outcome: ActionOutcome, gain: Gain, page: PageSnapshot, repeat: bool
    ) -> None:
        """Moves on to the group's next member, or uses the same one again, as with "More"."""
        group = action.group
        action.advance()
        if not outcome.rejection:
            action.choices = max(action.choices, outcome.choices)
        if action.index < min(action.count, _MOST_MEMBERS):
            later_option = group.gesture == "select" and action.index >= _FIRST_OPTIONS
            if later_option and not (gain.novel or group.low_signal):
                action.group = replace(group, low_signal=True)  # the other options can wait
                self._queue.add([action])
            return
        gives_more = group.gesture == "scroll" or (
            group.gesture == "click" and says("advances", group.words.name)
        )
        repeat |= gives_more and gain.novel and gain.grew
        if repeat and not group.submits and action.index <= _MOST_REPEATS and page.shows(group):
            action.state = state_after(action.state, outcome, page.url)
        else:
            self._queue.remove(action)

    def _note_requests(self, seen: PageObservation) -> bool:
        """Returns whether any is of a new kind."""
        result, novel = self.result, [each for each in seen.exchanges if each.novel]
        calls = (each for each in seen.exchanges if each.is_write or not each.navigation)
        result.calls.update((each.method, url_shape(each.url)) for each in calls)
        reads = (
            each for each in seen.exchanges if each.status == 200 and not (each.is_write or each.navigation)
        )
        result.examples += [
            each.url for each in reads if self._novelty.any_new([f"example {url_shape(each.url)}"])
        ]
        if seen.cause.kind == "action":
            result.wrote |= any(each.outcome == "delivered" and each.is_write for each in novel)
        is_new = self._novelty.any_new(trait for each in novel for trait in request_traits(each, seen.cause))
        result.new_requests |= is_new
        return is_new

    def _note_view(self, seen: PageObservation, state: State) -> None:
        view = seen.page.view
        if seen.new_view:
            self._view_began = state
            # Where a form led is explored at once: it may not be there a second time.
            if seen.new_document or seen.cause.form != "none" or not state.steps:
                self._own_views.add(view)
        if not self._subjects.get(view):
            self._subjects[view] = self._novelty.youngest(data_routes(seen.exchanges))

    def _candidates(
        self, seen: PageObservation, state: State
    ) -> tuple[list[PendingAction], list[PendingAction]]:
        """The revealed controls that are new to this task, and those of them that are new to the worker."""
        view = seen.page.view
        opener = state.steps[-1].key if state.steps and state != self._view_began else ""
        subject = (view in self._own_views and self._task.own_record) or self._subjects[view]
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


def state_after(state: State, outcome: ActionOutcome, url: str) -> State:
    """The state that an action led to, where `url` is the tab's address by now."""
    documents = [exchange for exchange in outcome.observation.exchanges if exchange.navigation]
    # A page that a redirect led to can be loaded again without repeating the write.
    if outcome.observation.new_document and documents and not documents[-1].is_write:
        return State(url)
    return State(state.url, (*state.steps, outcome.step))
