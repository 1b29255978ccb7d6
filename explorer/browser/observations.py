"""What a page session reports. These values are immutable, and need no browser."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Field, Hint
from addon.protocol.records import Gap
from explorer.tasks.agent_reports import ControlGroup
from explorer.tasks.pending_action import Step


@dataclass(frozen=True)
class PageSnapshot:
    """What the tab shows at one moment."""

    url: str
    view: str  # the URL at which the current view began: /orders, after a sort has led to /orders?by=date
    controls: Mapping[str, ControlGroup]  # by key
    text: str = ""  # a digest
    has_timers: bool = False

    def shows(self, group: ControlGroup) -> bool:
        """Whether the group is there, and no more hidden than when it was found."""
        now = self.controls.get(group.key)
        return now is not None and (group.hidden or not now.hidden)


@dataclass(frozen=True)
class PageObservation:
    """What one load, action or run of timers did."""

    page: PageSnapshot  # afterwards
    cause: Cause
    exchanges: tuple[Exchange, ...] = ()
    revealed: tuple[ControlGroup, ...] = ()
    links: tuple[Hint, ...] = ()
    navigations: tuple[str, ...] = ()  # that the page began, and the agent cancelled
    alerts: tuple[str, ...] = ()
    new_document: bool = False
    routed: bool = False  # the page's own router went to another view
    new_view: bool = False  # an action led to another view, by the router or in a new document
    complete: bool = True  # false when we stopped waiting for the page
    stranded: Exchange | None = None  # the identity provider's page, which did not send the tab back
    gaps: tuple[Gap, ...] = ()  # what could not be waited for, or looked at
    error: str = ""  # the browser's, when a load gave no document

    @property
    def refused_calls(self) -> list[Exchange]:
        """Those whose token was refused, and which the page did not repeat with a better one."""
        last = {(each.method, each.url): each for each in self.exchanges}
        return [each for each in last.values() if each.has_token and each.status == 401]


@dataclass(frozen=True)
class Rejection:
    """A form that was not accepted, with what the next attempt needs to know."""

    complaints: tuple[str, ...] = ()  # such as "Email is required"
    first_fields: tuple[Field, ...] = ()  # before anything was typed
    first_text: str = ""  # of the page, at the same moment


@dataclass(frozen=True)
class ActionOutcome:
    """What came of operating one control."""

    step: Step
    observation: PageObservation
    text_before: str = ""  # a digest
    choices: int = 0  # other ways to submit the same form
    rejection: Rejection | None = None


class Arrival(Enum):
    """How an attempt to get back to a control ended."""

    REACHED = auto()
    REACHED_BY_RELOAD = auto()
    LOST = auto()  # not even a reload and a replay of its steps brought it back


def route_of(url: str) -> str:
    """The URL without its parameters: /app?a=1#/cart?b=2 gives /app/cart."""
    address, _, fragment = url.partition("#")
    return address.partition("?")[0] + (fragment.partition("?")[0] if fragment.startswith(("/", "!")) else "")
