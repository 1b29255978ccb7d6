"""`gillnet worker`: joins every job in Redis, and shares its tabs among them."""

import asyncio
import secrets
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from explorer.fleet.assignment import Assignment, RunnerFactory
from explorer.fleet.broker import TICK_SECONDS, Broker, Interrupted
from explorer.fleet.messages import Order, Presence
from explorer.fleet.notices import Notices
from explorer.system.concurrency import task_group
from explorer.tasks.task import Lane

_RATE_SECONDS = 10
_LEAVING_SECONDS = 3


class Node:
    def __init__(self, broker: Broker, slots: dict[Lane, int], make_runner: RunnerFactory) -> None:
        self.name = f"{socket.gethostname()}-{secrets.token_hex(3)}"
        self._broker = broker
        self._slots = slots
        self._make_runner = make_runner
        self._notices = Notices()
        self._assignments: dict[str, Assignment] = {}
        self._turns = {lane: asyncio.Semaphore(count) for lane, count in slots.items()}
        self._freed = {lane: asyncio.Event() for lane in slots}
        self._done = 0
        self._lately: deque[float] = deque()
        self._leaving = False

    async def run(self, stop: asyncio.Event) -> None:
        """When stopped, hands its tasks back so that nobody waits for their leases to lapse."""
        async with task_group() as self._group:
            loops = [self._group.create_task(self._pull(lane)) for lane in self._slots]
            beating = self._group.create_task(self._beat())
            await stop.wait()
            self._leaving = True
            beating.cancel()
            with suppress(Interrupted, TimeoutError):
                async with asyncio.timeout(_LEAVING_SECONDS):
                    await asyncio.gather(*(each.hand_back() for each in self._assignments.values()))
                    await asyncio.gather(*loops)  # a read that is under way may still bring an order
                    await asyncio.gather(*(each.hand_back() for each in self._assignments.values()))
                    await self._broker.leave(self.name)
            for loop in loops:
                loop.cancel()
            for assignment in self._assignments.values():
                assignment.end()

    async def _beat(self) -> None:
        while True:
            try:
                await self._follow_jobs()
                await self._broker.attend(self._presence())
                self._notices.clear("redis")
            except Interrupted as error:
                self._notices.say("redis", f"Waiting for Redis at {self._broker.address}: {error}")
            for assignment in self._assignments.values():
                with suppress(Interrupted):
                    await assignment.extend_leases()
            await asyncio.sleep(TICK_SECONDS)

    async def _follow_jobs(self) -> None:
        jobs = await self._broker.jobs()
        for job in self._assignments.keys() - jobs.keys():
            self._assignments.pop(job).end()
        for job, status in jobs.items():
            if job not in self._assignments:
                self._assignments[job] = Assignment(self._broker, job, self.name, status)
                self._group.create_task(self._assignments[job].run(self._make_runner))
            self._assignments[job].status = status

    def _presence(self) -> Presence:
        while self._lately and self._lately[0] < monotonic() - _RATE_SECONDS:
            self._lately.popleft()
        jobs = self._assignments.items()
        return Presence(
            self.name,
            self._slots,
            busy=sum(map(self._held, self._slots)),
            done=self._done,
            rate=len(self._lately) / _RATE_SECONDS,
            shares={job: each.shares for job, each in jobs},
            refusals={job: each.refusal for job, each in jobs if each.refusal},
        )

    def _held(self, lane: Lane) -> int:
        return sum(len(each.held[lane]) for each in self._assignments.values())

    async def _pull(self, lane: Lane) -> None:
        while not self._leaving:
            room = self._slots[lane] - self._held(lane)
            jobs = [job for job, each in self._assignments.items() if each.takes_tasks]
            if room > 0 and jobs:
                with suppress(Interrupted):
                    for job, order in await self._broker.take(jobs, lane, self.name, room):
                        if assignment := self._assignments.get(job):
                            assignment.start(order, self._turns[lane], self._on_end(order))
                    continue
            self._freed[lane].clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK_SECONDS / 2):
                    await self._freed[lane].wait()

    def _on_end(self, order: Order) -> Callable[[bool], None]:
        def note(finished: bool) -> None:
            self._freed[order.task.lane].set()
            if finished:
                self._done += 1
                self._lately.append(monotonic())

        return note
