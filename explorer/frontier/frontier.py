"""Decides which of the things found become tasks, and what follows from each result."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.records import Gap
from addon.scope import Scope
from dedup import Sampler, url_shape
from explorer.frontier.checkpoint import Checkpoint
from explorer.frontier.denied_reads import DeniedReads
from explorer.frontier.guesses import Guesses, is_innocent
from explorer.frontier.hosts import Hosts
from explorer.frontier.link_filter import LinkFilter, is_request
from explorer.frontier.own_pages import PROOF, OwnPages
from explorer.frontier.priority import Priorities
from explorer.frontier.progress import Progress, Skip
from explorer.frontier.queue import TaskQueue
from explorer.frontier.real_ids import RealIds
from explorer.frontier.real_paths import has_samples
from explorer.frontier.retries import Retries, is_missed
from explorer.frontier.revisits import Revisits
from explorer.frontier.scripted_links import ScriptedLinks
from explorer.frontier.translations import Translations
from explorer.inputs import web_url
from explorer.settings import Settings
from explorer.tasks.task import START, Lane, Result, Task, Unfinished

_RETRY_SECONDS = 7  # for one request that fails while its host answers others
_GUESSES_EFFORT = 1000  # on a large site, guesses cannot wait for the tabs to finish
_MOST_ROUNDS = 100
_TRANSLATION_RANK = 1_000_000  # last, since asking for one may switch the whole session


def _is_first_read(task: Task) -> bool:
    return task.target.method == "GET" and not (task.round or task.fetched)


class Frontier:
    def __init__(
        self,
        settings: Settings,
        scope: Scope,
        checkpoint: Checkpoint,
        progress: Progress,
        script: str = "",
        marker: str = "",
    ) -> None:
        self.settings = settings
        self.scope = scope
        self.checkpoint = checkpoint
        self.progress = progress
        self._closed = False
        self._script = script
        self._sampler = Sampler(settings.sampling)
        self.link_filter = LinkFilter(settings)
        self._priorities = Priorities(settings, checkpoint.budget)
        self.queue = TaskQueue(self._priority)
        checkpoint.budget.best_waiting = self._best_waiting
        self._revisits = Revisits()
        self._own_pages = OwnPages(marker)
        self._keys: set[str] = set()
        self._guesses = Guesses(settings.writes == "all" or bool(settings.allow))
        self._denied_reads = DeniedReads()
        self._real_ids = RealIds()
        self._awaited: set[str] = set()  # the keys of the reads in its current round
        self._scripted_links = ScriptedLinks()
        self._translations = Translations(map(web_url, settings.urls))
        self._leads: Counter[str] = Counter()  # the links of new kinds that each running task has given
        self._retries = Retries(0 if settings.audit else _RETRY_SECONDS)
        self._finished: list[Task] = []
        self.has_finished = asyncio.Event()  # since the last `take_finished`
        self.hosts = Hosts()

    def restore(self, reopens: Callable[[Task], bool] = lambda _: False) -> None:
        """Takes up the stored tasks. Those that failed are done again, and those that `reopens` names."""
        self._guesses.learn(self.checkpoint.calls())
        waiting = []
        for state, task in self.checkpoint.tasks():
            if state == "waiting":
                waiting.append(task)
                continue
            if self._is_sampled(task):
                self._sampler.offer(task.url, 0)
            again = state == "failed" or (state == "done" and reopens(task))
            if (again or state == "queued") and (task.lane == "fetch" or self.settings.mode != "static"):
                self.enqueue(replace(task, attempts=task.attempts + again))
                continue
            self._keys.add(task.key)
            self._revisits.restore(task)
            if self._is_sampled(task):
                self._sampler.report(task.url, task.structure, task.productive)
        for task in waiting:
            if task.beyond or not self._is_left_out(task.target, task.cause, task.depth):
                self._consider(replace(task, script=self._script))

    def start_at(self, urls: Iterable[str]) -> None:
        for url in urls:
            task = self._task_for(Hint(url, START), Cause(), 0)
            self.enqueue(replace(task, rank=self._sampler.offer(url, 0).rank))

    async def claim(self, lane: Lane) -> Task:
        while True:
            task = await self.queue.lease(lane)
            if self._closed or self.hosts.is_given_up(task):
                self.queue.finish(task)
                continue
            if self.hosts.sets_aside(task):
                continue
            if task.is_doubtful:
                self.release_guesses()  # the tabs have run out of better work
            if self._is_needless(task):
                self.progress.skip(Skip.NO_TAB if task.fetched else Skip.SAMPLED, task.url)
                self.checkpoint.note(replace(task, finished=time.time()), "done")
                self._finish(task)
                continue
            is_new_page = self._is_new_page(task)
            if not (is_new_page and 0 < self.settings.max_pages <= self.progress.pages):
                self.progress.pages += is_new_page
                self._priorities.begin(task)
                return task
            self.progress.stopped_by = f"--max-pages {self.settings.max_pages} was reached"
            self.queue.finish(task)  # it stays queued in the store, for --resume

    def complete(self, task: Task, result: Result) -> None:
        if not self.queue.is_leased(task):
            return
        self.reopen(self._retries.recovered(task, result))
        if result.failed or (result.retry and result.error):
            self.hosts.suspect(*(each.url for each in result.failed), task.url)
        elif (
            task.lane == "fetch" and task.target.method == "GET" and result.status == 200 and not task.beyond
        ):
            self.hosts.note_answer(task.url)
        if (wait := self._retries.wait_before(task, result)) is None:
            self._follow_up(task, result)
            self._finish(task)
        else:
            self.checkpoint.note(task, "queued")
            asyncio.get_running_loop().call_later(wait, self._retry, task)

    def _retry(self, task: Task) -> None:
        self._again(task)
        self._finish(task)

    def _again(self, task: Task) -> None:
        self._keys.discard(task.key)
        self.enqueue(replace(task, attempts=task.attempts + 1))

    def reopen(self, tasks: Iterable[Task]) -> None:
        """Has tasks done again, unless they wait or run already."""
        for task in tasks:
            if not (self.queue.waiting(task) or self.queue.is_leased(task)):
                self._again(task)

    def take_finished(self) -> list[Task]:
        """The tasks done since the last call."""
        finished, self._finished = self._finished, []
        self.has_finished.clear()
        return finished

    def close(self, reason: str) -> None:
        """No further task is given out. They stay queued in the store, for --resume."""
        self._closed, self.progress.stopped_by = True, reason

    def host_is_back(self, tasks: Iterable[Task]) -> None:
        """`tasks` were set aside while it was down."""
        for task in tasks:
            self._put(task)
            self.queue.finish(task)
        self.reopen(self._retries.after_outage())

    def release_guesses(self, *, only_harmless: bool = False) -> bool:
        """Queues what was read out of scripts, now that tabs have had the chance to learn what it does."""
        if not self.progress.rendered and self.queue.is_busy("tab"):
            return True  # the first page will show where the API is
        for task in self._guesses.release(only_harmless=only_harmless):
            self._consider(task)
        return bool(self.queue)

    def refill(self) -> bool:
        """Called when the queue runs dry. Returns whether there is more to do."""
        self._awaited.clear()
        self._fill_in_ids()
        if self.release_guesses():
            self._guesses.holding = True
            return True
        self.reopen(self._retries.last_tries())
        for task in () if self.queue else self._revisits.checks():
            self.enqueue(task)
        return bool(self.queue)

    def note_ending(self) -> None:
        """Records the traps, and the tasks that were given up."""
        for trap in self._sampler.traps():
            self.checkpoint.note_gap(
                Gap("trap", trap.template, f"{trap.reason}; {trap.skipped} URLs skipped")
            )
        given_up = self._retries.given_up.values()
        for task, (first, *_) in given_up:
            own = first.url == task.url.partition("#")[0]
            detail = first.reason if own else f"{first.method} {first.url}: {first.reason}"
            self.checkpoint.note_gap(Gap("page", task.url, detail))
        self.progress.missed = 0 if self.settings.audit else sum(is_missed(*each) for each in given_up)
        self.progress.skipped[Skip.CONTROL].update(map(hash, self.checkpoint.budget.refused))

    def tasks_from(self, parent: Task | None, hints: Iterable[Hint], cause: Cause) -> Iterable[Task]:
        depth = parent.depth if parent else 0
        found = ((hint, depth + (hint.role == "page" and hint.source != "redirect")) for hint in hints)
        wanted = [(hint, depth) for hint, depth in found if not self._is_left_out(hint, cause, depth)]
        # Of two links to one URL, the one that says "Delete" must be the one that the guard sees.
        for hint, depth in sorted(wanted, key=lambda pair: is_innocent(pair[0])):
            yield self._task_for(hint, cause, depth)

    def _is_left_out(self, hint: Hint, cause: Cause, depth: int) -> bool:
        """What a setting leaves out is stored, since --resume may come with another."""
        if not is_request(hint):
            return True
        if not self.scope.contains(hint.url):
            reason = Skip.SCOPE
        elif self.link_filter.is_ignored(hint):
            reason = Skip.FILTER
        elif 0 <= self.settings.depth < depth:
            reason = Skip.DEPTH
        else:
            return False
        if self.progress.skip(reason, (hint.method, hint.url)) or not is_innocent(hint):
            task = self._task_for(hint, cause, depth)
            self.checkpoint.note(task, "waiting", f"left out {task.key}")
        return True

    def offer(self, task: Task, parent: Task | None) -> None:
        if self._promote(task):
            return
        if self._consider(task) and parent:
            self._leads[parent.key] += 1

    def _task_for(self, hint: Hint, cause: Cause, depth: int) -> Task:
        if cause.kind != "action":
            plain = hint.method == "GET" and not hint.guessed
            cause = Cause(kind="link" if plain else "hint", page=cause.page, control=hint.control)
        # A tab's load could not carry an action's evidence to the guard.
        renders = hint.role == "page" and hint.method == "GET" and cause.kind == "link"
        lane: Lane = "tab" if renders and self.settings.mode == "browser" else "fetch"
        return Task(lane, hint, cause, depth, script=self._script, own=self._own_pages.record_of(hint))

    def _consider(self, task: Task) -> bool:
        """Returns whether the task is the first of its kind."""
        target = task.target
        if target.source == "script" and self.settings.mode != "static":
            return False  # the page's tab will load it
        if self._real_ids.holds(task):
            self.checkpoint.note(task, "waiting", f"described {task.key}")
            return False
        if self._guesses.holds(task) or (self.settings.mode != "static" and self._scripted_links.holds(task)):
            self.checkpoint.note(task, "waiting", f"guess {task.key}")
            return False
        if (corrected := self._guesses.corrected(task)) is None:
            self.progress.skip(Skip.SENT, task.url)
            return False
        # A guess that has got real values is likely to work, however many like it went before.
        is_filled = has_samples(task.url) and not has_samples(corrected.url)
        task = corrected
        if target.method != "GET" or task.own:
            return self.enqueue(task)
        in_code = bool(task.cause.guess)
        admission = self._sampler.offer(task.url, len(self.queue), task.cause.page, in_code=in_code)
        if admission.verdict == "park":
            self.checkpoint.note(task, "waiting", task.url)
        if admission.verdict != "take" and not admission.repeat:
            self.progress.skip(Skip.SAMPLED, task.url)
        if admission.verdict != "take":
            return False
        rank = admission.rank + _TRANSLATION_RANK * self._translations.is_foreign(task.url)
        return self.enqueue(replace(task, rank=0 if is_filled else rank)) and not rank

    def enqueue(self, task: Task, fetched: Result | None = None) -> bool:
        if task.key in self._keys:
            return False
        self._keys.add(task.key)
        self._scripted_links.begin(task)
        self._priorities.add(task, fetched, self._scripted_links.waiting_on(task.url))
        self._put(task)
        return True

    def _put(self, task: Task) -> None:
        self.checkpoint.note(task, "queued")
        self.queue.put(task)

    def _priority(self, task: Task) -> float:
        is_awaited = self._awaited and task.key in self._awaited and not self._real_ids.is_denied
        return -math.inf if is_awaited else self._priorities.priority(task)

    def _best_waiting(self) -> float:
        task = self.queue.first("tab")
        return self._priorities.expected(task) if task else 0

    def _promote(self, task: Task) -> bool:
        """A more relevant link to a page that is waiting moves it up."""
        waiting = self.queue.waiting(task) if task.relevance else None
        if waiting and task.relevance > waiting.relevance:
            self._put(replace(waiting, relevance=task.relevance))
        return waiting is not None

    def _finish(self, task: Task) -> None:
        for link in self._scripted_links.finish(task):
            self._consider(link)
        if self._awaited:
            self._awaited.discard(task.key)
        self._fill_in_ids()
        self.queue.finish(task)
        if not self.queue.waiting(task):
            self._priorities.forget(task)

    def _fill_in_ids(self) -> None:
        while not self._awaited and self._real_ids.has_more:
            for described, task in self._real_ids.next_round():
                if described:
                    self.checkpoint.note(task, "waiting", f"described {described.key}")
                if self._is_left_out(task.target, task.cause, task.depth):
                    continue
                if described:
                    self._consider(task)
                else:
                    self.enqueue(task)
                if task.target.method == "GET" and (queued := self.queue.waiting(task)):
                    self._awaited.add(task.key)
                    self.queue.put(queued)  # all later rounds wait for it

    def _follow_up(self, task: Task, result: Result) -> None:
        leads = self._leads.pop(task.key, 0)
        productive = result.productive or bool(leads)
        self._guesses.learn(result.calls)
        self._guesses.learn_examples(result.examples)
        self._guesses.learn_records(result.records)
        self._guesses.learn_bodies(result.bodies)
        self._real_ids.learn(task, result)
        self._priorities.learn(task, result, leads)
        self.reopen(self._denied_reads.learn(task, result))
        done = replace(
            task,
            structure=result.structure or task.structure,
            productive=productive,
            wrote=result.wrote,
            reads=tuple(result.reads),
            finished=time.time(),
        )
        self.checkpoint.note(done, "failed" if result.retry or result.failed else "done")
        self._finished.append(done)
        self.has_finished.set()
        self.progress.session_doubted |= result.doubts_session
        self.progress.rendered += task.lane == "tab" and not task.actions
        if result.error and not result.failed:
            self.checkpoint.note_gap(Gap("page", task.url, result.error))
        elif result.retry and not result.failed:
            self.checkpoint.note_gap(Gap("session", task.url, "the session was lost every time"))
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
                    self.progress.skipped[Skip.SAMPLED].discard(hash(url))
                    self.enqueue(replace(parked, rank=task.rank + 1))
        if result.needs_tab and task.own != PROOF:
            self.enqueue(task.for_tab(result.structure), result)
        for number, rest in enumerate(result.unfinished):
            self._carry_on(task, rest, number)
        if task.lane == "tab":
            self.release_guesses(only_harmless=self.checkpoint.budget.yields.effort < _GUESSES_EFFORT)

    def _carry_on(self, task: Task, rest: Unfinished, number: int) -> None:
        if task.round >= _MOST_ROUNDS:
            self.checkpoint.note_gap(
                Gap("limit", url_shape(task.url), "it has more controls than were tried")
            )
            return
        later = replace(
            task,
            actions=rest.actions,
            load_effort=rest.load_effort,
            round=task.round + 1,
            attempts=0,
            after=f"{task.key} {number}{'+' * task.attempts}",
        )
        if rest.url != task.url:
            later = replace(later, target=Hint(rest.url, "view"), cause=Cause(), depth=task.depth + 1)
            later = replace(later, own=task.own if task.shows_own(rest.url) else "")
        if 0 <= self.settings.depth < later.depth:
            self.progress.skip(Skip.DEPTH, ("GET", later.url))
        elif self._translations.is_translation(later.url):
            self.progress.skip(Skip.TRANSLATION, later.url)
        else:
            self.enqueue(later)

    def _is_needless(self, task: Task) -> bool:
        """What was worth queueing may no longer be worth doing."""
        every_page = self.settings.sampling.mode == "exact" or self.settings.renders_every_page
        if every_page or task.own or task.attempts or not task.depth:
            return False
        if task.lane == "tab" and not task.round and self._translations.is_translation(task.url):
            return True
        return self._priorities.is_spent(task) or (
            self._is_sampled(task) and self._sampler.has_enough(task.url)
        )

    def _is_sampled(self, task: Task) -> bool:
        return _is_first_read(task) and not task.own

    def _is_new_page(self, task: Task) -> bool:
        return (
            _is_first_read(task)
            and not task.attempts
            and task.target.role == "page"
            and task.target.source != "redirect"
        )
