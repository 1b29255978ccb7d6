"""Which worker has taken which try, so that those of a lost worker can be freed."""

from explorer.tasks.control_budget import ControlBudget
from explorer.tasks.task import Task
from explorer.tasks.yields import Trial


class Claims:
    """The tries that each running task has taken, and on which worker."""

    def __init__(self, budget: ControlBudget) -> None:
        self._budget = budget
        self._taken: dict[int, dict[Trial, str]] = {}

    def begin(self, task: Task) -> None:
        self._taken[task.number] = {}

    async def claim(self, trial: Trial, owner: int, worker: str) -> bool:
        """A worker that thaws after its task was finished gets nothing."""
        if granted := owner in self._taken and await self._budget.claim(trial, owner):
            self._taken[owner][trial] = worker
        return granted

    async def end(self, task: Task, finisher: str) -> None:
        """Frees the tries that a lost worker took and its successor did not get to."""
        for trial, worker in self._taken.pop(task.number, {}).items():
            if finisher and worker != finisher:
                await self._budget.release(trial)
