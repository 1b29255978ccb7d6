"""The unit of work, what comes of it, and the board that workers take it from."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Literal, Protocol

import msgspec

from addon.cause import Cause, Control
from addon.hints.model import Hint
from explorer.forms import Value
from explorer.tried import Tried

Lane = Literal["fetch", "tab"]  # done by the HTTP client, or by the browser


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    """One action, with all that is needed to repeat it."""

    key: str  # of the agent's group of controls
    index: int
    gesture: str
    words: Control
    values: tuple[Value, ...] = ()

    def __str__(self) -> str:
        name = self.words.label or self.words.marks[:40]
        return f"{self.gesture} '{name}'" if name else self.gesture


class State(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a tab shows after loading a URL and taking some steps."""

    url: str
    steps: tuple[Step, ...] = ()


class Read(msgspec.Struct, frozen=True):
    """A response that a page is built from. When a write changes it, the page is visited again."""

    url: str
    structure: int


class Task(msgspec.Struct, frozen=True, omit_defaults=True):
    lane: Lane
    target: Hint
    cause: Cause  # where the target was found, and by which words
    depth: int = 0
    rank: int = 0  # how many of its kind came before it
    steps: tuple[Step, ...] = ()
    round: int = 0  # grows when a tab leaves part of a page for later, or comes back to it
    attempts: int = 0
    after: str = ""  # the key of the task that this one carries on from
    fetched: bool = False  # the HTTP client has had the page, and found that it needs a tab
    script: str = ""  # runs once the page has settled
    # What the frontier learnt from it, kept for a resumed crawl.
    structure: int | None = None
    fruitful: bool = False
    reads: tuple[Read, ...] = ()

    @property
    def url(self) -> str:
        return self.target.url

    @property
    def key(self) -> str:
        steps = [(step.key, step.index) for step in self.steps]
        identity = (self.lane, self.target.method, self.url, self.target.body, steps, self.round, self.after)
        return blake2b(msgspec.json.encode(identity), digest_size=7).hexdigest()


class Gap(msgspec.Struct, frozen=True):
    """Something that the crawl could not do."""

    kind: Literal["form", "control", "page", "trap", "limit"]
    page: str
    detail: str


class Result(msgspec.Struct, omit_defaults=True):
    status: int = 0
    structure: int | None = None
    error: str = ""
    retry: bool = False
    needs_tab: bool = False
    fruitful: bool = False  # a control or form gave something new
    wrote: bool = False  # a new kind of write was delivered
    reads: list[Read] = []
    unfinished: list[tuple[State, int]] = []  # each with how much later it may come
    gaps: list[Gap] = []
    kept: dict[str, str] = {}  # rows of the store's `pages` table, by kind


class Board(Protocol):
    """Where a worker gets its tasks: the frontier itself, or a queue in front of it."""

    tried: Tried

    async def claim(self, lane: Lane) -> Task: ...

    def discover(self, task: Task | None, hints: Iterable[Hint], cause: Cause) -> None:
        """Takes what `task` has led to. `cause` names the page, and the action if there was one."""

    async def complete(self, task: Task, result: Result) -> None: ...
