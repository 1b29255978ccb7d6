"""The order of the frontier: what is most likely to be new comes first."""

from collections import Counter

from explorer.task import Task

# A part of the site falls one rank behind for each this many tasks, so that no part takes all the time.
_TASKS_A_RANK = 10
_MOST_FOR_LOOKS = 3


def _section(url: str) -> str:
    return "/".join(url.partition("?")[0].split("/", 5)[2:5])


class Ranking:
    def __init__(self) -> None:
        self._sections: Counter[tuple[str, str]] = Counter()
        self._structures: Counter[int | None] = Counter()

    def priority(self, task: Task, lateness: int = 0) -> float:
        """Lower goes sooner."""
        section = (task.lane, _section(task.url))
        self._sections[section] += 1
        priority = task.rank + task.round + task.attempts + lateness + self._sections[section] / _TASKS_A_RANK
        if task.lane == "tab" and task.structure is not None and not task.round:
            priority += min(self._structures[task.structure], _MOST_FOR_LOOKS)
            self._structures[task.structure] += 1
        return priority
