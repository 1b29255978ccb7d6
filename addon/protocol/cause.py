"""Why a request was made. The explorer says so in a header that the addon reads and removes."""

import base64
from functools import lru_cache
from typing import Literal

import msgspec

# Pages may not set Via, and Chromium sends no CORS preflight for it.
CAUSE_HEADER = "Via"
_PREFIX = "gillnet "

CauseKind = Literal[
    "link",  # we follow a link or a start URL without a browser
    "hint",  # we try a request that a script, an API description or a word list suggested
    "probe",  # we only ask whether a URL answers: it is neither logged nor searched for hints
    "load",  # a tab loads a page: the navigation, and what the page then sends by itself
    "action",  # we operated a control, submitted a form or ran a timer early
    "login",  # we are signing in
    "replay",  # we send again a stored request whose own cause is not known
    "external",  # we read a page beyond the scope, for a link audit or a keyword hunt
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

    addon/hints/controls.toml says how each fact is read from markup.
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
    id: int = 0  # comes back in each Exchange, so that the explorer learns what an action did
    page: str = ""
    steps: tuple[str, ...] = ()  # how to get here from `page`, in words; the last one is this action
    event: str = ""  # of an action: click, submit, input, change, hover, drag, timer, leave, ...
    control: Control | None = None  # for "load", the link that led to `page`
    earlier: tuple[Control, ...] = ()  # the controls that revealed this one
    form: FormState = "none"
    marked: bool = False  # we typed the run's marker into its form
    typed_numbers: tuple[str, ...] = ()  # these look like ids, but are our own
    password: bool = False  # the form has a password field, whatever its name
    fragment: str = ""  # of a loaded URL: a route such as #/cart is a page, but never reaches the proxy
    static: bool = False  # sent by our HTTP client, not by the browser
    robots_of: str = ""  # the answer is this origin's robots.txt, to be obeyed from now on
    handover: bool = False  # static: keep the page for a tab; load: that copy is fresh enough
    rehearsal: bool = False  # it is never sent, and recorded only if the guard would hold it

    def evidence(self) -> "Cause":
        """Only what the guard judges by, less the page, which a record has anyway."""
        return Cause(
            self.kind,
            event=self.event,
            control=self.control,
            earlier=self.earlier,
            form=self.form,
            marked=self.marked,
            typed_numbers=self.typed_numbers,
            password=self.password,
            fragment=self.fragment,
        )

    def encode(self) -> str:
        return _PREFIX + base64.b64encode(msgspec.json.encode(self)).decode()


@lru_cache(maxsize=256)
def decode_cause(text: str) -> Cause | None:
    """The cause in a header or WebSocket message, or None when the text is something else."""
    if not text.startswith(_PREFIX):
        return None
    try:
        return msgspec.json.decode(base64.b64decode(text[len(_PREFIX) :]), type=Cause)
    except ValueError:
        return None
