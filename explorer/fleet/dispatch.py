"""The coordinator's end of a job: issues tasks, hears the reports, and issues again what was lost."""

import asyncio
import itertools
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from time import monotonic
from typing import NamedTuple

import msgspec

from addon.protocol.records import Lesson
from explorer.errors import UserError
from explorer.fleet.broker import TICK_SECONDS, Batch, Broker, Interrupted
from explorer.fleet.messages import (
    Answer,
    Done,
    JobConfig,
    JobStatus,
    Order,
    Post,
    Presence,
    Report,
    SharedSession,
)
from explorer.fleet.notices import Notices
from explorer.fleet.rate_shares import RateShares
from explorer.system.concurrency import run_until_first, task_group
from explorer.tasks.task import Lane, Result, Task

_MOST_DEATHS = 3
_LAST_REPORTS_SECONDS = 1


OnReport = Callable[[str, Report], Awaitable[None]]  # given the worker's name


class Completion(NamedTuple):
    result: Result
    worker: str = ""


class _Lease(NamedTuple):
    lane: Lane
    ended: asyncio.Future[Completion | None]  # None: to be issued again


class _WorkerLost(Exception):
    pass


class Dispatch:
    """It trusts Redis with nothing that it cannot make again: after any break, it opens the job anew."""

    def __init__(
        self,
        broker: Broker,
        name: str,
        title: str,
        config: JobConfig,
        capacity: int,
        backlog: Callable[[], int],
        lessons: Sequence[Lesson] = (),
    ) -> None:
        """`name` is the same after a restart, so that what the last run left in Redis can be removed.

        `backlog` counts the unfinished tasks. `lessons` grows, and every worker's guard is taught it.
        """
        self._backlog = backlog
        self.refusal: asyncio.Future[None] = asyncio.Future()  # fails when no worker will take part
        self.session = SharedSession()
        self.rate_shares = RateShares(capacity)
        self._broker = broker
        self._name = name
        self._title = title
        self._config = config
        self._capacity = capacity
        self._lessons = lessons
        self._lessons_shared = 0
        self._notices = Notices()
        self.job = ""
        self._batch = broker.batch(self.job)
        self._unsent = asyncio.Event()
        self._ids = itertools.count(1)
        self._leases: dict[int, _Lease] = {}
        self._last_posts: dict[str, int] = {}
        self._slots: Counter[Lane] = Counter()
        self._taken: Counter[Lane] = Counter()
        self._room_changed = asyncio.Event()
        self._last_chance = asyncio.Lock()
        self._done = 0

    async def run(self, on_report: OnReport) -> None:
        """Runs until cancelled; `close` must follow."""
        while True:
            try:
                await self._open()
                await run_until_first(self._listen(on_report), self._send(), self._watch())
            except Interrupted as error:
                self._notices.say("redis", f"Waiting for Redis at {self._broker.address}: {error}")
                await asyncio.sleep(TICK_SECONDS)

    async def close(self, on_report: OnReport) -> None:
        with suppress(Interrupted):  # then the keys expire
            if self._leases:
                await self._call_off(on_report)
            await self._broker.close_jobs(self._name)

    async def _call_off(self, on_report: OnReport) -> None:
        """Stops the tasks under way, and waits for the records of what they have sent."""
        for order in list(self._leases):
            self._withdraw(order)
        await self._batch.send()
        await run_until_first(self._listen(on_report), asyncio.sleep(_LAST_REPORTS_SECONDS))

    async def serve(
        self,
        lane: Lane,
        claim: Callable[[], Awaitable[Task]],
        complete: Callable[[Task, Completion], Awaitable[None]],
    ) -> None:
        """Claims a task only when a worker has room for it, so that the caller's order decides."""

        async def see_through(task: Task) -> None:
            await complete(task, await self._perform(task))
            self._done += 1
            self._taken[lane] -= 1
            self._room_changed.set()

        async with task_group() as group:
            while True:
                while self._taken[lane] >= self._slots[lane]:
                    self._room_changed.clear()
                    await self._room_changed.wait()
                task = await claim()
                self._taken[lane] += 1
                group.create_task(see_through(task))

    def answer(self, worker: str, answer: Answer) -> None:
        self._outgoing().answer(worker, answer)

    def share(self, session: SharedSession) -> None:
        self.session = session
        self._outgoing().share(session)

    async def _perform(self, task: Task) -> Completion:
        for deaths in range(_MOST_DEATHS):
            async with AsyncExitStack() as turn:
                # Tasks that died together are parted, so that only the guilty one is set aside.
                if deaths == _MOST_DEATHS - 1:
                    await turn.enter_async_context(self._last_chance)
                with suppress(_WorkerLost):
                    while (outcome := await self._issue(task)) is None:
                        pass
                    return outcome
        return Completion(Result(error=f"set aside: {_MOST_DEATHS} workers died or froze while they had it"))

    def _issue(self, task: Task) -> asyncio.Future[Completion | None]:
        if fresh := self._lessons[self._lessons_shared :]:
            self._outgoing().teach(fresh)
            self._lessons_shared += len(fresh)
        order = Order(next(self._ids), task, self.session.version, self._lessons_shared)
        lease = self._leases[order.id] = _Lease(task.lane, asyncio.Future())
        self._outgoing().issue(order)
        return lease.ended

    def _withdraw(self, order: int) -> asyncio.Future[Completion | None] | None:
        """Returns the lease's future, unless it has ended before."""
        if lease := self._leases.pop(order, None):
            self._outgoing().withdraw(order, lease.lane)
        return lease.ended if lease and not lease.ended.done() else None

    def _outgoing(self) -> Batch:
        self._unsent.set()
        return self._batch

    async def _open(self) -> None:
        await self._broker.close_jobs(self._name)
        self.job = f"{self._name}-{secrets.token_hex(2)}"
        await self._broker.open_job(self.job, self._config)
        self.rate_shares = RateShares(self._capacity)
        for order in list(self._leases):
            if ended := self._withdraw(order):
                ended.set_result(None)
        self._batch, self._lessons_shared = self._broker.batch(self.job), 0
        self.share(self.session)

    async def _send(self) -> None:
        while True:
            await self._unsent.wait()
            self._unsent.clear()
            batch, self._batch = self._batch, self._broker.batch(self.job)
            await batch.send()

    async def _listen(self, on_report: OnReport) -> None:
        while True:
            for text in await self._broker.read_posts(self.job):
                try:
                    post = msgspec.json.decode(text, type=Post)
                except msgspec.DecodeError as error:  # the leases of its tasks will lapse
                    self._notices.say("post", f"A worker's report could not be read: {error}")
                    continue
                if post.number <= self._last_posts.get(post.worker, 0):
                    continue
                self._last_posts[post.worker] = post.number
                for report in post.reports:
                    if not isinstance(report, Done):
                        await on_report(post.worker, report)
                    elif ended := self._withdraw(report.order):
                        ended.set_result(Completion(report.result, post.worker) if report.result else None)

    async def _watch(self) -> None:
        while True:
            self._admit(await self._broker.workers())
            rate_shares, issued = self.rate_shares, len(self._leases)
            waiting = max(0, self._backlog() - issued)
            status = JobStatus(
                self._title, rate_shares.active, rate_shares.shares, waiting, issued, self._done
            )
            await self._broker.renew_job(self.job, status)
            for order in await self._broker.lapsed_orders(self.job):
                if ended := self._withdraw(order):
                    ended.set_exception(_WorkerLost())
            self._notices.clear("redis")
            await asyncio.sleep(TICK_SECONDS)

    def _admit(self, workers: dict[str, Presence]) -> None:
        refusals = {
            name: each.refusals[self.job] for name, each in workers.items() if self.job in each.refusals
        }
        shares = {
            name: each.shares.get(self.job, 0) for name, each in workers.items() if name not in refusals
        }
        self.rate_shares.update(shares, monotonic())
        self._slots = sum((Counter(workers[name].slots) for name in self.rate_shares.active), Counter())
        self._room_changed.set()
        for name, reason in refusals.items():
            message = f"The worker {name} takes no part: {reason}"
            if shares or self._config.kind == "service":
                self._notices.say(name, message)
            elif not self.refusal.done():
                self.refusal.set_exception(UserError(message))
        if workers:
            self._notices.clear("workers")
        else:
            self._notices.say("workers", "Waiting for a worker. Start one with: gillnet worker --queue URL")
