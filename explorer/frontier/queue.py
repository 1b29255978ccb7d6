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
        self._withdrawn: set[int] = set()
        self._unfinished = 0
        self._reranked = 0.0
        self._order = itertools.count()

    def __len__(self) -> int:
        return self._unfinished

    def put(self, task: Task, priority: float) -> int:
        """Returns the task's place, by which it can be withdrawn."""
        place = next(self._order)
        self._unfinished += 1
        self.idle.clear()
        heapq.heappush(self._lanes[task.lane], (priority + self._handicap(task), place, priority, task))
        self._changed.set()
        return place

    def withdraw(self, place: int) -> None:
        """For a task that waits, and has been put again with another priority."""
        self._withdrawn.add(place)
        self._unfinished -= 1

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
            _, place, _, task = heapq.heappop(self._lanes[lane])
            self._changed.set()
            if place in self._withdrawn:
                self._withdrawn.remove(place)
            else:
                self._leased[task.key] = task
                return task

    def is_leased(self, task: Task) -> bool:
        return task.key in self._leased

    def finish(self, task: Task) -> None:
        self._leased.pop(task.key, None)
        self._unfinished -= 1
        if not self._unfinished:
            self.idle.set()

    def leased(self) -> list[Task]:
        return list(self._leased.values())

    def _is_due(self, lane: Lane) -> bool:
        own, tabs = self._lanes[lane], self._lanes["tab"]
        return bool(own) and (not tabs or own[0][0] <= tabs[0][0] + _FETCHES_LEAD)
