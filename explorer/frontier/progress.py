"""A crawl's running figures, and what stands between it and a complete ending."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from enum import StrEnum
from time import monotonic

from addon.protocol.events import Exchange
from addon.protocol.records import Counts, Record

_NEWEST_FINDS = 5


class Skip(StrEnum):
    """Why a link, page or control was left alone."""

    SCOPE = "links beyond the scope, or excluded"
    FILTER = "links left out by a filter"
    DEPTH = "links deeper than --depth"
    SAMPLED = "URLs of a kind that was sampled enough"
    NO_TAB = "pages that got no tab, since others like them gave nothing new"
    TRANSLATION = "views in another language"
    SENT = "guesses at a write that a tab had sent"
    CONTROL = "controls like others that gave nothing new"


class SessionStatus(StrEnum):
    NONE = "not logged in"
    UNCONFIRMED = "given, but not confirmed yet"
    ALIVE = "logged in"
    RENEWED = "logged in again, after it was lost"
    LOST = "lost"


@dataclass
class Progress:
    pages: int = 0
    rendered: int = 0  # pages that a tab loaded
    queued: int = 0
    counts: Counts = field(default_factory=Counts)
    stopped_by: str = ""  # the limit or signal, such as "--max-pages 10 was reached"
    hosts_down: dict[str, str] = field(default_factory=dict)  # each origin, with its last failure
    session_doubted: bool = False
    missed: int = 0  # tasks whose requests kept failing
    skipped: defaultdict[Skip, set[int]] = field(default_factory=lambda: defaultdict(set))
    started: float = field(default_factory=monotonic)
    # For the live display.
    session: SessionStatus = SessionStatus.NONE
    in_tabs: dict[str, tuple[str, float]] = field(default_factory=dict)  # by task: its URL, and since when
    newest: deque[Exchange | Record] = field(default_factory=lambda: deque(maxlen=_NEWEST_FINDS))

    @property
    def seconds(self) -> float:
        return monotonic() - self.started

    def note_event(self, event: object, _task: object) -> None:
        if isinstance(event, Exchange) and event.novel:
            self.newest.append(event)

    def skip(self, reason: Skip, what: object) -> bool:
        """Returns whether it is the first time."""
        known = self.skipped[reason]
        is_new = hash(what) not in known
        known.add(hash(what))
        return is_new
