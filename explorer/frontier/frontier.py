"""Decides which of the things found become tasks, and what follows from each result."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from time import monotonic

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.records import Counts, Gap
from addon.scope import Scope
from dedup import Sampler, url_shape
from explorer.frontier.checkpoint import Checkpoint
from explorer.frontier.guesses import Guesses, is_innocent
from explorer.frontier.link_filter import LinkFilter
from explorer.frontier.page_budget import PageBudget
from explorer.frontier.priority import Priorities
from explorer.frontier.queue import TaskQueue
from explorer.frontier.revisits import Revisits
from explorer.frontier.scripted_links import ScriptedLinks
from explorer.inputs import web_url
from explorer.settings import Settings
from explorer.tasks.pending_action import is_doubtful
from explorer.tasks.task import Lane, Result, Task, Unfinished

START = "start"  # the source of a start URL's hint

_MOST_FAILURES = 3
_MOST_ATTEMPTS = 30  # counting those that a lost session spoiled
_MOST_ROUNDS = 40
_TRANSLATION_RANK = 100  # last, since asking for one may switch the whole session


@dataclass
class Progress:
    """A crawl's running figures."""

    pages: int = 0
    queued: int = 0
    counts: Counts = field(default_factory=Counts)
    ending: str = ""  # why tasks were left undone
    started: float = field(default_factory=monotonic)

    @property
    def seconds(self) -> float:
        return monotonic() - self.started


