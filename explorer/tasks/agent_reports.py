"""What the in-page agent reports. A page can forge any of it, so it is checked against these types."""

from typing import Literal

import msgspec

from addon.protocol.cause import Control
from addon.protocol.page_model import Field, Hint

Gesture = Literal[
    "click", "hold", "dblclick", "contextmenu", "hover", "unhover", "key", "focus", "scroll", "drag",
    "drop", "dispatch", "type", "enter", "select", "submit", "leave",
]  # fmt: skip


class ControlGroup(msgspec.Struct, frozen=True, omit_defaults=True):
    """Controls that seem to do the same thing, or the options or keys of one control.

    Groups are stored in capture.db, so a renamed field keeps its stored name.
    """

    key: str
    family_key: str = msgspec.field(name="kin")  # the same for controls built alike, whatever they say
    gesture: Gesture
    count: int
    patience: int  # how many tries in a row may give nothing new
    hidden: bool
    low_signal: bool = msgspec.field(name="faint")  # there is little sign that it does anything
    site_nav: bool = msgspec.field(name="chrome")  # part of a navigation bar, header or footer
    plain: bool  # only its handler says that it is a control, or it is one option of a list
    record: bool  # one of a table's column of controls, each of which says something else
    again: bool  # it showed before, and only its form has changed
    submits: bool
    words: Control  # of the first member
    grew: bool = False  # using one member has revealed another
    standing: Literal["link", "expanded", "in form", ""] = ""
    outline: str = ""  # a digest of its drawn icon, if it has no label


class Vacancy(msgspec.Struct, frozen=True):
    """A page with script that shows nothing to use."""

    text: str
    mount: bool  # it has an element that script could fill
    spins: bool  # an animation runs


class View(msgspec.Struct):
    """What has changed since the last look."""

    document: str
    url: str
    routed: bool  # script has changed the address since the document loaded
    complete: bool  # false when we stopped waiting for a request
    waiting: bool  # a request is still unanswered
    failed: bool  # a script of the document has thrown, or did not load
    changed: bool
    leaving: bool  # a navigation is under way that the agent let through
    question: str | None  # asked by confirm()
    alerts: list[str]
    navigations: list[str]  # cancelled ones
    timers: bool  # long timers are left to run
    endless: list[str]
    links: list[Hint] = []
    controls: list[ControlGroup] = []
    gone: list[str] = []
    text: str = ""  # a digest of the page's text
    vacancy: Vacancy | None = None
    limits: list[Literal["elements", "navigations"]] = []  # the agent's caps that were hit


class Chosen(msgspec.Struct, frozen=True):
    """The control that the next action will operate."""

    words: Control
    fields: list[Field]
    governed: list[int]  # the fields whose choices are this button's to submit
    invalid: bool  # the browser's own validation would stop its form


class Point(msgspec.Struct, frozen=True):
    x: float
    y: float


class Input(msgspec.Struct, frozen=True):
    """The real input that finishes a gesture. With none, the agent has done it all."""

    points: list[Point] = []
    text: str = ""  # inserted before the keys are pressed
    keys: list[str] = []


class Filled(msgspec.Struct, frozen=True):
    """How far the agent got with a form."""

    changed: bool
    editor: int | None  # the field that has the focus, and waits for its text
