"""Finds the pages that a delivered write has changed, such as a basket that is no longer empty."""

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from explorer.tasks.task import Result, Task

CHECK = "check"  # the source of a task that only looks for a change

_MOST_WATCHED = 400
_MOST_PASSES = 3


class Revisits:
    def __init__(self) -> None:
        self._watched: dict[str, tuple[int, Task]] = {}  # a response's structure, and the page built from it
        self._written = False
        self._passes = 0

    def restore(self, task: Task) -> None:
        if task.target.source == CHECK:
            self._passes = max(self._passes, task.round - 1)
        self.learn(task, Result(wrote=task.wrote, reads=list(task.reads)))

    def learn(self, task: Task, result: Result) -> list[Task]:
        """Returns the pages to visit again."""
        self._written |= result.wrote
        if task.target.source != CHECK:
            for read in result.reads if task.rank < 3 and not task.actions else ():
                if read.url in self._watched or len(self._watched) < _MOST_WATCHED:
                    self._watched[read.url] = (read.structure, task)
            return []
        structure, page = self._watched.get(task.url, (None, task))
        if result.structure in (None, structure) or not 200 <= result.status < 300:
            return []
        return [replace(page, round=task.round, attempts=0, after=task.key)]

    def checks(self) -> list[Task]:
        """Fetching is cheap, so every kind of page is checked, and only a changed one gets a tab."""
        if not self._written or self._passes >= _MOST_PASSES:
            return []
        self._written = False
        self._passes += 1
        return [
            Task(
                "fetch",
                Hint(url, CHECK, "page" if url == page.url else "data"),
                Cause(kind="link", page=page.url),
                page.depth,
                round=self._passes,
            )
            for url, (_, page) in self._watched.items()
        ]
