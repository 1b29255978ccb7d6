"""The unit of work, what comes of it, and what a running task reports to."""

import re
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Literal, Protocol

import msgspec

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, Failure
from addon.protocol.page_model import Hint, Identifiers
from addon.protocol.records import Gap
from addon.scope import Scope
from dedup.urls import after_origin
from explorer.tasks.control_budget import ControlBudget
from explorer.tasks.pending_action import PendingAction, is_doubtful
from explorer.tasks.yields import Gain

START = "start"  # the source of a start URL's hint
Lane = Literal["fetch", "tab"]  # done by the HTTP client, or by the browser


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
    # The controls that an earlier task left to this one.
    actions: tuple[PendingAction, ...] = msgspec.field(default=(), name="items")
    load_effort: float = 0  # of getting back to them
    round: int = 0  # grows when a tab leaves part of a page for later, or comes back to it
    attempts: int = 0
    after: str = ""  # the key of the task that this one carries on from
    fetched: bool = False  # the HTTP client has had the page, and found that it needs a tab
    script: str = ""  # runs once the page has settled
    relevance: float = 0  # by the user's keywords
    name: str = ""  # the id that the task service gave it
    beyond: int = 0  # how many links outside the scope it lies
    own: str = ""  # the noun and id of the record whose page it is, if the crawl created that
    # What the frontier learnt from it, kept for a resumed crawl.
    structure: int | None = None
    productive: bool = msgspec.field(default=False, name="fruitful")
    finished: float = 0  # seconds since the epoch
    wrote: bool = False
    reads: tuple[Read, ...] = ()

    @property
    def url(self) -> str:
        return self.target.url

    @property
    def key(self) -> str:
        identity = (self.lane, self.target.method, self.url, self.target.body, self.round, self.after)
        return blake2b(msgspec.json.encode(identity), digest_size=7).hexdigest()

    def shows_own(self, url: str) -> bool:
        """Whether a view that it has led to is still about its record of ours."""
        id = re.escape(self.own.partition(" ")[2])
        return bool(id and re.search(rf"[/=]{id}(?![a-z0-9-])|[a-z]{id}$", after_origin(url).lower()))

    @property
    def is_doubtful(self) -> bool:
        """Whether it is left only with controls that seldom give anything."""
        return bool(self.actions) and all(is_doubtful(action.group) for action in self.actions)

    def for_tab(self, structure: int | None) -> "Task":
        """The task that follows a fetch, when the page needs a browser."""
        return msgspec.structs.replace(self, lane="tab", attempts=0, structure=structure, fetched=True)

    @property
    def number(self) -> int:
        """Its key, as the owner of a trial."""
        return int(self.key, 16)


class FailedRequest(msgspec.Struct, frozen=True):
    """A request in scope that got no usable answer, so that its task may have missed something."""

    method: str
    url: str
    status: int  # 0 if there was no answer
    reason: str
    failure: Failure = ""


class Unfinished(msgspec.Struct, frozen=True):
    """Controls of one view that a tab did not get to."""

    url: str
    actions: tuple[PendingAction, ...]
    load_effort: float


class Result(msgspec.Struct, omit_defaults=True):
    status: int = 0
    structure: int | None = None
    error: str = ""
    retry: bool = False  # with no error, because the session was lost meanwhile
    needs_tab: bool = False
    productive: bool = False  # a control or form gave something new
    gain: Gain = Gain()  # of a tab's task as a whole
    # What a fetched page has to operate, as traits for the yield model.
    forms: tuple[str, ...] = ()
    sendable_forms: tuple[str, ...] = ()  # those of them that the guard would not hold
    parts: tuple[str, ...] = ()
    is_shell: bool = False  # its script draws it, so these say little
    wrote: bool = False  # a new kind of write was delivered
    relevance: int = 0  # of the page's text, by the user's keywords
    reads: list[Read] = []
    calls: set[tuple[str, str]] = set()  # method and URL shape of what the tab sent, other than for pages
    records: dict[str, tuple[Identifiers, ...]] = {}  # what JSON answers listed, by URL
    bodies: dict[str, dict[str, bytes]] = {}  # what writes to those URLs could send, by method
    examples: list[str] = []  # a URL for each new kind of data that it read
    token_areas: set[str] = set()  # the `area_of` each call that worked with a page's token
    unfinished: list[Unfinished] = []
    failed: list[FailedRequest] = []
    doubts_session: bool = False  # a start page has asked for a login
    gaps: list[Gap] = []
    page: Exchange | None = None  # the answer to a fetch, in a link audit
    kept: dict[str, str] = {}  # rows of the store's `pages` table, by kind

    @property
    def is_denied(self) -> bool:
        return self.status in (401, 403)


class SessionRenewed(Exception):
    """The work was done without a session, and must be done again."""


class SessionState(Protocol):
    """What a running task needs of the login session."""

    generation: int  # grows each time the session is found lost
    scope: Scope

    async def check(self, exchanges: Sequence[Exchange], generation: int, url: str) -> None:
        """Raises SessionRenewed when the exchanges show that the session was lost."""


class Scheduler(Protocol):
    """What a running task reports to: the frontier itself, or a fleet's connection to it."""

    budget: ControlBudget

    def discover(self, task: Task | None, hints: Iterable[Hint], cause: Cause) -> None:
        """Takes what `task` has led to. `cause` names the page, and the action if there was one."""


class Source(Protocol):
    """Where a worker gets its tasks."""

    async def claim(self, lane: Lane) -> Task: ...

    async def complete(self, task: Task, result: Result) -> None: ...
