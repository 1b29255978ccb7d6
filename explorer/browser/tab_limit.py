"""How many tabs may work at once. A heavy application gets fewer, so that memory stays bounded."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

import psutil

_BYTES_A_TAB = 110 << 20
_SECONDS_BETWEEN_READINGS = 1


def renderer_bytes() -> int:
    """What the pages of this process's browsers hold, without the code that they share."""
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "--type=renderer" in " ".join(child.cmdline()):
                total += child.memory_full_info().uss
    return total


class TabLimit:
    def __init__(self, most: int, least: int, read_bytes: Callable[[], int] = renderer_bytes) -> None:
        self.tabs = least  # until pages have shown their weight
        self.is_exceeded = False  # the open tabs hold more than all tabs may
        self._most, self._least, self._read_bytes = most, least, read_bytes
        self._read_at = -math.inf
        self._changed = asyncio.Event()

    async def wait_for_room(self, place: int) -> None:
        """`place` counts from 0."""
        while place >= self.tabs:
            self._changed.clear()
            await self._changed.wait()

    def update(self, open_tabs: int) -> None:
        self.is_exceeded = False
        if self._least == self._most or monotonic() < self._read_at + _SECONDS_BETWEEN_READINGS:
            return
        held, budget, self._read_at = self._read_bytes(), self._most * _BYTES_A_TAB, monotonic()
        self.is_exceeded = held > budget
        self.tabs = max(self._least, min(self._most, budget * open_tabs // max(held, 1)))
        self._changed.set()
