"""The order of the frontier: by default, the task with the highest expected yield comes first."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import repeat
from random import Random

from dedup import url_shape
from explorer.frontier.page_trials import FETCH_EFFORT, hub_trial, is_early_sample, page_trial
from explorer.settings import Settings
from explorer.tasks.action_trials import trial_of
from explorer.tasks.control_budget import LocalBudget
from explorer.tasks.seen import Seen
from explorer.tasks.task import Result, Task
from explorer.tasks.url_traits import url_traits
from explorer.tasks.yields import FUNCTION, LEAD, Gain, Trial, yield_after

_RANKS_A_KEYWORD = 1_000_000  # the strategy only decides between equally relevant tasks
# Yields are rounded to these steps, so that a small change moves no task in the queue.
_RANKS_A_DOUBLING = 2
_LEADS_OF_A_HUB = 10


class Priorities:
    def __init__(self, settings: Settings, budget: LocalBudget) -> None:
        self._strategy, self._seed = settings.strategy, settings.seed
        self._budget, self._yields = budget, budget.yields
        self._trials: dict[str, list[Trial]] = {}  # of each unfinished task: its page, or else its actions
        self._hubs: set[str] = set()  # the shapes of pages that gave many links of new kinds
        self._early_samples: dict[str, list[Task]] = defaultdict(list)  # by shape, until it is a hub's
        self._fetched = Seen()  # the traits of all answers
        self._appraised: dict[str, tuple[int, float]] = {}  # tasks with actions, at a version of the model

    def add(self, task: Task, fetched: Result | None = None, held_links: Iterable[str] = ()) -> None:
        if task.actions:
            self._trials[task.key] = [trial_of(action) for action in task.actions]
            self._yields.note_tried(self._trials[task.key][0].covers)
        elif is_early_sample(task) and url_shape(task.url) in self._hubs:
            self._trials[task.key] = [hub_trial(task)]
        else:
            self._trials[task.key] = [page_trial(task, fetched, held_links)]
            if is_early_sample(task):
                self._early_samples[url_shape(task.url)].append(task)

    def expected(self, task: Task) -> float:
        trials, version = self._trials[key := task.key], self._yields.version
        if not task.actions:
            return self._yields.expected(trials[0])
        if self._appraised.get(key, (None,))[0] != version:
            yields = map(self._budget.worth, trials, repeat(task.number))
            self._appraised[key] = version, yield_after(task.load_effort, yields)
        return self._appraised[key][1]

    def priority(self, task: Task) -> float:
        """Lower goes sooner."""
        return self._order(task) - task.relevance * _RANKS_A_KEYWORD

    def is_spent(self, task: Task) -> bool:
        return task.lane == "tab" and not task.actions and self._yields.is_spent(self._trials[task.key][0])

    def begin(self, task: Task) -> None:
        if not task.actions:
            self._yields.begin(self._trials[task.key][0])

    def learn(self, task: Task, result: Result, leads: int) -> None:
        """`leads`: how many links of new kinds it has given."""
        if task.actions:
            return
        if task.lane == "tab":
            gain = result.gain
        else:
            gain = Gain(max(self._finds_in(task, result), LEAD * bool(leads)), FETCH_EFFORT)
        self._yields.learn(self._trials[task.key][0], gain)
        if leads >= _LEADS_OF_A_HUB:
            self._note_hub(url_shape(task.url))

    def forget(self, task: Task) -> None:
        self._trials.pop(task.key, None)
        self._appraised.pop(task.key, None)

    def _note_hub(self, shape: str) -> None:
        self._hubs.add(shape)
        for sample in self._early_samples.pop(shape, ()):
            if sample.key in self._trials:
                self._trials[sample.key] = [hub_trial(sample)]

    def _finds_in(self, task: Task, result: Result) -> float:
        """An answer is another function if it has a new form, or a new name and is not built like others."""
        if task.target.method != "GET":
            return FUNCTION * result.productive
        if result.status in (0, 404) or (result.is_denied and task.target.guessed):
            return 0
        traits = result.forms, result.parts, url_traits(task.url).words[:1]
        form, part, name = map(self._fetched.any_new, traits)
        return FUNCTION if form or (name and (part or not result.parts)) else LEAD * part

    def _order(self, task: Task) -> float:
        delay = task.round + task.attempts
        match self._strategy:
            case "novelty":
                expected = self.expected(task)  # a task with nothing left to try is done at once
                return -round(_RANKS_A_DOUBLING * math.log2(expected or 1))
            case "breadth":
                return task.depth + delay
            case "depth":
                return delay - task.depth
            case "random":  # drawn from the URL, so that it does not depend on which answer came first
                return Random(f"{self._seed} {task.url.split('/', 3)[-1]}").random() + delay
