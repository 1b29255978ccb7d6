"""The order of the frontier: by default, what is most likely to be new comes first."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from random import Random
from typing import NamedTuple

from dedup import url_shape
from dedup.sampler import context_of
from dedup.structure import fields_of
from explorer.settings import Settings
from explorer.tasks.task import Result, Task

# A part of the site falls one rank behind for each this many tasks, so that no part takes all the time.
_TASKS_A_RANK = {"tab": 15, "fetch": 50}
# Pages that differ only in their values may be functions, but are more often records.
_SIBLINGS_A_RANK = {"tab": 1, "fetch": 4}
_MOST_FOR_SIBLINGS = 10
_MOST_FOR_LOOKS = 3
_VALUES = re.compile(r"=[^&]*")
_STRING_RANK = 6
_RANKS_A_KEYWORD = 1_000_000  # the strategy only decides between equally relevant tasks


def _sections(url: str) -> tuple[str, str]:
    """The top of its path; and all of the path with the names of its parameters."""
    path, _, query = url_shape(url).partition("?")
    return "/".join(path.split("/", 5)[2:5]), f"{path}?{_VALUES.sub('', query)}"


class _Area(NamedTuple):
    name: str
    seconds: float  # dry ones that cost a rank
    most: int  # ranks


@lru_cache(maxsize=8192)
def _part_and_page(url: str) -> tuple[_Area, _Area]:
    shape = url_shape(url)
    part = "/".join(re.split(r"[/?]", shape.replace("/#!", "").replace("/#", ""))[2:4])
    return _Area(part, 3, 10), _Area(shape, 1.5, 5)


def _places(task: Task) -> tuple[_Area, ...]:
    """The part of the site, the kind of URL and, since one template has many URLs, the forms of the page."""
    forms = fields_of(task.structure or 0)
    return (*_part_and_page(task.url), *([_Area(str(forms), 1.5, 5)] if forms else []))


class Priorities:
    def __init__(self, settings: Settings) -> None:
        self._strategy = settings.strategy
        self._seed = settings.seed
        self._sections: Counter[tuple[str, str]] = Counter()
        self._structures: Counter[int | None] = Counter()
        self._siblings: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)  # counted by context
        self._dry: dict[str, float] = defaultdict(float)
        self._finds: Counter[str] = Counter()
        self._pages: Counter[tuple[str, int]] = Counter()

    def priority(self, task: Task, lateness: int = 0) -> float:
        """Lower goes sooner."""
        if task.own and not task.round:
            return -1
        delay = task.round + task.attempts + lateness
        return self._order(task) + delay - task.relevance * _RANKS_A_KEYWORD

    def fatigue(self, task: Task) -> float:
        """Grows with the time that tabs have spent around this page since it last gave a new request."""
        if task.lane != "tab" or task.own or self._strategy != "novelty":
            return 0
        # A place that has given much is given longer.
        return sum(
            min(self._dry[place] / (seconds + self._finds[place]), most)
            for place, seconds, most in _places(task)
        )

    def learn(self, task: Task, result: Result) -> None:
        for place, _, _ in _places(task) if task.lane == "tab" else ():
            self._dry[place] = 0 if result.new_requests else self._dry[place] + result.seconds
            self._finds[place] += result.new_requests

    def _order(self, task: Task) -> float:
        match self._strategy:
            case "novelty":
                return self._familiarity(task)
            case "breadth":
                return task.depth
            case "depth":
                return -task.depth
            case "random":  # drawn from the URL, so that it does not depend on which answer came first
                return Random(f"{self._seed} {task.url.split('/', 3)[-1]}").random()

    def _familiarity(self, task: Task) -> float:
        part, page = ((task.lane, section) for section in _sections(task.url))
        self._sections[part] += not task.actions
        contexts, context = self._siblings[page], context_of(task.url, task.cause.page)
        if context not in contexts and len(contexts) >= _MOST_FOR_SIBLINGS:
            context = next(reversed(contexts))
        before = contexts.setdefault(context, 0) + list(contexts).index(context)
        contexts[context] += not task.actions
        siblings = min(before / _SIBLINGS_A_RANK[task.lane], _MOST_FOR_SIBLINGS)
        priority = max(task.rank, siblings) + self._sections[part] / _TASKS_A_RANK[task.lane]
        if task.lane == "tab" and task.structure is not None and not task.round:
            priority += min(self._structures[task.structure], _MOST_FOR_LOOKS)
            self._structures[task.structure] += 1
            same = (task.url.partition("?")[0], task.structure)
            priority += min(2 * self._pages[same], _MOST_FOR_LOOKS)
            # A single-page application answers any path with its shell, so a mere string proves nothing.
            priority += _STRING_RANK * (task.target.guessed and task.target.source not in ("router", "a"))
            self._pages[same] += 1
        return priority
