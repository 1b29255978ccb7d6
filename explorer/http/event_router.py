"""Hands the addon's events to the tasks that caused them."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, LateHints
from explorer.tasks.task import Scheduler, Task

_RETRY_STATUSES = (429, 502, 503, 504)


def worth_retrying(exchange: Exchange) -> bool:
    return exchange.outcome == "failed" or exchange.status in _RETRY_STATUSES


def is_write(exchange: Exchange) -> bool:
    return exchange.method not in ("GET", "HEAD", "OPTIONS")


class TaskTraffic:
    """The traffic of one task. Its `id` goes into each Cause."""

    def __init__(self, id: int, task: Task | None) -> None:
        self.id = id
        self.task = task
        self.on_exchange: Callable[[Exchange], object] = lambda _: None
        self._exchanges: list[Exchange] = []

    def add(self, exchange: Exchange) -> None:
        self._exchanges.append(exchange)
        self.on_exchange(exchange)

    def take(self) -> list[Exchange]:
        """The exchanges since the last call."""
        exchanges, self._exchanges = self._exchanges, []
        return exchanges


class EventRouter:
    scheduler: Scheduler

    def __init__(self, on_cookie: Callable[[], None], on_record: Callable[[object], object] | None) -> None:
        self._on_cookie = on_cookie
        self._on_record = on_record
        self._watches: dict[int, TaskTraffic] = {}
        self._ids = itertools.count(1)

    @contextmanager
    def watch(self, task: Task | None = None) -> Iterator[TaskTraffic]:
        watch = TaskTraffic(next(self._ids), task)
        self._watches[watch.id] = watch
        try:
            yield watch
        finally:
            del self._watches[watch.id]

    def receive(self, event: object) -> None:
        if isinstance(event, LateHints):
            self.scheduler.discover(None, event.hints, Cause(page=event.url))
        elif isinstance(event, Exchange):
            self._receive_exchange(event)
        elif self._on_record:
            self._on_record(event)

    def _receive_exchange(self, exchange: Exchange) -> None:
        watch = self._watches.get(exchange.cause_id)
        task = watch.task if watch else None
        if exchange.sets_cookie and not (task and task.lane == "fetch"):
            self._on_cookie()
        # The addon reports a hint once, so it is passed on at once, whatever becomes of the task.
        if exchange.found.hints:
            self.scheduler.discover(task, exchange.found.hints, Cause(page=exchange.url))
        if watch:
            watch.add(exchange)
