"""Hands the addon's events to the tasks that caused them."""

import asyncio
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from addon.protocol.events import Exchange
from addon.protocol.messages import Message
from explorer.tasks.task import Task


class TaskTraffic:
    """The traffic of one task. Its `id` goes into the tag of each request."""

    def __init__(self, id: int, task: Task | None) -> None:
        self.id = id
        self.task = task
        self.on_exchange: Callable[[Exchange], object] = lambda _: None
        self._exchanges: list[Exchange] = []

    def add(self, exchange: Exchange) -> None:
        self._exchanges.append(exchange)
        self.on_exchange(exchange)

    @property
    def untaken(self) -> Sequence[Exchange]:
        return self._exchanges

    def take(self) -> list[Exchange]:
        """The exchanges since the last call."""
        exchanges, self._exchanges = self._exchanges, []
        return exchanges


class EventRouter:
    def __init__(self) -> None:
        self._handlers: list[Callable[[Any, Task | None], object]] = []
        self._watched: dict[int, TaskTraffic] = {}
        self._ids = itertools.count(1)

    def subscribe(self, handler: Callable[[Any, Task | None], object]) -> None:
        """It gets each event, with the task that caused it if there is one."""
        self._handlers.append(handler)

    @contextmanager
    def watch(self, task: Task | None = None) -> Iterator[TaskTraffic]:
        traffic = TaskTraffic(next(self._ids), task)
        self._watched[traffic.id] = traffic
        try:
            yield traffic
        finally:
            del self._watched[traffic.id]

    def receive(self, event: Message) -> None:
        traffic = self._watched.get(event.traffic_id) if isinstance(event, Exchange) else None
        try:
            for handler in self._handlers:
                handler(event, traffic.task if traffic else None)
            if traffic and isinstance(event, Exchange):
                traffic.add(event)
        except Exception as error:  # one bad event must not silence the link
            context = {"message": "An event's handler failed", "exception": error}
            asyncio.get_running_loop().call_exception_handler(context)
