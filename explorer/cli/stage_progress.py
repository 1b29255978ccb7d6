"""Progress of a job in stages: a live line on a terminal, and a plain one now and then elsewhere."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

_LIVE_SECONDS = 0.25
_PLAIN_SECONDS = 10


class StageProgress:
    """A job that ends quickly shows nothing."""

    def __init__(self) -> None:
        self._is_live = bool(sys.stderr) and sys.stderr.isatty()
        self._interval = _LIVE_SECONDS if self._is_live else _PLAIN_SECONDS
        self._due = monotonic() + self._interval
        self._has_shown = False

    def counting(self, requests: Iterable[T], stage: str) -> Iterator[T]:
        for count, each in enumerate(requests, 1):
            if monotonic() >= self._due:
                self._has_shown = True
                self.show(f"{stage}: {count:,} requests")
            yield each

    def show(self, line: str) -> None:
        self._due = monotonic() + self._interval
        if self._has_shown:
            self._write(line)

    def close(self) -> None:
        if self._has_shown and self._is_live:
            self._write("")

    def _write(self, line: str) -> None:
        if self._is_live:
            # The cursor goes back, so that a message can replace the line. sys.stderr filters such codes.
            print(f"{line}\x1b[K", end="\r", file=sys.__stderr__, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)
