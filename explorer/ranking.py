"""The order of the frontier: by default, what is most likely to be new comes first."""

from collections import Counter
from random import Random

from explorer.settings import Settings
from explorer.task import Task

# A part of the site falls one rank behind for each this many tasks, so that no part takes all the time.
_TASKS_A_RANK = {"tab": 10, "fetch": 50}
_MOST_FOR_LOOKS = 3
_RANKS_A_KEYWORD = 1_000_000  # the strategy only decides between equally relevant tasks


def _section(url: str) -> str:
    return "/".join(url.partition("?")[0].split("/", 5)[2:5])


class Ranking:
    def __init__(self, settings: Settings) -> None:
        self._strategy = settings.strategy
        self._seed = settings.seed
        self._sections: Counter[tuple[str, str]] = Counter()
        self._structures: Counter[int | None] = Counter()
        self._pages: Counter[tuple[str, int]] = Counter()

    def priority(self, task: Task, lateness: int = 0) -> float:
        """Lower goes sooner."""
        delay = task.round + task.attempts + lateness
        return self._order(task) + delay - task.relevance * _RANKS_A_KEYWORD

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
        section = (task.lane, _section(task.url))
        self._sections[section] += 1
        priority = task.rank + self._sections[section] / _TASKS_A_RANK[task.lane]
        if task.lane == "tab" and task.structure is not None and not task.round:
            priority += min(self._structures[task.structure], _MOST_FOR_LOOKS)
            self._structures[task.structure] += 1
            page = (task.url.partition("?")[0], task.structure)
            priority += min(2 * self._pages[page], _MOST_FOR_LOOKS) + task.target.guessed
            self._pages[page] += 1
        return priority
