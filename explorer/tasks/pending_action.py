"""A control that is still to be tried, and the way to it. It can travel in a task."""

from collections.abc import Iterable
from enum import IntEnum, auto

import msgspec

from addon.guard import signs_out, sounds_harmful
from addon.protocol.cause import Control
from addon.protocol.page_model import Field
from explorer.forms import Value
from explorer.tasks.agent_reports import ControlGroup, Gesture
from explorer.tasks.step_words import step_words
from explorer.tasks.words import says


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    """One action, with all that is needed to repeat it."""

    key: str  # of the agent's group of controls
    index: int
    gesture: Gesture
    words: Control
    values: tuple[Value, ...] = ()
    wrote: bool = False  # it has changed something on the server, so it is never repeated

    def __str__(self) -> str:
        return step_words(self.gesture, self.words)


class State(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a tab shows after loading a URL and taking some steps."""

    url: str
    steps: tuple[Step, ...] = ()
    via: "State | None" = None  # the steps on which the page's router went to `url`

    @property
    def follows_write(self) -> bool:
        return bool(self.steps) and self.steps[-1].wrote

    @property
    def identity(self) -> tuple[str, tuple[tuple[str, int], ...]]:
        """The same by whichever way its URL was reached, and whatever was typed."""
        return self.url, tuple((step.key, step.index) for step in self.steps)

    @property
    def from_afar(self) -> "State":
        """The same state, for a view that cannot be opened by its URL."""
        return State(self.via.url, (*self.via.steps, *self.steps)) if self.via else self

    def after(self, *steps: Step) -> "State":
        return State(self.url, (*self.steps, *steps), self.via)


class Precedence(IntEnum):
    """The order within one state: what most often sends a request comes first."""

    SUBMITS = auto()
    OBVIOUS = auto()
    PLAIN = auto()
    HARMFUL = auto()
    TYPES = auto()  # a search for our marker empties the list
    AGAIN = auto()
    SITE_NAV = auto()
    CLOSES = auto()
    # From here on they seldom give anything, and wait until other pages have had their turn.
    LOW_SIGNAL = auto()
    HIDDEN = auto()
    ENDS_THE_PAGE = auto()


def changes_language(words: Control) -> bool:
    return says("names_language", words.name) or says("language_field", words.marks)


def precedence_of(group: ControlGroup) -> Precedence:
    if group.gesture == "leave" or signs_out(group.words) or changes_language(group.words):
        return Precedence.ENDS_THE_PAGE
    if group.hidden:
        return Precedence.HIDDEN
    if group.low_signal:
        return Precedence.LOW_SIGNAL
    if says("closes", group.words.name):
        return Precedence.CLOSES
    if group.again:
        return Precedence.AGAIN
    if group.submits:
        return Precedence.SUBMITS
    if sounds_harmful(group.words):
        return Precedence.HARMFUL
    if group.site_nav:
        return Precedence.SITE_NAV
    if group.gesture in ("type", "enter"):
        return Precedence.TYPES
    return Precedence.PLAIN if group.plain else Precedence.OBVIOUS


def is_doubtful(group: ControlGroup) -> bool:
    return precedence_of(group) >= Precedence.LOW_SIGNAL


class PendingAction(msgspec.Struct, eq=False, omit_defaults=True):
    group: ControlGroup
    state: State  # in which it appeared
    url: str  # of the view that it belongs to
    opener: str = ""  # the key of the control in that view that revealed it
    subject: str = ""  # the API route that its view shows: one table widget serves many resources
    index: int = 0  # the next member to try
    choices: int = 0  # further ways to submit its form
    # A rejected form comes back for another attempt.
    attempt: int = 0
    complaints: list[str] = []
    first_fields: list[Field] | None = None
    first_text: str | None = None

    @property
    def count(self) -> int:
        return self.group.count + self.choices

    def retry(self, complaints: Iterable[str], first_fields: Iterable[Field], first_text: str) -> None:
        self.attempt += 1
        self.complaints, self.first_fields, self.first_text = list(complaints), list(first_fields), first_text

    def advance(self) -> None:
        self.index += 1
        self.attempt, self.complaints, self.first_fields, self.first_text = 0, [], None, None
