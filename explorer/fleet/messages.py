"""What coordinators and workers say to each other through Redis. A job is a crawl, or a task service."""

from typing import Literal

import msgspec

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from addon.protocol.records import Storable
from explorer.http.cookie import Cookie
from explorer.http.cookies import Stored
from explorer.settings import Settings
from explorer.tasks.control_budget import Appraisal
from explorer.tasks.task import Lane, Result, Task
from explorer.tasks.yields import Gain, Trial

# From a coordinator


class JobConfig(msgspec.Struct, frozen=True):
    """What a worker must know before its first task of a job."""

    kind: Literal["crawl", "service"]
    version: str  # of Gillnet
    settings: Settings  # with no path in them
    policy: Policy
    files: dict[str, str] = {}  # the content of the file that a setting named
    login_script: str = ""  # a digest, by which a worker knows its own copy


class JobStatus(msgspec.Struct, frozen=True):
    """The changing part of a job."""

    title: str
    active: tuple[str, ...] = ()  # the workers that may take tasks
    shares: int = 1  # each keeps to this fraction of the rate limits
    waiting: int = 0
    issued: int = 0
    done: int = 0


class SharedSession(msgspec.Struct, frozen=True):
    version: int = 0  # grows with every change
    generation: int = 0  # grows with every sign-in
    state: Stored = {}


class Order(msgspec.Struct, frozen=True):
    """One lease of a task. A task that is issued again gets a new id, so the old holder no longer counts."""

    id: int
    task: Task
    session: int  # the version of the session that it needs
    lessons: int = 0  # how many of the job's lessons the guard must know first


# Whose turn it is to sign in. "outdated" says that another worker has done it meanwhile.
SignInTurn = Literal["yours", "wait", "outdated"]


class Answer(msgspec.Struct, frozen=True):
    question: int
    granted: bool = False
    appraisal: Appraisal = Appraisal([])
    turn: SignInTurn = "wait"


# From a worker


class Presence(msgspec.Struct, frozen=True):
    name: str
    slots: dict[Lane, int]
    busy: int = 0
    done: int = 0
    rate: float = 0  # tasks a second, lately
    shares: dict[str, int] = {}  # by job: the `JobStatus.shares` that it keeps to
    refusals: dict[str, str] = {}  # by job: why it takes no part


class Done(msgspec.Struct, frozen=True, tag=True):
    order: int
    result: Result | None  # None hands the task back


class Discovery(msgspec.Struct, frozen=True, tag=True):
    task: Task | None
    hints: list[Hint]
    cause: Cause


class AskToAppraise(msgspec.Struct, frozen=True, tag=True):
    trials: list[Trial]
    owner: int


class AskClaim(msgspec.Struct, frozen=True, tag=True):
    trial: Trial
    owner: int


class AskToSignIn(msgspec.Struct, frozen=True, tag=True):
    generation: int


Ask = AskToAppraise | AskClaim | AskToSignIn


class Question(msgspec.Struct, frozen=True, tag=True):
    """Safe to repeat, since an answer can get lost."""

    id: int
    about: Ask


class Release(msgspec.Struct, frozen=True, tag=True):
    trial: Trial


class Score(msgspec.Struct, frozen=True, tag=True):
    trial: Trial
    gain: Gain


class CookieChanges(msgspec.Struct, frozen=True, tag=True):
    generation: int
    changed: list[Cookie]
    removed: list[Cookie]


class SignedIn(msgspec.Struct, frozen=True, tag=True):
    """Ends a turn at signing in."""

    state: Stored | None = None  # None when it failed, or was interrupted
    landing: list[str] = []
    error: str = ""


Report = Done | Discovery | Storable | Question | Release | Score | CookieChanges | SignedIn


class Post(msgspec.Struct, frozen=True):
    """Reports arrive in the order that they were made, so a task's records come before its Done."""

    worker: str
    number: int  # a post that was sent twice is read once
    reports: list[Report]
