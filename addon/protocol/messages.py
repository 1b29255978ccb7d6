"""What the explorer and the addon say to each other on their link, one JSON value a line."""

from typing import Literal

import msgspec

from addon.guard import Lesson
from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, LateHints
from addon.protocol.finding import Finding
from addon.protocol.policy import Policy
from addon.protocol.records import Counts, Lead, Record

# How an explorer asks a mitmdump for a link. The name never resolves, and no page can set a Sec- header.
LINK_HOST = "gillnet.invalid"
LINK_HEADER = "Sec-Gillnet-Link"  # "<port> <token> <pid>": where to connect, what to say there, who asks
LINE_LIMIT = 1 << 28


class ProxyOptions(msgspec.Struct, frozen=True):
    """The first line of input to a proxy that the explorer starts."""

    link: int  # the file descriptor of its end
    manual: bool  # whether to open a port where nothing is held
    folder: str
    upstream: str
    upstream_auth: str | None
    insecure: bool
    trusted_ca: str | None
    client_cert: str | None


class Hello(msgspec.Struct, frozen=True, tag=True):
    token: str
    pid: int
    folder: str  # empty when nothing is stored
    spki: str
    ca_file: str


class Command(msgspec.Struct, frozen=True):
    id: int
    verb: Literal["configure", "arm", "flush", "flush hints", "compact", "teach", "announce", "forget tab"]
    policy: Policy | None = None
    lessons: tuple[Lesson, ...] = ()
    tab: int = 0
    cause: Cause | None = None  # of what `tab` does from now on; None when it rests


class Reply(msgspec.Struct, frozen=True, tag=True):
    id: int
    counts: Counts
    port: int  # of the explorer's listener
    error: str = ""


class Failure(msgspec.Struct, frozen=True, tag=True):
    reason: str


Event = Exchange | LateHints | Record | Lead | Finding
Message = Event | Hello | Reply | Failure


def line(message: Message | Command | ProxyOptions) -> bytes:
    return msgspec.json.encode(message) + b"\n"
