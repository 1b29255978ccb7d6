"""Tasks that wait for a worker, and those that a worker has."""

import asyncio
import heapq
import itertools
from collections.abc import Callable
from time import monotonic

from explorer.tasks.task import Lane, Task

# Fetches are quick, but the target serves them and the tabs alike: dull ones must not slow a promising tab.
_FETCHES_LEAD = 4
_RERANK_SECONDS = 0.001


class TaskQueue:
    def __init__(self, handicap: Callable[[Task], float]) -> None:
        """`handicap` is added to a task's priority, and `rerank` takes note of changes in it."""
        self._handicap = handicap
        self.idle = asyncio.Event()  # nothing waits and nothing is leased
        self.idle.set()
        self._lanes: dict[Lane, list[tuple[float, int, float, Task]]] = {"fetch": [], "tab": []}
        self._changed = asyncio.Event()
        self._leased: dict[str, Task] = {}
        self._waiting: dict[str, Task] = {}
        self._unfinished = 0
        self._reranked = 0.0
        self._order = itertools.count()

    def __len__(self) -> int:
        return self._unfinished

    def put(self, task: Task, priority: float) -> None:
        """If the task is waiting already, this takes its place."""
        self._unfinished += task.key not in self._waiting
        self._waiting[task.key] = task
        self.idle.clear()
        heapq.heappush(
            self._lanes[task.lane], (priority + self._handicap(task), next(self._order), priority, task)
        )
        self._changed.set()

    def waiting(self, task: Task) -> Task | None:
        """The task with the same key that waits, if one does."""
        return self._waiting.get(task.key)

    def rerank(self) -> None:
        """Goes through all the tabs' tasks, so it lets some time pass for each before it does so again."""
        tabs = self._lanes["tab"]
        if monotonic() - self._reranked > len(tabs) * _RERANK_SECONDS:
            tabs[:] = [
                (priority + self._handicap(task), place, priority, task) for _, place, priority, task in tabs
            ]
            heapq.heapify(tabs)
            self._reranked = monotonic()

    async def lease(self, lane: Lane) -> Task:
        while True:
            while not self._is_due(lane):
                self._changed.clear()
                await self._changed.wait()
            task = heapq.heappop(self._lanes[lane])[-1]
            self._changed.set()
            if self._waiting.get(key := task.key) is task:
                self._leased[key] = self._waiting.pop(key)
                return task

    def is_busy(self, lane: Lane) -> bool:
        return any(task.lane == lane for task in self._leased.values())

    def is_leased(self, task: Task) -> bool:
        return task.key in self._leased

    def finish(self, task: Task) -> None:
        self._leased.pop(task.key, None)
        self._unfinished -= 1
        if not self._unfinished:
            self.idle.set()

    def _is_due(self, lane: Lane) -> bool:
        own, tabs = self._lanes[lane], self._lanes["tab"]
        return bool(own) and (not tabs or own[0][0] <= tabs[0][0] + _FETCHES_LEAD)
