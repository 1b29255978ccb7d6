"""Tasks that wait for a worker, and those that a worker has."""

import asyncio
import itertools

from explorer.task import Lane, Task


class TaskQueue:
    def __init__(self) -> None:
        self.idle = asyncio.Event()  # nothing waits and nothing is leased
        self.idle.set()
        self._lanes: dict[Lane, asyncio.PriorityQueue[tuple[float, int, Task]]] = {
            "fetch": asyncio.PriorityQueue(),
            "tab": asyncio.PriorityQueue(),
        }
        self._leased: dict[str, Task] = {}
        self._withdrawn: set[int] = set()
        self._unfinished = 0
        self._order = itertools.count()

    def __len__(self) -> int:
        return self._unfinished

    def put(self, task: Task, priority: float) -> int:
        """Returns the task's place, by which it can be withdrawn."""
        place = next(self._order)
        self._unfinished += 1
        self.idle.clear()
        self._lanes[task.lane].put_nowait((priority, place, task))
        return place

    def withdraw(self, place: int) -> None:
        """For a task that waits, and has been put again with another priority."""
        self._withdrawn.add(place)
        self._unfinished -= 1

    async def lease(self, lane: Lane) -> Task:
        _, place, task = await self._lanes[lane].get()
        while place in self._withdrawn:
            self._withdrawn.remove(place)
            _, place, task = await self._lanes[lane].get()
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
