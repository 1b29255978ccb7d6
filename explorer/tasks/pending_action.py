"""A control that is still to be tried, and the way to it. It can travel in a task."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto

import msgspec

from addon.guard import signs_out, sounds_harmful
from addon.protocol.cause import Control
from addon.protocol.page_model import Field
from dedup import url_shape
from explorer.forms import Value
from explorer.tasks.agent_reports import ControlGroup, Gesture
from explorer.tasks.control_budget import Trial, key_of
from explorer.tasks.step_words import step_words
from explorer.tasks.words import says

# Ends a page that keeps making new controls.
_MOST_ACTIONS_ON_A_URL = 1500
# Ripples and tooltips put the same handler on every control.
_FAMILY_PATIENCE = 5
_GESTURE_PATIENCE = 2
_RECORD_PATIENCE = 3
_RECORD = re.compile(r"(?<=\w)/(\d+|[\da-f-]{16,})(?=[/?]|$)")
_DATA_PARAMETER = re.compile(r"[?&][^=&]*=\{value\}")


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    """One action, with all that is needed to repeat it."""

    key: str  # of the agent's group of controls
    index: int
    gesture: Gesture
    words: Control
    values: tuple[Value, ...] = ()

    def __str__(self) -> str:
        return step_words(self.gesture, self.words)


class State(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a tab shows after loading a URL and taking some steps."""

    url: str
    steps: tuple[Step, ...] = ()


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

    @property
    def limits(self) -> dict[str, int]:
        """The counters of unproductive tries that this one adds to, each with its patience."""
        group = self.group
        alone = self.count == 1 and self.index == 0
        subject = "" if group.site_nav or group.hidden or group.low_signal else self.subject
        control = (group.key, group.hidden, subject)
        page = _DATA_PARAMETER.sub("", url_shape(self.url))
        limits = {key_of(*control): 1 if alone and (group.site_nav or group.hidden) else group.patience}
        if group.site_nav and alone and not is_doubtful(group) and (record := _RECORD.search(self.url)):
            # A record's own menu leads to other pages for each record.
            limits = {key_of(*control, record[0]): 1, key_of(*control, "of records"): _RECORD_PATIENCE}
        else:
            limits[key_of(*control, page)] = 1 if alone else group.patience
        if (group.low_signal and not (group.gesture == "select" and self.index)) or group.hidden:
            limits[key_of(group.family_key, group.hidden)] = (
                _FAMILY_PATIENCE if group.gesture == "click" else _GESTURE_PATIENCE
            )
        elif group.record:
            limits[key_of(group.family_key, url_shape(self.url).partition("?")[0])] = _RECORD_PATIENCE
        return limits

    @property
    def trial(self) -> Trial:
        group = self.group
        limits = self.limits | {key_of(self.url): _MOST_ACTIONS_ON_A_URL}
        if group.hidden:  # forcing it is pointless once it has been used in the open
            limits[key_of(group.key, "used")] = 1
        slot = key_of(self.url, group.key, self.index, group.hidden or self.opener)
        return Trial(slot, tuple(limits.items()))

    @property
    def tallies(self) -> list[str]:
        """The counters that every try adds to, fruitful or not."""
        return [key_of(self.url)] if self.group.hidden else [key_of(self.url), key_of(self.group.key, "used")]

    def retry(self, complaints: Iterable[str], first_fields: Iterable[Field], first_text: str) -> None:
        self.attempt += 1
        self.complaints, self.first_fields, self.first_text = list(complaints), list(first_fields), first_text

    def advance(self) -> None:
        self.index += 1
        self.attempt, self.complaints, self.first_fields, self.first_text = 0, [], None, None
