"""What the explorer and the addon say to each other on their link, one JSON value a line."""

import msgspec

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, HostPaused, LateHints
from addon.protocol.policy import Policy
from addon.protocol.records import Counts, Lesson, Storable
from addon.protocol.tag import Tag
from dedup.request import Request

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


class Configure(msgspec.Struct, frozen=True, tag=True):
    """Sets the policy for manual browsing, and leaves the gate closed."""

    policy: Policy


class Arm(msgspec.Struct, frozen=True, tag=True):
    """Opens the gate under this policy, or changes the policy of the open one."""

    policy: Policy


class Flush(msgspec.Struct, frozen=True, tag=True):
    """Answered once all traffic so far is committed, and its events are sent."""

    hints: bool = False  # also wait for the responses that are still being searched


class Compact(msgspec.Struct, frozen=True, tag=True):
    """Stops all traffic, regroups the log with all the evidence, and rewrites its files."""


class Teach(msgspec.Struct, frozen=True, tag=True):
    """Tells the guard what another proxy has learnt."""

    lessons: tuple[Lesson, ...]


class Announce(msgspec.Struct, frozen=True, tag=True):
    """Says what a tab does from now on. No tag means that it rests."""

    tab: int
    tag: Tag | None = None
    closed: bool = False


class DryRun(msgspec.Struct, frozen=True, tag=True):
    """Records a request if the guard would hold it. It is never sent."""

    request: Request
    cause: Cause


class SetAuthHeaders(msgspec.Struct, frozen=True, tag=True):
    """Headers to add to the HTTP client's requests to an origin, until a page sends newer ones."""

    origin: str
    headers: dict[str, str]


class ObeyRobots(msgspec.Struct, frozen=True, tag=True):
    """The answer to an origin's /robots.txt, to be enforced from now on."""

    origin: str
    status: int  # 0 if no answer came
    text: str

    @property
    def is_unreachable(self) -> bool:
        return self.status in (0, 429) or self.status >= 500


Command = Configure | Arm | Flush | Compact | Teach | Announce | DryRun | SetAuthHeaders | ObeyRobots


class Envelope(msgspec.Struct, frozen=True):
    id: int  # of the Reply
    command: Command


class Reply(msgspec.Struct, frozen=True, tag=True):
    id: int
    counts: Counts
    port: int  # of the explorer's listener
    error: str = ""
    would_send: bool = False  # after a dry run


class Fatal(msgspec.Struct, frozen=True, tag=True):
    reason: str


Event = Exchange | HostPaused | LateHints | Storable
Message = Event | Hello | Reply | Fatal


def line(message: Message | Envelope | ProxyOptions) -> bytes:
    return msgspec.json.encode(message) + b"\n"
