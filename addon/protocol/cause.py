"""Why a request was made: the evidence that the guard judges it by."""

from typing import Literal

import msgspec

CauseKind = Literal[
    "link",  # we follow a link or a start URL without a browser
    "hint",  # we try a request that a script, an API description or a word list suggested
    "probe",  # we only ask whether a URL answers: it is neither logged nor searched for hints
    "load",  # a tab loads a page: the navigation, and what the page then sends by itself
    "action",  # we operated a control, submitted a form or ran a timer early
    "login",  # we are signing in
    "replay",  # we send again a stored request whose own cause is not known
    "external",  # we read a page beyond the scope, for a link audit or a focused crawl
    "unknown",  # from our browser, but from no tab: service workers, WebSocket handshakes, popups
]


# How a form came, before we typed in it.
FormState = Literal[
    "none",  # there is none, or it has only hidden fields
    "search",  # its one text field is a search box
    "blank",
    "preset",  # some choices, numbers or dates were set
    "partly",  # some fields held text, but the first did not
    "filled",
]


class Control(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a person would know about a link, button or field before using it.

    addon/protocol/controls.toml says how each fact is read from markup.
    """

    label: str = ""  # its text, value, title, aria-label and alt, one a line
    marks: str = ""  # its id, name, classes, data attributes and icon names
    context: str = ""  # the text of the dialog that holds it, or the heading of its form
    confirm: str | None = None  # the question that confirm() or an attribute such as data-confirm asks first
    toggle: bool = False  # a checkbox, radio button or switch
    element: Literal["link", "button", "field", ""] = ""
    role: Literal["search", "tab", "pager", "sorter", "opener", "navigation", ""] = ""
    language: str = ""  # the `lang` attribute that applies to it

    @property
    def name(self) -> str:
        """The label on one line."""
        return self.label.replace("\n", " ")


class Cause(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: CauseKind = "unknown"
    page: str = ""
    steps: tuple[str, ...] = ()  # how to get here from `page`, in words; the last one is this action
    event: str = ""  # of an action: click, submit, input, change, hover, drag, timer, leave, ...
    control: Control | None = None  # for "load", the link that led to `page`
    earlier: tuple[Control, ...] = ()  # the controls that revealed this one
    form: FormState = "none"
    marked: bool = False  # we typed the run's marker into its form
    typed_numbers: tuple[str, ...] = ()  # these look like ids, but are our own
    password: bool = False  # the form has a password field, whatever its name
    routed: bool = False  # the action had taken the page's router to another view by then
    fragment: str = ""  # of a loaded URL: a route such as #/cart is a page, but never reaches the proxy
    guess: str = ""  # the same for each try at one call in a script, whose values we fill in as we learn them
    known: int = 0  # how much we had learnt by this try. The best informed one may well be sent first.

    def evidence(self) -> "Cause":
        """Without the page and the steps, which a record has in columns of their own."""
        return msgspec.structs.replace(self, page="", steps=())
