"""Decides when a task that went wrong is tried again, and keeps those that were given up."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from dedup import url_shape
from explorer.tasks.task import FailedRequest, Result, Task

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 4.0
_LEAST_FAILURES = 3
_MOST_TRIES = 8
_MOST_LOST_SESSIONS = 30


@dataclass
class _Streak:
    """The failures in a row of one kind of request."""

    since: float
    count: int = 0


def _kind(request: FailedRequest) -> str:
    return f"{request.method} {url_shape(request.url)}"


class Retries:
    def __init__(self, patience: float, clock: Callable[[], float] = monotonic) -> None:
        """A request counts as broken once it has failed for `patience` seconds."""
        self.given_up: dict[str, tuple[Task, list[FailedRequest]]] = {}  # by the task's key
        self._patience = patience
        self._clock = clock
        self._streaks: dict[str, _Streak] = {}
        self._last_failed: dict[str, set[str]] = {}
        self._tries = Counter[str]()
        self._lost_sessions = Counter[str]()
        self._flaky = False  # some request has failed, and later worked
        self._had_last_try: set[str] = set()

    def wait_before(self, task: Task, result: Result) -> float | None:
        """Seconds until the next try, or None if this result stands."""
        key = task.key
        if result.retry and not (result.error or result.failed):
            self._lost_sessions[key] += 1
            return 0 if self._lost_sessions[key] < _MOST_LOST_SESSIONS else None
        if not (result.retry or result.failed):
            return None
        self._tries[key] = tries = self._tries[key] + 1
        if not result.failed:  # the tab broke, or the worker did
            return 0 if tries < _LEAST_FAILURES else None
        broken = [
            self._is_broken_after(each) for each in {_kind(each): each for each in result.failed}.values()
        ]
        if all(broken) or tries >= _MOST_TRIES:
            self.given_up[key] = task, result.failed
            return None
        return float(min(_FIRST_WAIT * 2 ** (tries - 1), _LONGEST_WAIT))

    def recovered(self, task: Task, result: Result) -> list[Task]:
        """Returns the tasks that were given up for a request which has now worked."""
        if result.retry and not result.failed:
            return []
        failed = set(map(_kind, result.failed))
        working = self._last_failed.pop(task.key, set()) - failed
        if failed:
            self._last_failed[task.key] = failed
        self._flaky |= bool(working)
        for kind in working:
            self._streaks.pop(kind, None)
        return self._take(lambda requests: not working.isdisjoint(map(_kind, requests))) if working else []

    def after_outage(self) -> list[Task]:
        """What failed while a host was down says nothing. Returns the tasks that were given up."""
        self._streaks.clear()
        self._tries.clear()
        return self._take(lambda _: True)

    def last_tries(self) -> list[Task]:
        """For when nothing else is left: one task for each broken request, which may have been mended."""

        def is_first(requests: list[FailedRequest]) -> bool:
            kinds = {_kind(each) for each in requests if each.status != 500 or self._flaky}
            untried = kinds - self._had_last_try
            self._had_last_try |= kinds
            return bool(untried)

        return self._take(is_first)

    def _take(self, wanted: Callable[[list[FailedRequest]], bool]) -> list[Task]:
        keys = [key for key, (_, requests) in self.given_up.items() if wanted(requests)]
        return [self.given_up.pop(key)[0] for key in keys]

    def _is_broken_after(self, request: FailedRequest) -> bool:
        streak = self._streaks.setdefault(_kind(request), _Streak(self._clock()))
        streak.count += 1
        if request.failure == "no such host" or (request.status == 500 and not self._flaky):
            return streak.count > 1
        return streak.count >= _LEAST_FAILURES and self._clock() - streak.since >= self._patience


def is_missed(task: Task, failed: list[FailedRequest]) -> bool:
    """Whether something that exists went unseen. A steady 500 is the application's own answer."""
    real = (each for each in failed if each.status != 500 and each.failure != "no such host")
    return not task.target.guessed and any(real)
