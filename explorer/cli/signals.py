"""Ends a run on a signal, whatever has stalled."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, NoReturn, Self

if TYPE_CHECKING:
    from explorer.engine.crawl import Crawl

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_GRACE_SECONDS = 9
# A wrapper such as `timeout` passes one Ctrl-C on twice.
_ECHO_SECONDS = 0.2


def on_stop_signals(stop: Callable[[], object]) -> None:
    for number in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop)


class Signals:
    """Stops a crawl on a signal. If it then takes too long, or outlasts its time limit, the process exits."""

    def __init__(self, crawl: "Crawl") -> None:
        self.status = 0
        self._crawl = crawl
        self._ended = threading.Event()
        self._first_ctrl_c = 0.0

    def __enter__(self) -> Self:
        for number in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, self._on_signal, number)
        if seconds := self._crawl.settings.max_time:
            self._start_watchdog(seconds)
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def _on_signal(self, number: int) -> None:
        if number == signal.SIGINT:
            self._first_ctrl_c = self._first_ctrl_c or monotonic()
            if monotonic() - self._first_ctrl_c > _ECHO_SECONDS:
                _leave("Stopped at once.", 128 + number)
        self.status = self.status or 128 + number
        self._crawl.stop("it was interrupted")
        self._start_watchdog(0)

    def _start_watchdog(self, delay: float) -> None:
        """In a thread, because the event loop may be what has stalled."""

        def watch() -> None:
            seconds = min(delay + _GRACE_SECONDS, threading.TIMEOUT_MAX)
            if not self._ended.wait(seconds) and not self._ended.wait(self._crawl.regrouping_seconds):
                _leave("The run stalled as it ended.", self.status or 1)

        threading.Thread(target=watch, daemon=True).start()


def _leave(reason: str, status: int) -> NoReturn:
    """Proxy and browser end by themselves when we are gone."""
    try:
        show_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""  # the live display hides it
        os.write(2, f"{show_cursor}gillnet: {reason} What was found is saved; --resume goes on.\n".encode())
    finally:
        os._exit(status)
