"""A crawl whose tasks go to a fleet. Frontier, dedup and output folder stay here."""

import asyncio
import secrets
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from addon.protocol.finding import Finding
from addon.protocol.records import Counts, Lead, Record
from addon.storage.recorder import Recorder
from dedup.urls import origin
from explorer.engine.crawl import Crawl
from explorer.engine.worker import Worker
from explorer.errors import UserError
from explorer.fleet.broker import Broker
from explorer.fleet.claims import Claims
from explorer.fleet.dispatch import Completion, Dispatch
from explorer.fleet.job_config import job_config
from explorer.fleet.messages import (
    Answer,
    AskClaim,
    AskOpen,
    AskToSignIn,
    CookieChanges,
    Discovery,
    Question,
    Release,
    Report,
    Score,
    SignedIn,
)
from explorer.fleet.rate_shares import most_workers
from explorer.fleet.sessions import SessionKeeper
from explorer.http.proxy import EventHandler, Proxy
from explorer.settings import Settings
from explorer.system.concurrency import run_until_first
from explorer.tasks.task import Lane, Task


class FleetCrawl(Crawl):
    """Its own worker has no browser. It only settles the start URLs, and tries the list of paths."""

    _recorder: Recorder
    _dispatch: Dispatch

    def __init__(self, settings: Settings) -> None:
        if settings.attach:
            raise UserError("--attach and --queue do not go together: each worker has its own proxy.")
        super().__init__(replace(settings, queue=""))  # settings are stored, and this one holds a password
        self._broker = Broker(settings.queue)
        self._probing = asyncio.Lock()
        self._redis = AsyncExitStack()
        self._files = AsyncExitStack()

    async def run(self) -> None:
        await self._redis.enter_async_context(self._broker)
        await super().run()

    async def close(self) -> None:
        async with self._files:
            try:
                await self._redis.aclose()
            finally:
                await super().close()

    def _new_worker(self) -> Worker:
        return Worker(replace(self.settings, mode="static"), self._cookies, self._policy.marker, self._record)

    async def _start_proxy(self, listener: EventHandler) -> Proxy:
        return await Worker.start_proxy(self.settings, None, listener)

    def _folder(self, worker: Worker) -> Path:
        self._recorder = Recorder(Path(self.settings.output).absolute())
        self._files.callback(self._recorder.close)
        self._recorder.configure(self._policy)
        return self._recorder.store.folder

    async def _sign_in(self, worker: Worker, start: str) -> None:
        self._cookies.signs.start = start  # the worker that gets the first task does it

    async def _probe(self, worker: Worker) -> None:
        """Waits for a quiet fleet, since this is sent at the full rate."""
        await self.frontier.queue.idle.wait()
        async with self._probing:
            await super()._probe(worker)

    async def _flush(self, worker: Worker) -> Counts:
        self._recorder.commit()
        return self._recorder.counts

    async def _compact(self, worker: Worker) -> None:
        self._recorder.compact()

    async def _serve(self, worker: Worker) -> None:
        store = self.checkpoint.store
        store.set("job", name := store.get("job") or secrets.token_hex(6))
        config = job_config("crawl", self.settings, self._policy)
        title = f"the crawl of {origin(self._urls[0])}"
        capacity, lessons = most_workers(self._policy), self._recorder.memory.lessons
        self._dispatch = dispatch = Dispatch(self._broker, name, title, config, capacity, lessons)
        self._redis.push_async_callback(dispatch.close)
        self._keeper = SessionKeeper(self._cookies, dispatch)
        self._claims = Claims(self.frontier.budget)
        dispatch.on_report, dispatch.backlog = self._receive, self.frontier.queue.__len__
        await run_until_first(
            dispatch.run(),
            dispatch.refusal,
            dispatch.serve("fetch", partial(self._claim, "fetch"), self._complete),
            dispatch.serve("tab", partial(self._claim, "tab"), self._complete),
        )

    async def _claim(self, lane: Lane) -> Task:
        task = await self.frontier.claim(lane)
        async with self._probing:
            self._claims.begin(task)
        return task

    async def _complete(self, task: Task, outcome: Completion) -> None:
        await self._claims.end(task, outcome.worker)
        await self.frontier.complete(task, outcome.result)

    def _record(self, record: Any) -> None:
        self._recorder.add(record)

    async def _receive(self, worker: str, report: Report) -> None:
        match report:
            case Record() | Lead() | Finding():
                self._record(report)
            case Discovery(task, hints, cause):
                self.frontier.discover(task, hints, cause)
            case Question(id, about):
                self._dispatch.answer(worker, Answer(id, await self._answer(worker, about)))
            case Release(trial):
                await self.frontier.budget.release(trial)
            case Score(barren, fruitful):
                await self.frontier.budget.score(barren, fruitful)
            case CookieChanges():
                await self._keeper.merge(report)
            case SignedIn():
                await self._keeper.end_turn(worker, report)
                self.frontier.start_at(report.landing)

    async def _answer(self, worker: str, about: AskOpen | AskClaim | AskToSignIn) -> list[bool]:
        match about:
            case AskOpen(trials, owner):
                return await self.frontier.budget.open(trials, owner)
            case AskClaim(trial, owner):
                return [await self._claims.claim(trial, owner, worker)]
            case AskToSignIn():
                return self._keeper.grant_turn(worker, about)
