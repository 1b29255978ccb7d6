"""What the addon tells the explorer about the explorer's own traffic."""

from typing import Literal

import msgspec

from addon.protocol.page_model import Found, Hint
from dedup.request import READS

Outcome = Literal[
    "delivered",
    "held",  # by the guard
    "lead",  # out of scope, and stopped
    "failed",  # no whole answer came; `reason` says why
]


Failure = Literal[
    "certificate",
    "old TLS",  # which --insecure accepts
    "no such host",
    "DNS",  # no answer about the name, which may well exist
    "timeout",
    "refused",
    "cancelled",  # by the page that made it
    "proxy",  # the upstream proxy refused us
    "cut short",  # the server broke off its answer
    "",
]


SignOnRole = Literal[
    "provider",  # the identity provider's own traffic
    "callback",  # brings the provider's answer to the application
    "renewal",  # asks the application for a new token
    "",
]


class Lender(msgspec.Struct, frozen=True):
    """Where the token came from that the HTTP client was lent."""

    page: str  # empty if it is not known
    call: str  # a GET of the page's that the token was good for


class Exchange(msgspec.Struct, frozen=True, omit_defaults=True, tag=True):
    """A request and what became of it. It is sent ahead of the response; a tab's static assets send none."""

    traffic_id: int  # as in the request's tag
    method: str
    url: str
    outcome: Outcome
    reason: str = ""
    status: int = 0
    content_type: str = ""  # without parameters
    location: str = ""  # where a redirect points, absolute
    navigation: bool = False  # asked for as a document, by a tab, a frame or our HTTP client
    novel: bool = False  # the first of its kind in the log
    wrote: bool = False  # it was delivered for a control, and may have changed something
    sets_cookie: bool = False
    challenge: str = ""  # the scheme in which the server asked for a password, whether or not it got one
    has_login_form: bool = False  # looked for only in the answer to a probe
    has_script: bool = False  # likewise
    structure: int | None = None  # dedup.page_structure of the response
    found: Found = Found()
    sign_on: SignOnRole = ""
    has_token: bool = False  # it carried one of a page's script
    lender: Lender | None = None  # of that token, if the HTTP client sent it and got a 401
    failure: Failure = ""

    @property
    def is_write(self) -> bool:
        return self.method not in READS

    @property
    def worth_retrying(self) -> bool:
        return self.outcome == "failed" or self.status in (429, 502, 503, 504)


class HostPaused(msgspec.Struct, frozen=True, tag=True):
    """A tab's request is waiting because its host has asked for that. It comes every second meanwhile."""


class LateHints(msgspec.Struct, frozen=True, tag=True):
    """Hints from a script, style sheet or other large response, which is read after it was passed on."""

    url: str
    hints: tuple[Hint, ...]
