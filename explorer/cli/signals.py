"""Ends a run at its time limit or on a signal, whatever has stalled."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from time import monotonic
from typing import NoReturn, Self

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_GRACE_SECONDS = 9
# A wrapper such as `timeout` passes one Ctrl-C on twice.
_ECHO_SECONDS = 0.2


def on_stop_signals(stop: Callable[[], object]) -> None:
    for number in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop)


class Stopper:
    def __init__(self, max_time: float, extra_grace: Callable[[], float]) -> None:
        self.reason = ""
        self.status = 0
        self._max_time = max_time
        self._extra_grace = extra_grace
        self._asked = asyncio.Event()
        self._ended = threading.Event()
        self._first_ctrl_c = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    async def wait(self) -> None:
        """Returns when the run should wind up. If that takes too long, the process exits."""
        loop = asyncio.get_running_loop()
        for number in STOP_SIGNALS:
            loop.add_signal_handler(number, self._on_signal, number)
        if seconds := self._max_time:
            loop.call_later(seconds, self._ask, f"--max-time {seconds:g} was reached", 0)
            self._start_watchdog(seconds)
        await self._asked.wait()

    def _ask(self, reason: str, status: int) -> None:
        if not self.reason:
            self.reason, self.status = reason, status
            self._asked.set()

    def _on_signal(self, number: int) -> None:
        if number == signal.SIGINT:
            self._first_ctrl_c = self._first_ctrl_c or monotonic()
            if monotonic() - self._first_ctrl_c > _ECHO_SECONDS:
                _leave("Stopped at once.", 128 + number)
        self._ask("it was interrupted", 128 + number)
        self._start_watchdog(0)

    def _start_watchdog(self, delay: float) -> None:
        """In a thread, because the event loop may be what has stalled."""

        def watch() -> None:
            seconds = min(delay + _GRACE_SECONDS, threading.TIMEOUT_MAX)
            if not self._ended.wait(seconds) and not self._ended.wait(self._extra_grace()):
                _leave("The run stalled as it ended.", self.status or 1)

        threading.Thread(target=watch, daemon=True).start()


def _leave(reason: str, status: int) -> NoReturn:
    """Proxy and browser end by themselves when we are gone."""
    try:
        show_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""  # the live display hides it
        os.write(2, f"{show_cursor}gillnet: {reason} What was found is saved; --resume goes on.\n".encode())
    finally:
        os._exit(status)
