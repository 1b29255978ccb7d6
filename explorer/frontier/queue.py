"""Tasks that wait for a worker, and those that a worker has."""

import asyncio
import heapq
import itertools
from collections import Counter
from collections.abc import Callable

from explorer.tasks.task import Lane, Task

# Fetches are quick, but the target serves them and the tabs alike: dull ones must not slow a promising tab.
_FETCHES_LEAD = 2
_RERANKED_A_LEASE = 16


class TaskQueue:
    def __init__(self, priority: Callable[[Task], float]) -> None:
        """A task's priority may change while it waits."""
        self._priority = priority
        self.idle = asyncio.Event()  # nothing waits and nothing is leased
        self.idle.set()
        self._lanes: dict[Lane, list[tuple[float, int, Task]]] = {"fetch": [], "tab": []}
        self._changed = asyncio.Event()
        self._leased: dict[str, Task] = {}
        self._waiting: dict[str, Task] = {}
        self._unfinished = 0
        self._leases: Counter[Lane] = Counter()  # since the lane was last ranked whole
        self._order = itertools.count()

    def __len__(self) -> int:
        return self._unfinished

    def put(self, task: Task) -> None:
        """If the task is waiting already, this takes its place."""
        self._unfinished += task.key not in self._waiting
        self._waiting[task.key] = task
        self.idle.clear()
        heapq.heappush(self._lanes[task.lane], (self._priority(task), next(self._order), task))
        self._changed.set()

    def waiting(self, task: Task) -> Task | None:
        """The task with the same key that waits, if one does."""
        return self._waiting.get(task.key)

    def first(self, lane: Lane) -> Task | None:
        """Priorities mostly worsen, so only the task in front is looked at again."""
        heap = self._lanes[lane]
        while heap:
            priority, place, task = heap[0]
            if self.waiting(task) is not task:
                heapq.heappop(heap)
            elif (now := self._priority(task)) != priority:
                heapq.heapreplace(heap, (now, place, task))
            else:
                return task
        return None

    async def lease(self, lane: Lane) -> Task:
        while not self._is_due(lane):
            self._changed.clear()
            await self._changed.wait()
        heap = self._lanes[lane]
        task = heapq.heappop(heap)[-1]
        self._leased[task.key] = self._waiting.pop(task.key)
        self._changed.set()
        self._leases[lane] += 1
        if self._leases[lane] * _RERANKED_A_LEASE >= len(heap):
            self._leases[lane] = 0
            waiting = ((place, each) for _, place, each in heap if self.waiting(each) is each)
            heap[:] = sorted((self._priority(each), place, each) for place, each in waiting)
        return task

    def is_busy(self, lane: Lane) -> bool:
        return any(task.lane == lane for task in self._leased.values())

    def is_leased(self, task: Task) -> bool:
        return task.key in self._leased

    def finish(self, task: Task) -> None:
        self._leased.pop(task.key, None)
        self._unfinished -= 1
        self._changed.set()
        if not self._unfinished:
            self.idle.set()

    def _is_due(self, lane: Lane) -> bool:
        own, tabs = self._lanes[lane], self._lanes["tab"]
        return bool(self.first(lane)) and (not self.first("tab") or own[0][0] <= tabs[0][0] + _FETCHES_LEAD)
