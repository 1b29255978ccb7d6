"""What each tab is doing, as said on the control link. A request's own tag can be lost or forged."""

from collections import defaultdict, deque

from addon.protocol.messages import Announce
from addon.protocol.tag import Tag

_REMEMBERED = 4  # tags of each tab, since a worker may send its request after the action has ended


class TabActions:
    def __init__(self) -> None:
        self._by_tab: dict[int, deque[Tag | None]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))

    def note(self, announced: Announce) -> None:
        self._by_tab[announced.tab].append(announced.tag)
        if announced.closed:
            del self._by_tab[announced.tab]

    @property
    def current(self) -> list[Tag]:
        return [tags[-1] for tags in self._by_tab.values() if tags[-1]]

    @property
    def earlier(self) -> list[Tag]:
        past = (tag for tags in self._by_tab.values() for tag in list(tags)[:-1])
        return [tag for tag in past if tag and tag.cause.kind == "action"]

    def has_announced(self, tag: Tag) -> bool:
        return any(tag in tags for tags in self._by_tab.values())
