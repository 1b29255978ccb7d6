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
from explorer.engine.crawl import Crawl
from explorer.engine.worker import Worker
from explorer.errors import UserError
from explorer.fleet.broker import Broker
from explorer.fleet.claims import Claims
from explorer.fleet.dispatch import Dispatch, Outcome
from explorer.fleet.job_config import write_brief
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
from explorer.fleet.rate_shares import most_seats
from explorer.fleet.sessions import SessionKeeper
from explorer.http.proxy import Listener, Proxy
from explorer.inputs import origin
from explorer.settings import Settings
from explorer.system.concurrency import first_of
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

    async def _start_proxy(self, listener: Listener) -> Proxy:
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
        store = self.journal.store
        store.set("job", name := store.get("job") or secrets.token_hex(6))
        brief = write_brief("crawl", self.settings, self._policy)
        title = f"the crawl of {origin(self._urls[0])}"
        seats, lessons = most_seats(self._policy), self._recorder.memory.lessons
        self._dispatch = dispatch = Dispatch(self._broker, name, title, brief, seats, lessons)
        self._redis.push_async_callback(dispatch.close)
        self._keeper = SessionKeeper(self._cookies, dispatch)
        self._claims = Claims(self.frontier.tried)
        dispatch.on_report, dispatch.backlog = self._receive, self.frontier.queue.__len__
        await first_of(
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

    async def _complete(self, task: Task, outcome: Outcome) -> None:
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
            case Release(ticket):
                await self.frontier.tried.release(ticket)
            case Score(barren, fruitful):
                await self.frontier.tried.score(barren, fruitful)
            case CookieChanges():
                await self._keeper.merge(report)
            case SignedIn():
                await self._keeper.end_turn(worker, report)
                self.frontier.start_at(report.landing)

    async def _answer(self, worker: str, about: AskOpen | AskClaim | AskToSignIn) -> list[bool]:
        match about:
            case AskOpen(tickets, owner):
                return await self.frontier.tried.open(tickets, owner)
            case AskClaim(ticket, owner):
                return [await self._claims.claim(ticket, owner, worker)]
            case AskToSignIn():
                return self._keeper.grant_turn(worker, about)
