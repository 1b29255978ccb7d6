"""The strategy of a crawl that looks for something: best first, and if need be beyond the scope."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from explorer.frontier.frontier import Frontier
from explorer.frontier.link_filter import is_request
from explorer.frontier.strategy import Strategy
from explorer.tasks.task import START, Result, Task
from explorer.tasks.text_search import PHRASE, link_relevance

_INHERITED = 0.25  # of a page's own promise, so that a trail survives a page with no keyword
_ALMOST_FOUND = 20  # the relevance that a phrase in a page's HTML gives to its visit by a tab
_FOLLOWED_OUTSIDE = ("a", "area", "frame", "iframe", "meta", "navigation", "redirect")


class Focus(Strategy):
    def __init__(self, frontier: Frontier) -> None:
        super().__init__(frontier)
        self._settings, self._scope = frontier.settings, frontier.scope
        self._unranked: dict[str, list[tuple[list[Hint], Cause]]] = defaultdict(list)

    def discover(self, task: Task | None, hints: Iterable[Hint], cause: Cause) -> None:
        if task and self.frontier.queue.is_leased(task):  # its links are ranked once its text is known
            self._unranked[task.key].append((list(hints), cause))
        elif not cause.page or self._scope.contains(cause.page):
            self._rank(task, hints, cause, 0)

    async def complete(self, task: Task, result: Result) -> None:
        for hints, cause in self._unranked.pop(task.key, ()):
            self._rank(task, hints, cause, result.relevance)
        if result.needs_tab and PHRASE in result.kept:
            del result.kept[PHRASE]  # whether it shows is for the tab to say
            task = replace(task, relevance=task.relevance + _ALMOST_FOUND)
        elif PHRASE in result.kept and self._settings.stop_on_find:
            self.frontier.close("a phrase was found")
        await super().complete(task, result)

    def _rank(self, parent: Task | None, hints: Iterable[Hint], cause: Cause, page_relevance: int) -> None:
        settings = self._settings
        # A start page need not be about the subject itself.
        prunes = settings.prune and not page_relevance and not (parent and _is_start(parent))
        inherited = parent.relevance if parent else 0
        for task in self._tasks_from(parent, hints, cause):
            own = link_relevance(settings.keyword, task.target)
            if task.target.source == "redirect":
                relevance = inherited
            elif prunes and not own and task.target.role == "page":
                continue
            else:
                relevance = own + page_relevance + inherited * _INHERITED
            self.frontier.offer(replace(task, relevance=relevance), parent)

    def _tasks_from(self, parent: Task | None, hints: Iterable[Hint], cause: Cause) -> list[Task]:
        hints = list(hints)
        beyond = parent.beyond if parent else 0
        # Somebody else's page does not get to choose what we ask of the target.
        tasks = [] if beyond else list(self.frontier.tasks_from(parent, hints, cause))
        for hint in filter(self._leaves_scope, hints) if self._settings.follow_external else ():
            step = hint.source != "redirect"
            distance, depth = max(beyond + step, 1), (parent.depth if parent else 0) + step
            if distance <= self._settings.follow_external and not 0 <= self._settings.depth < depth:
                outside = Cause(kind="external", page=cause.page, control=hint.control)
                tasks.append(Task("fetch", replace(hint, guessed=False), outside, depth, beyond=distance))
        return tasks

    def _leaves_scope(self, hint: Hint) -> bool:
        is_link = hint.method == "GET" and hint.role == "page" and hint.source in _FOLLOWED_OUTSIDE
        return (
            is_link
            and not self._scope.contains(hint.url)
            and is_request(hint)
            and not self.frontier.link_filter.is_ignored(hint)
        )


def _is_start(task: Task) -> bool:
    return task.target.source == START or (task.target.source == "redirect" and not task.depth)
