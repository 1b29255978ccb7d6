"""Which links a crawl follows. A strategy stands between the workers and the frontier."""

from collections.abc import Awaitable, Callable, Iterable

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from explorer.frontier.frontier import Frontier
from explorer.tasks.control_budget import ControlBudget
from explorer.tasks.task import Lane, Result, Task


class Strategy:
    """Follows every link in scope. focus.py and links/audit.py have the other strategies."""

    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.budget: ControlBudget = frontier.checkpoint.budget
        self._progress = frontier.progress
        self._progress.in_tabs.clear()  # of the attempt before the proxy restarted

    def discover(self, task: Task | None, hints: Iterable[Hint], cause: Cause) -> None:
        for found in self.frontier.tasks_from(task, hints, cause):
            self.frontier.offer(found, task)

    async def claim(self, lane: Lane) -> Task:
        task = await self.frontier.claim(lane)
        if lane == "tab":
            self._progress.in_tabs[task.key] = task.url, self._progress.seconds
        return task

    async def complete(self, task: Task, result: Result) -> None:
        self._progress.in_tabs.pop(task.key, None)
        self.frontier.complete(task, result)

    async def accompany(self, drain: Callable[[], Awaitable[None]]) -> None:
        """Awaits `drain`, which returns when no task is left. The crawl ends when this does."""
        await drain()

    def save(self) -> None:
        """Writes the strategy's own tables, at each checkpoint."""
