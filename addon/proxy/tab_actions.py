"""What each tab is doing, as said on the link. The cause that a request carries can be lost or forged."""

from collections import defaultdict, deque

from addon.protocol.cause import Cause

_REMEMBERED = 4  # causes of each tab, since a worker may send its request after the action has ended


class TabActions:
    def __init__(self) -> None:
        self._by_tab: dict[int, deque[Cause | None]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))

    def note(self, tab: int, cause: Cause | None, closed: bool = False) -> None:
        """No cause says that the tab's task has ended."""
        self._by_tab[tab].append(cause)
        if closed:
            del self._by_tab[tab]

    @property
    def current(self) -> list[Cause]:
        return [causes[-1] for causes in self._by_tab.values() if causes[-1]]

    @property
    def earlier(self) -> list[Cause]:
        past = (cause for causes in self._by_tab.values() for cause in list(causes)[:-1])
        return [cause for cause in past if cause and cause.kind == "action"]

    def has_announced(self, cause: Cause) -> bool:
        return any(cause in causes for causes in self._by_tab.values())
