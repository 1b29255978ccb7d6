"""A worker's connection to the coordinator of one job."""

import asyncio
import itertools
from collections.abc import Iterable, Sequence
from functools import partial

import msgspec

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.records import Lesson
from explorer.fleet.broker import Broker, persist
from explorer.fleet.messages import (
    Answer,
    Ask,
    AskClaim,
    AskToAppraise,
    Discovery,
    Question,
    Release,
    Report,
    Score,
    SharedSession,
)
from explorer.system.concurrency import run_until_first
from explorer.tasks.control_budget import Appraisal, ControlBudget
from explorer.tasks.task import Task
from explorer.tasks.yields import Gain, Trial

_ASK_AGAIN_SECONDS = 3
_REPORTS_A_POST = 200

# For the whole process, so that they also grow when a worker joins a job a second time.
_numbers = itertools.count(1)


class CoordinatorClient:
    def __init__(self, broker: Broker, job: str, worker: str) -> None:
        self._broker = broker
        self._job = job
        self._worker = worker
        self._outbox: asyncio.Queue[msgspec.Raw] = asyncio.Queue()
        self._questions: dict[int, asyncio.Future[Answer]] = {}

    async def run(self) -> None:
        await run_until_first(self._post(), self._hear())

    def send(self, report: Report) -> None:
        self._outbox.put_nowait(msgspec.Raw(msgspec.json.encode(report)))

    async def drain(self) -> None:
        """Returns once Redis has all that was sent."""
        await self._outbox.join()

    async def ask(self, about: Ask) -> Answer:
        question = Question(next(_numbers), about)
        answer = self._questions[question.id] = asyncio.Future[Answer]()
        try:
            while not answer.done():
                self.send(question)
                await asyncio.wait([answer], timeout=_ASK_AGAIN_SECONDS)
        finally:
            del self._questions[question.id]
        return answer.result()

    async def session(self) -> SharedSession:
        return await persist(partial(self._broker.session, self._job))

    async def lessons(self, start: int) -> list[Lesson]:
        return await persist(partial(self._broker.lessons, self._job, start))

    async def _post(self) -> None:
        while True:
            reports = [await self._outbox.get()]
            while len(reports) < _REPORTS_A_POST and not self._outbox.empty():
                reports.append(self._outbox.get_nowait())
            post = msgspec.json.encode({"worker": self._worker, "number": next(_numbers), "reports": reports})
            await persist(partial(self._broker.post, self._job, post))
            for _ in reports:
                self._outbox.task_done()

    async def _hear(self) -> None:
        while True:
            answer = await persist(partial(self._broker.read_answer, self._job, self._worker))
            if answer and (waiting := self._questions.get(answer.question)) and not waiting.done():
                waiting.set_result(answer)


class RemoteBudget:
    def __init__(self, coordinator: CoordinatorClient) -> None:
        self._coordinator = coordinator

    async def appraise(self, trials: Sequence[Trial], owner: int) -> Appraisal:
        if not trials:
            return Appraisal([])
        return (await self._coordinator.ask(AskToAppraise(list(trials), owner))).appraisal

    async def claim(self, trial: Trial, owner: int) -> bool:
        return (await self._coordinator.ask(AskClaim(trial, owner))).granted

    async def release(self, trial: Trial) -> None:
        self._coordinator.send(Release(trial))

    async def score(self, trial: Trial, gain: Gain) -> None:
        self._coordinator.send(Score(trial, gain))


class RemoteScheduler:
    """Tasks themselves come and go as orders."""

    def __init__(self, coordinator: CoordinatorClient) -> None:
        self.budget: ControlBudget = RemoteBudget(coordinator)
        self._coordinator = coordinator

    def discover(self, task: Task | None, hints: Iterable[Hint], cause: Cause) -> None:
        if found := list(hints):
            self._coordinator.send(Discovery(task, found, cause))
