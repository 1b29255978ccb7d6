"""What is stored about traffic. A fleet worker sends these to its coordinator as they are."""

from typing import Any, Literal, Self

import msgspec

from addon.protocol.cause import Cause
from addon.protocol.creation import Creation
from addon.protocol.events import Outcome
from addon.protocol.finding import Finding
from dedup.request import Request

Headers = tuple[tuple[str, str], ...]
GapKind = Literal[
    "page",  # it did not load, or a request of it kept failing
    "view",  # it loaded, but its script showed nothing
    "session",  # the login was lost
    "form",
    "control",
    "trap",
    "limit",
]
LeadKind = Literal["navigation", "write", "data"]

NEVER_ACCEPTED = " was never accepted: "  # in a form's gap, between its step and the site's message
MERELY_EMPTY = "it stayed empty"  # a view's gap when nothing failed, so that the page may be meant to
DESCRIBED = "description"  # the cause of a request that an imported API description lists


class Record(msgspec.Struct, kw_only=True, omit_defaults=True, tag=True, gc=False):
    """A request in scope, why it was made, and what became of it."""

    method: str
    url: str
    headers: Headers = ()
    body: bytes = b""
    time: float = 0  # seconds since the epoch
    count: int = 1  # how often it was made; 0 brings the answer to a request that is already counted
    cause: str = "manual"  # a CauseKind, DESCRIBED, or "manual" for the user's own traffic
    page: str = ""
    steps: tuple[str, ...] = ()
    outcome: Outcome = "delivered"
    risk: str = ""
    rule: str = ""  # the guard's, which gave the verdict
    reason: str = ""
    evidence: Cause | None = None  # all that the guard knew of the cause, so that it can judge again
    status: int = 0
    content_type: str = ""
    structure: int | None = None
    response_headers: Headers = ()
    asks_password: bool = False  # the response has a password field, so it may be a login form in its place
    response_body: bytes | None = None  # decompressed; the store's readers leave it out
    id: int = 0  # its row, once read from the store

    @classmethod
    def of(cls, request: Request, cause: Cause | None, **fields: Any) -> Self:
        """With no cause, it is the user's own."""
        if cause:
            fields = {
                "cause": cause.kind,
                "page": cause.page,
                "steps": cause.steps,
                "evidence": cause.evidence(),
            } | fields
        fields = {"url": request.url, "page": request.header("referer")} | fields
        return cls(method=request.method, headers=request.headers, body=request.body, **fields)

    @property
    def request(self) -> Request:
        return Request(self.method, self.url, self.headers, self.body)

    @property
    def cause_again(self) -> Cause:
        """What the guard judges it by a second time: the evidence that it had the first time."""
        evidence = (
            Cause("replay") if self.evidence is None or self.evidence.kind == "login" else self.evidence
        )
        return msgspec.structs.replace(evidence, page=self.page, steps=self.steps)

    @property
    def risky(self) -> bool:
        return self.outcome == "held" or bool(self.risk)

    @property
    def merit(self) -> int:
        """How much this outcome says about the request. A later one replaces an earlier that said less."""
        if self.outcome != "delivered":
            return 1 if self.outcome == "held" else 0
        if self.status in (304, 401, 403, 429, 503) or (self.asks_password and self.method != "GET"):
            return 2  # these describe the session or the moment, not the request
        return {2: 5, 3: 4}.get(self.status // 100, 3)


class Lead(msgspec.Struct, frozen=True, tag=True):
    """A request beyond the scope: a navigation or write that was stopped, or data that a page fetched."""

    kind: LeadKind
    method: str
    url: str
    page: str = ""


class Gap(msgspec.Struct, frozen=True, tag=True):
    """Something that the crawl could not do."""

    kind: GapKind
    page: str
    detail: str


# All that the recorder stores.
Storable = Record | Lead | Finding | Gap | Creation


class Lesson(msgspec.Struct, frozen=True, omit_defaults=True):
    """One thing that the guard knows of a function: it does harm, pages send it on loading, or it creates.

    Or else what has become of a record that the crawl created.
    """

    fact: Literal["harm", "loaded", "creates", "created"]
    key: str
    risk: str = ""
    reason: str = ""
    creation: Creation | None = None


class Counts(msgspec.Struct, frozen=True):
    kept: int = 0  # entries in requests.jsonl
    merged: int = 0  # requests that an entry stands for, besides itself
    held: int = 0  # entries in risky.jsonl that the guard held
    sent: int = 0  # logged requests that went to the target, repeats included
    risky: int = 0  # all entries in risky.jsonl


class Entry(msgspec.Struct, frozen=True, gc=False):
    """The record that is kept for a kind of request."""

    record: Record
    template: str
    merged: int = 0  # how many other requests it stands for
    variables: tuple[int, ...] = ()  # as in dedup.Group
    rank: int = 0  # 0 for the entry from which a scanner is likely to gain most
    unconfirmed: str = ""  # why it is a guess that stays out of the log
    views: tuple[str, ...] = ()  # the URLs with a route such as #/cart among those that it stands for
