"""GETs that may have a handler which the HTML does not show. Each waits for a tab to see its page."""

from collections import Counter, defaultdict

from addon.guard import only_shows
from dedup import url_shape
from explorer.tasks.task import Task


class ScriptedLinks:
    def __init__(self) -> None:
        self._unfinished: Counter[str] = Counter()  # tasks, by their page
        self._by_page: dict[str, list[Task]] = defaultdict(list)
        self._cleared: set[str] = (
            set()
        )  # shapes of links that need no tab, or in which a tab found no handler

    def holds(self, task: Task) -> bool:
        hint = task.target
        if hint.method != "GET" or hint.control is None or task.cause.kind == "action":
            return False
        if not (hint.scripted or hint.guessed):
            self._cleared.add(url_shape(hint.url))
            return False
        if not self._unfinished[task.cause.page] or (shape := url_shape(hint.url)) in self._cleared:
            return False
        if only_shows(hint.url, hint.guessed and hint.control.element != "link"):
            self._cleared.add(shape)
            return False
        self._by_page[task.cause.page].append(task)
        return True

    def waiting_on(self, page: str) -> list[str]:
        return [task.url for task in self._by_page.get(page, ())]

    def begin(self, task: Task) -> None:
        self._unfinished[task.url] += not task.is_doubtful

    def finish(self, task: Task) -> list[Task]:
        """Returns the links of its page, if this was the last task to explore that."""
        self._unfinished[task.url] -= not task.is_doubtful
        if self._unfinished[task.url] > 0:
            return []
        del self._unfinished[task.url]
        return self._by_page.pop(task.url, [])
