"""The frontier of a crawl that looks for something: best first, and if need be beyond the scope."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.scope.rules import Scope
from explorer.frontier.checkpoint import Checkpoint
from explorer.frontier.frontier import START, Frontier
from explorer.settings import Settings
from explorer.tasks.task import Lane, Result, Task
from explorer.tasks.text_search import PHRASE, link_relevance

_INHERITED = 0.25  # of a page's own promise, so that a trail survives a page with no keyword
_ALMOST_FOUND = 20  # the relevance that a phrase in a page's HTML gives to its visit by a tab
_FOLLOWED_OUTSIDE = ("a", "area", "frame", "iframe", "meta", "navigation", "redirect")


class FocusedFrontier(Frontier):
    def __init__(self, settings: Settings, scope: Scope, checkpoint: Checkpoint, script: str = "") -> None:
        super().__init__(settings, scope, checkpoint, script)
        self._unranked: dict[str, list[tuple[list[Hint], Cause]]] = defaultdict(list)
        self._in_queue: dict[str, tuple[Task, int]] = {}  # by key, each with its place
        self._over = False

    def discover(self, task: Task | None, hints: Iterable[Hint], cause: Cause) -> None:
        if task and self.queue.is_leased(task):  # its links are ranked once its text is known
            self._unranked[task.key].append((list(hints), cause))
        elif not cause.page or self.scope.contains(cause.page):
            self._rank(task, hints, cause, 0)

    async def claim(self, lane: Lane) -> Task:
        while True:
            task = await super().claim(lane)
            self._in_queue.pop(task.key, None)
            if not self._over:
                return task
            self.progress.pages -= self._is_new_page(task)
            self.queue.finish(task)  # it stays queued in the store, for --resume

    async def complete(self, task: Task, result: Result) -> None:
        for hints, cause in self._unranked.pop(task.key, ()):
            self._rank(task, hints, cause, result.relevance)
        if result.needs_tab and PHRASE in result.kept:
            del result.kept[PHRASE]  # whether it shows is for the tab to say
            task = replace(task, relevance=task.relevance + _ALMOST_FOUND)
        elif PHRASE in result.kept and self._settings.stop_on_find:
            self._over = True
            self.progress.ending = "a phrase was found"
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
            if not self._promote(task.key, relevance):
                self._offer(replace(task, relevance=relevance), parent)

    def _tasks_from(self, parent: Task | None, hints: Iterable[Hint], cause: Cause) -> list[Task]:
        hints = list(hints)
        beyond = parent.beyond if parent else 0
        # Somebody else's page does not get to choose what we ask of the target.
        tasks = [] if beyond else list(super()._tasks_from(parent, hints, cause))
        for hint in filter(self._leaves_scope, hints) if self._settings.follow_external else ():
            step = hint.source != "redirect"
            distance, depth = max(beyond + step, 1), (parent.depth if parent else 0) + step
            if distance <= self._settings.follow_external and not 0 <= self._settings.depth < depth:
                outside = Cause(kind="external", page=cause.page, control=hint.control)
                tasks.append(Task("fetch", replace(hint, guessed=False), outside, depth, beyond=distance))
        return tasks

    def _leaves_scope(self, hint: Hint) -> bool:
        is_link = hint.method == "GET" and hint.role == "page" and hint.source in _FOLLOWED_OUTSIDE
        return is_link and not self.scope.contains(hint.url) and self._wanted(hint)

    def _promote(self, key: str, relevance: float) -> bool:
        """A better link to a page that is waiting moves it up. Returns whether it was waiting."""
        task, place = self._in_queue.get(key, (None, 0))
        if task and relevance > task.relevance:
            task = replace(task, relevance=relevance)
            self._put(task, 0)
            self.queue.withdraw(place)
        return task is not None

    def _put(self, task: Task, lateness: int) -> int:
        place = super()._put(task, lateness)
        self._in_queue[task.key] = (task, place)
        return place


def _is_start(task: Task) -> bool:
    return task.target.source == START or (task.target.source == "redirect" and not task.depth)
