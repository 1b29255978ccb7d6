"""The header that the explorer adds to each request. The addon reads it, and removes it."""

import base64
from functools import lru_cache
from typing import Literal

import msgspec

from addon.protocol.cause import Cause

# Pages may not set Via, and Chromium sends no CORS preflight for it.
TAG_HEADER = "Via"
# The agent adds this once an action has taken the page's router to another view.
ROUTED_HEADER = "Gillnet-Routed"
_PREFIX = "gillnet "


class Tag(msgspec.Struct, frozen=True, omit_defaults=True):
    cause: Cause = Cause()
    traffic_id: int = 0  # comes back in each Exchange, so that a task gets its own
    client: Literal["browser", "http"] = "browser"
    # The relay has put it to scope and guard, which needs the log, and has given it its credentials.
    relayed: Literal["", "session", "stranger"] = ""

    def encode(self) -> str:
        return _PREFIX + base64.b64encode(msgspec.json.encode(self)).decode()


@lru_cache(maxsize=256)
def decode_tag(text: str) -> Tag | None:
    """The tag in a header or WebSocket message, or None when the text is something else."""
    if not text.startswith(_PREFIX):
        return None
    try:
        return msgspec.json.decode(base64.b64decode(text[len(_PREFIX) :]), type=Tag)
    except ValueError:
        return None