class Frontier:
    def __init__(
        self, settings: Settings, scope: Scope, checkpoint: Checkpoint, progress: Progress, script: str = ""
    ) -> None:
        self.settings = settings
        self.scope = scope
        self.checkpoint = checkpoint
        self.progress = progress
        self._closed = False
        self._script = script
        self._sampler = Sampler(settings.sampling)
        self.link_filter = LinkFilter(settings)
        self._priorities = Priorities(settings)
        self.queue = TaskQueue(self._priorities.fatigue)
        self._revisits = Revisits()
        self._keys: set[str] = set()
        self._guesses = Guesses()
        self._scripted_links = ScriptedLinks()
        self._page_budget = PageBudget(tuple(map(web_url, settings.urls)))
        self._productive: set[str] = set()
        self._failures: dict[str, int] = {}

    def restore(self) -> None:
        self._guesses.learn(self.checkpoint.calls())
        waiting = []
        for state, task in self.checkpoint.tasks():
            if state == "waiting":
                waiting.append(task)
                continue
            if self._is_sampled(task):
                self._sampler.offer(task.url, 0)
            if state == "queued" and (task.lane == "fetch" or self.settings.mode != "static"):
                self.enqueue(task)
                continue
            self._keys.add(task.key)
            self._revisits.restore(task)
            if self._is_sampled(task):
                self._sampler.report(task.url, task.structure, task.productive)
        for task in waiting:
            self._consider(task)

    def start_at(self, urls: Iterable[str]) -> None:
        for url in urls:
            task = self._task_for(Hint(url, START), Cause(), 0)
            self.enqueue(replace(task, rank=self._sampler.offer(url, 0).rank))

    async def claim(self, lane: Lane) -> Task:
        while True:
            task = await self.queue.lease(lane)
            if self._closed:
                self.queue.finish(task)
                continue
            if task.actions and is_doubtful(task.actions[0].group):
                self.release_guesses()  # the tabs have run out of better work
            if self._is_needless(task):
                self.checkpoint.note(task, "done")
                self._finish(task)
                continue
            if not self._is_new_page(task):
                return task
            if not 0 < self.settings.max_pages <= self.progress.pages:
                self.progress.pages += 1
                return task
            self.progress.ending = f"--max-pages {self.settings.max_pages} was reached"
            self.queue.finish(task)  # it stays queued in the store, for --resume

    def complete(self, task: Task, result: Result) -> None:
        if not self.queue.is_leased(task):
            return
        if not (result.retry and self._retry(task, result)):
            self._follow_up(task, result)
        self._finish(task)

    def close(self, reason: str) -> None:
        """No further task is given out. They stay queued in the store, for --resume."""
        self._closed, self.progress.ending = True, reason

    def release_guesses(self) -> bool:
        """Queues what was read out of scripts, now that tabs have had the chance to learn what it does."""
        for task in self._guesses.release():
            self._consider(task)
        return bool(self.queue)

    def refill(self) -> bool:
        """Called when the queue runs dry. Returns whether there is more to do."""
        if self.release_guesses():
            self._guesses.holding = True
            return True
        for task in self._revisits.checks():
            self.enqueue(task)
        return bool(self.queue)

    def note_traps(self) -> None:
        for trap in self._sampler.traps():
            self.checkpoint.note_gap(
                Gap("trap", trap.template, f"{trap.reason}; {trap.skipped} URLs skipped")
            )

    def tasks_from(self, parent: Task | None, hints: Iterable[Hint], cause: Cause) -> Iterable[Task]:
        depth = parent.depth if parent else 0
        wanted = (hint for hint in hints if self.scope.contains(hint.url) and self.link_filter(hint))
        # Of two links to one URL, the one that says "Delete" must be the one that the guard sees.
        for hint in sorted(wanted, key=is_innocent):
            deeper = hint.role == "page" and hint.source != "redirect"
            if not 0 <= self.settings.depth < depth + deeper:
                yield self._task_for(hint, cause, depth + deeper)

    def offer(self, task: Task, parent: Task | None) -> None:
        if self._promote(task):
            return
        if self._consider(task) and parent:
            self._productive.add(parent.key)

    def _task_for(self, hint: Hint, cause: Cause, depth: int) -> Task:
        if cause.kind != "action":
            plain = hint.method == "GET" and not hint.guessed
            cause = Cause(kind="link" if plain else "hint", page=cause.page, control=hint.control)
        # A tab's load could not carry an action's evidence to the guard.
        renders = hint.role == "page" and hint.method == "GET" and cause.kind == "link"
        lane: Lane = "tab" if renders and self.settings.mode == "browser" else "fetch"
        return Task(lane, hint, cause, depth, script=self._script)

    def _consider(self, task: Task) -> bool:
        """Returns whether the task is the first of its kind."""
        target = task.target
        if target.source == "script" and self.settings.mode != "static":
            return False  # the page's tab will load it
        if self._guesses.holds(task) or (self.settings.mode != "static" and self._scripted_links.holds(task)):
            self.checkpoint.note(task, "waiting", f"guess {task.key}")
            return False
        if (corrected := self._guesses.corrected(task)) is None:
            return False
        task = corrected
        if target.method != "GET":
            return self.enqueue(task)
        admission = self._sampler.offer(task.url, len(self.queue), task.cause.page)
        if admission.verdict == "park":
            self.checkpoint.note(task, "waiting", task.url)
        if admission.verdict != "take":
            return False
        rank = admission.rank + _TRANSLATION_RANK * self._page_budget.is_translation(task.url)
        return self.enqueue(replace(task, rank=rank)) and not rank

    def enqueue(self, task: Task, lateness: int = 0) -> bool:
        if task.key in self._keys:
            return False
        self._keys.add(task.key)
        self._scripted_links.begin(task)
        self._put(task, lateness)
        return True

    def _put(self, task: Task, lateness: int = 0) -> None:
        self.checkpoint.note(task, "queued")
        self.queue.put(task, self._priorities.priority(task, lateness))

    def _promote(self, task: Task) -> bool:
        """A more relevant link to a page that is waiting moves it up."""
        waiting = self.queue.waiting(task) if task.relevance else None
        if waiting and task.relevance > waiting.relevance:
            self._put(replace(waiting, relevance=task.relevance))
        return waiting is not None

    def _finish(self, task: Task) -> None:
        for link in self._scripted_links.finish(task):
            self._consider(link)
        self.queue.finish(task)

    def _retry(self, task: Task, result: Result) -> bool:
        failures = self._failures.pop(task.key, 0) + bool(result.error)
        if failures >= _MOST_FAILURES or task.attempts >= _MOST_ATTEMPTS:
            return False
        self._failures[task.key] = failures
        self._keys.discard(task.key)
        return self.enqueue(replace(task, attempts=task.attempts + 1))

    def _follow_up(self, task: Task, result: Result) -> None:
        leads_on = task.key in self._productive
        productive = result.productive or leads_on
        self._productive.discard(task.key)
        self._failures.pop(task.key, None)
        self._guesses.learn(result.calls)
        self._priorities.learn(task, result)
        self.queue.rerank()
        self._page_budget.learn(
            task, leads_on or result.new_requests or bool(result.unfinished and productive)
        )
        done = replace(
            task,
            structure=result.structure or task.structure,
            productive=productive,
            wrote=result.wrote,
            reads=tuple(result.reads),
        )
        self.checkpoint.note(done, "failed" if result.retry else "done")
        if result.retry or result.error:
            self.checkpoint.note_gap(Gap("page", task.url, result.error or "the session was lost every time"))
        for gap in result.gaps:
            self.checkpoint.note_gap(gap)
        for kind, content in result.kept.items():
            self.checkpoint.note_page(task.url, kind, content)
        for page in self._revisits.learn(task, result):
            self.enqueue(page)
        if self._is_sampled(task) or (productive and task.lane == "tab" and not task.round):
            structure = result.structure if self._is_sampled(task) else task.structure
            for url in self._sampler.report(task.url, structure, productive):
                if parked := self.checkpoint.find(url):
                    self.enqueue(replace(parked, rank=task.rank + 1))
        if result.needs_tab:
            self.enqueue(task.for_tab(result.structure))
        for number, rest in enumerate(result.unfinished):
            self._carry_on(task, rest, number)

    def _carry_on(self, task: Task, rest: Unfinished, number: int) -> None:
        if task.round >= _MOST_ROUNDS:
            self.checkpoint.note_gap(
                Gap("limit", url_shape(task.url), "it has more controls than were tried")
            )
            return
        later = replace(
            task, actions=rest.actions, round=task.round + 1, attempts=0, after=f"{task.key} {number}"
        )
        if rest.url != task.url:
            later = replace(later, target=Hint(rest.url, "view"), cause=Cause(), depth=task.depth + 1)
        if not (0 <= self.settings.depth < later.depth or self._page_budget.is_translation(later.url)):
            self.enqueue(later, rest.lateness)

    def _is_needless(self, task: Task) -> bool:
        """What was worth queueing may no longer be worth doing."""
        if self.settings.sampling.mode == "exact" or self.settings.renders_every_page or not task.depth:
            return False
        return self._page_budget.skips(task) or (
            self._is_sampled(task) and self._sampler.has_enough(task.url)
        )

    def _is_sampled(self, task: Task) -> bool:
        return task.target.method == "GET" and not task.round and not task.fetched

    def _is_new_page(self, task: Task) -> bool:
        return (
            self._is_sampled(task)
            and not task.attempts
            and task.target.role == "page"
            and task.target.source != "redirect"
        )
