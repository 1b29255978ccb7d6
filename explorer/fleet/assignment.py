"""A worker's part in one job: the leases that it holds, and the runner that does their tasks."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import Protocol

import msgspec

from explorer.errors import UserError
from explorer.fleet.broker import TICK_SECONDS, Broker, persist
from explorer.fleet.coordinator_client import CoordinatorClient
from explorer.fleet.messages import Done, JobConfig, JobStatus, Order
from explorer.fleet.notices import tell
from explorer.system.concurrency import run_until_first
from explorer.system.tempdir import private_folder
from explorer.tasks.task import Lane, Result

log = logging.getLogger(__name__)

_IDLE_SECONDS = 60


class Runner(Protocol):
    """Raises UserError when this worker cannot do the job at all."""

    async def keep_to(self, shares: int) -> None:
        """Takes this fraction of the job's rate limits."""

    async def prepare(self) -> None:
        """Starts what the first task would otherwise wait for."""

    async def perform(self, order: Order) -> Result: ...

    async def rest(self) -> None:
        """Closes browser and proxy. The next task starts them again."""


RunnerFactory = Callable[
    [JobConfig, CoordinatorClient, Path], Runner
]  # the path is a private folder for the job


class Assignment:
    def __init__(self, broker: Broker, job: str, worker: str, status: JobStatus) -> None:
        self.status = status
        self.shares = 0  # of `status`, once the runner keeps to them
        self.refusal = ""
        self.held: defaultdict[Lane, dict[int, asyncio.Task[None]]] = defaultdict(dict)
        self._broker = broker
        self._job = job
        self._worker = worker
        self._coordinator = CoordinatorClient(broker, job, worker)
        self._runner: Runner | None = None
        self._ended = asyncio.Event()
        self._last_busy = monotonic()

    @property
    def takes_tasks(self) -> bool:
        return self._worker in self.status.active and self.shares >= self.status.shares and not self.refusal

    async def run(self, make_runner: RunnerFactory) -> None:
        with private_folder("gillnet-job-") as folder:
            try:
                await run_until_first(
                    self._ended.wait(), self._coordinator.run(), self._attend(make_runner, Path(folder))
                )
            finally:
                await self._cancel_tasks()
                if self._runner:
                    await self._runner.rest()

    def end(self) -> None:
        self._ended.set()

    def start(self, order: Order, turns: asyncio.Semaphore, on_end: Callable[[bool], None]) -> None:
        """`on_end` is told whether the task was finished."""
        held = self.held[order.task.lane]

        def forget(task: asyncio.Task[None]) -> None:
            del held[order.id]
            self._last_busy = monotonic()
            on_end(not task.cancelled())

        held[order.id] = asyncio.create_task(self._carry_out(order, turns))
        held[order.id].add_done_callback(forget)

    async def extend_leases(self) -> None:
        """Stops the tasks that were given to another worker meanwhile."""
        for lane, held in list(self.held.items()):
            if orders := list(held):
                standing = await self._broker.extend_leases(self._job, lane, self._worker, orders)
                for order in held.keys() & set(orders) - standing:
                    held[order].cancel()

    async def hand_back(self) -> None:
        for order in await self._cancel_tasks():
            self._coordinator.send(Done(order, None))
        await self._coordinator.drain()

    async def _cancel_tasks(self) -> list[int]:
        tasks = {order: task for held in self.held.values() for order, task in held.items()}
        for task in tasks.values():
            task.cancel()
        await asyncio.gather(*tasks.values(), return_exceptions=True)
        return list(tasks)

    async def _attend(self, make_runner: RunnerFactory, folder: Path) -> None:
        try:
            self._runner = runner = make_runner(await self._read_config(), self._coordinator, folder)
            tell(f"Joined {self.status.title}.")
            await self._keep_to_shares(runner)
            await runner.prepare()
            while True:
                await self._keep_to_shares(runner)
                if not any(self.held.values()) and monotonic() - self._last_busy > _IDLE_SECONDS:
                    await runner.rest()
                await asyncio.sleep(TICK_SECONDS / 2)
        except Exception as error:  # one bad job must not take the worker from the others
            self._refuse(error)
            await self._ended.wait()

    async def _keep_to_shares(self, runner: Runner) -> None:
        if self.shares != (shares := self.status.shares):
            await runner.keep_to(shares)
            self.shares = shares

    async def _read_config(self) -> JobConfig:
        own = version("gillnet")
        try:
            config = await persist(partial(self._broker.config, self._job))
            if config.version == own:
                return config
        except msgspec.DecodeError:
            pass
        raise UserError(f"It runs Gillnet {own}, and the coordinator another version.")

    async def _carry_out(self, order: Order, turns: asyncio.Semaphore) -> None:
        assert self._runner
        try:
            async with turns:
                self._coordinator.send(Done(order.id, await self._runner.perform(order)))
        except UserError as error:
            self._refuse(error)
            self._coordinator.send(Done(order.id, None))
        except Exception as error:
            log.debug("%s failed", order.task.url, exc_info=True)
            self._coordinator.send(Done(order.id, Result(retry=True, error=f"the worker failed: {error!r}")))

    def _refuse(self, error: Exception) -> None:
        if not self.refusal:
            self.refusal = str(error) if isinstance(error, UserError) else repr(error)
            tell(f"Left {self.status.title}: {self.refusal}")
