"""Gives a fleet the tasks of one crawl, and acts on what its workers report and ask."""

import asyncio
from functools import partial

from addon.protocol.creation import Creation
from addon.protocol.finding import Finding
from addon.protocol.records import Gap, Lead, Record
from addon.storage.recorder import Recorder
from explorer.auth.session import Session
from explorer.fleet import messages
from explorer.fleet.claims import Claims
from explorer.fleet.dispatch import Completion, Dispatch
from explorer.fleet.sessions import SessionKeeper
from explorer.frontier.strategy import Strategy
from explorer.system.concurrency import run_until_first
from explorer.tasks.task import Lane, Task


class Coordinator:
    def __init__(
        self,
        dispatch: Dispatch,
        strategy: Strategy,
        session: Session,
        recorder: Recorder,
        issuing: asyncio.Lock,
    ) -> None:
        """No task is issued while somebody else holds `issuing`."""
        self._dispatch = dispatch
        self._strategy = strategy
        self._session = session
        self._recorder = recorder
        self._issuing = issuing
        self._keeper = SessionKeeper(session.client.cookies, dispatch)
        self._claims = Claims(strategy.budget)

    async def run(self) -> None:
        dispatch = self._dispatch
        await run_until_first(
            dispatch.run(self._receive),
            dispatch.refusal,
            dispatch.serve("fetch", partial(self._claim, "fetch"), self._complete),
            dispatch.serve("tab", partial(self._claim, "tab"), self._complete),
        )

    async def close(self) -> None:
        await self._dispatch.close(self._receive)

    async def _claim(self, lane: Lane) -> Task:
        task = await self._strategy.claim(lane)
        async with self._issuing:
            self._claims.begin(task)
        return task

    async def _complete(self, task: Task, completion: Completion) -> None:
        await self._claims.end(task, completion.worker)
        await self._strategy.complete(task, completion.result)

    async def _receive(self, worker: str, report: messages.Report) -> None:
        match report:
            case Record() | Lead() | Finding() | Gap() | Creation():
                if self._recorder.add(report) and isinstance(report, Record):
                    self._strategy.frontier.progress.newest.append(report)
            case messages.Discovery(task, hints, cause):
                self._strategy.discover(task, hints, cause)
            case messages.Question(id, about):
                self._dispatch.answer(worker, await self._answer(id, worker, about))
            case messages.Release(trial):
                await self._strategy.budget.release(trial)
            case messages.Score(trial, gain):
                await self._strategy.budget.score(trial, gain)
            case messages.CookieChanges():
                await self._keeper.merge(report)
            case messages.SignedIn():
                await self._keeper.end_turn(worker, report)
                await self._session.take_over()
                self._strategy.frontier.start_at(report.landing)

    async def _answer(self, id: int, worker: str, about: messages.Ask) -> messages.Answer:
        match about:
            case messages.AskToAppraise(trials, owner):
                return messages.Answer(id, appraisal=await self._strategy.budget.appraise(trials, owner))
            case messages.AskClaim(trial, owner):
                return messages.Answer(id, await self._claims.claim(trial, owner, worker))
            case messages.AskToSignIn():
                return messages.Answer(id, turn=self._keeper.grant_turn(worker, about))
