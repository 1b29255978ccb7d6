"""What the coordinator must remember because no one worker sees the whole crawl."""

from msgspec.structs import replace

from addon.cause import Control
from addon.guard.harm import Harm
from addon.guard.memory import Memory
from addon.records import Record
from dedup import Request, operations
from explorer.task import Task
from explorer.tried import Ticket, Tried


class Claims:
    """The tries that each running task has taken, and on which worker."""

    def __init__(self, tried: Tried) -> None:
        self._tried = tried
        self._taken: dict[int, dict[Ticket, str]] = {}

    def begin(self, task: Task) -> None:
        self._taken[int(task.key, 16)] = {}

    async def claim(self, ticket: Ticket, owner: int, worker: str) -> bool:
        """A worker that thaws after its task was finished gets nothing."""
        if granted := owner in self._taken and await self._tried.claim(ticket, owner):
            self._taken[owner][ticket] = worker
        return granted

    async def end(self, task: Task, finisher: str) -> None:
        """Frees the tries that a lost worker took and its successor did not get to."""
        for ticket, worker in self._taken.pop(int(task.key, 16), {}).items():
            if finisher and worker != finisher:
                await self._tried.release(ticket)


def _call(request: Request) -> str:
    return " ".join((request.method, *(name for each in operations(request) for name in each.names)))


class HeldRoutes:
    """A route that one worker held for its control's words must not be sent by another, which has none."""

    def __init__(self) -> None:
        self._memory = Memory()

    def learn(self, record: Record) -> None:
        if record.cause == "hint":
            return
        if record.outcome == "held":
            self._memory.hold(_call(record.request), record.url, Harm(record.risk, record.reason))
        elif record.method == "GET" and (record.steps or record.cause == "load"):
            self._memory.vouch(record.url)

    def warn(self, task: Task) -> Task:
        """Adds the evidence that the worker's guard lacks."""
        target, control = task.target, task.cause.control
        if not self._memory or (control and control.label.strip()):
            return task
        call = _call(Request(target.method, target.url, target.headers, target.body))
        if harm := self._memory.recall(call, target.url, exact=False):
            return replace(task, cause=replace(task.cause, control=Control(harm.risk, confirm=harm.reason)))
        return task
