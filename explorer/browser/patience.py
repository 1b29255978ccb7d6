"""How long a tab waits for an answer. A slow one must be awaited, and a long poll must not."""

import math
import re
from collections import deque
from time import monotonic

from addon.protocol.limits import RESPONSE_SECONDS
from dedup.urls import after_origin, path_of
from explorer.tasks.words import says

# A page opens its long polls as it loads, and seldom for a control.
_LEAST_ON_LOAD, _LEAST_FOR_CONTROL = 10.0, 20.0
_TIMES_THE_SLOWEST = 3
_REMEMBERED_ANSWERS = 200
_MOST_ENDLESS = 1000
_PAUSE_SECONDS = 3  # from the last news of a host's pause
# As `masked` in the agent's dom.js.
_VARYING = re.compile(r"[\w-]{16,}|[\da-f]{6,}|\d+", re.IGNORECASE)


def masked(text: str) -> str:
    return _VARYING.sub(lambda run: "#" if any(map(str.isdigit, run[0])) else run[0], text)


def sounds_like_poll(url: str) -> bool:
    return says("long_poll", after_origin(url))


class Patience:
    """What all the tabs of one browser have measured."""

    def __init__(self) -> None:
        self.endless: set[str] = set()  # masked paths of long polls, and the agent's names for silent peers
        self.paused_at = self.outlasted_at = -math.inf  # when a host last paused, and a tab gave up meanwhile
        self._latencies: deque[float] = deque([0], maxlen=_REMEMBERED_ANSWERS)

    @property
    def slowest(self) -> float:
        """The seconds that the slowest of the recent answers took."""
        return max(self._latencies)

    def seconds(self, *, loading: bool) -> float:
        least = _LEAST_ON_LOAD if loading else _LEAST_FOR_CONTROL
        return min(max(least, _TIMES_THE_SLOWEST * self.slowest), RESPONSE_SECONDS)

    def note_answer(self, seconds: float) -> None:
        self._latencies.append(seconds)

    def note_endless(self, url: str) -> None:
        self.add_endless([masked(path_of(url))])

    def add_endless(self, names: list[str]) -> None:
        """What waits out a host's pause only seems to be a long poll."""
        if names and monotonic() - self.paused_at < _PAUSE_SECONDS:
            self.outlasted_at = monotonic()
        else:
            self.endless.update(names[: max(0, _MOST_ENDLESS - len(self.endless))])

    def is_endless(self, url: str) -> bool:
        return bool(self.endless) and masked(path_of(url)) in self.endless
