"""Politeness: caps for each host, and backing off when a host struggles."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from statistics import median

from addon.protocol.policy import Policy

MAX_PAUSE = 60.0  # whatever Retry-After asks for
_WINDOW = 1.05  # a little over a second, since requests do not all take as long to arrive
_FIRST_PAUSE = 0.25
_LONGEST_GUESS = 4.0  # of a pause that the host did not ask for
_OUTAGE = 3  # this many 503s in a row speak for the host; fewer, for one endpoint
_BLIP_SECONDS = 5.0  # all that lone 503s may cost in a minute
_ROUND = 12  # answers for one look at latency
_SLOW_SECONDS = 0.5
_SLOW_FACTOR = 3
_UNLIMITED = 1024


def retry_seconds(retry_after: str) -> float:
    """What a Retry-After header asks for, up to MAX_PAUSE; 0 when it is absent or unreadable."""
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0.0
    return min(seconds, MAX_PAUSE) if seconds > 0 else 0.0


class _Latency:
    """Notices when even the quickest answers are slow, beyond what our own parallel requests explain."""

    def __init__(self) -> None:
        self._round: list[tuple[float, int, str]] = []
        self._usual = float("inf")

    def is_usual(self, seconds: float) -> bool:
        return seconds < max(_SLOW_SECONDS, self._usual * _SLOW_FACTOR)

    def rises(self, seconds: float, load: int, route: str) -> bool:
        self._round.append((seconds, load, route))
        if len(self._round) < _ROUND:
            return False
        times, loads, routes = zip(*self._round, strict=True)
        self._round.clear()
        usual = self._usual
        # The usual time drifts up, so a host that is slow for good is not punished for good.
        self._usual = min(median(times), usual * 1.5 + 0.001)
        if len(set(routes)) == 1 and routes[0]:
            return False
        return bool(min(times) > _SLOW_SECONDS and min(times) / max(loads) > usual * _SLOW_FACTOR)


class _Host:
    def __init__(self) -> None:
        self.turn = asyncio.Lock()  # waiters go in order, and only the first watches the clock
        self.changed = asyncio.Event()
        self.in_flight = 0
        self.starts: deque[float] = deque()
        self.last_start = float("-inf")
        self.paid_until = 0.0  # when the bytes received so far fit the bandwidth
        self.paused_until = 0.0
        self.slots = _UNLIMITED  # below the policy's concurrency while we back off
        self.gap = 0.0  # between requests, after a 429
        self.pauses = 0  # since the last good answer
        self.unavailable = 0  # 503s in a row
        self.broken: dict[str, None] = {}  # routes whose last answer was 503
        self.blips_since = float("-inf")
        self.blip_seconds = 0.0
        self.latency = _Latency()

    def wait(self, policy: Policy, now: float) -> float:
        """Seconds until the caps on time leave room for a request."""
        ready = max(self.paused_until, self.paid_until, self.last_start + max(policy.delay, self.gap))
        if policy.rate > 0:
            window, most = _WINDOW * max(1, 1 / policy.rate), max(1, int(policy.rate))
            while self.starts and self.starts[0] + window <= now:
                self.starts.popleft()
            if len(self.starts) >= most:
                ready = max(ready, self.starts[-most] + window)
        return ready - now

    def narrow(self) -> None:
        self.slots = max(1, min(self.slots, self.in_flight + 1) // 2)

    def back_off(self, asked: float, now: float) -> None:
        # Answers to requests that were already under way are the same news.
        if now >= self.paused_until:
            self.narrow()
            self.paused_until = now + (asked or min(_FIRST_PAUSE * 2 ** min(self.pauses, 8), _LONGEST_GUESS))
            self.pauses += 1
        self.paused_until = max(self.paused_until, now + asked)

    def on_too_many(self, asked: float, now: float) -> None:
        if now >= self.paused_until:
            self.gap = min(max(self.gap * 2, 0.05), 1.0)
        self.back_off(asked, now)

    def on_unavailable(self, asked: float, route: str, now: float) -> None:
        if route not in self.broken:
            self.unavailable += 1
        if route and len(self.broken) < _UNLIMITED:
            self.broken[route] = None
        if self.unavailable >= _OUTAGE:
            self.back_off(asked, now)
        elif asked and now >= self.paused_until:
            if now - self.blips_since > 60:
                self.blips_since, self.blip_seconds = now, 0.0
            pause = min(asked, _BLIP_SECONDS - self.blip_seconds)
            self.blip_seconds += pause
            self.paused_until = now + pause

    def on_answer(self, seconds: float, route: str, now: float) -> None:
        self.unavailable = 0
        self.broken.pop(route, None)
        if self.latency.rises(seconds, self.in_flight + 1, route):
            self.narrow()
        elif now >= self.paused_until:
            self.pauses = 0
            self.gap = self.gap * 0.95 if self.gap > 0.005 else 0.0
            if self.latency.is_usual(seconds):
                self.slots = min(self.slots + 1, _UNLIMITED)


class Throttle:
    def __init__(self, policy: Policy, clock: Callable[[], float] = time.monotonic) -> None:
        self._policy = policy
        self._clock = clock
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)

    def update(self, policy: Policy) -> None:
        self._policy = policy
        for state in self._hosts.values():
            state.changed.set()

    async def acquire(self, host: str, on_pause: Callable[[], None] | None = None) -> None:
        """Wait for room. Each call that returns needs one release(), whatever becomes of the request.

        `on_pause` is called each second of the wait in which the host has us back off.
        """
        state = self._hosts[host]
        timer: asyncio.TimerHandle | None = None

        def tick(report: Callable[[], None]) -> None:
            nonlocal timer
            timer = asyncio.get_running_loop().call_later(1, tick, report)
            if state.pauses or state.gap:
                report()

        if on_pause:
            timer = asyncio.get_running_loop().call_later(1, tick, on_pause)
        try:
            await self._take_turn(state)
        finally:
            if timer:
                timer.cancel()

    async def _take_turn(self, state: _Host) -> None:
        async with state.turn:
            while True:
                now = self._clock()
                wait = state.wait(self._policy, now)
                full = state.in_flight >= min(state.slots, self._policy.concurrency or _UNLIMITED)
                if wait <= 0 and not full:
                    break
                state.changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(None if full else wait):
                        await state.changed.wait()
            state.in_flight += 1
            state.last_start = now
            if self._policy.rate > 0:
                state.starts.append(now)

    def release(
        self, host: str, status: int, retry_after: str, seconds: float, size: int, route: str = ""
    ) -> None:
        """Status 0 means no answer. `route` tells one broken or slow endpoint from a struggling host."""
        state, now = self._hosts[host], self._clock()
        state.in_flight = max(0, state.in_flight - 1)
        if self._policy.bandwidth > 0:
            state.paid_until = max(state.paid_until, now - seconds) + size / self._policy.bandwidth
        if status == 429:
            state.on_too_many(retry_seconds(retry_after), now)
        elif status == 503:
            state.on_unavailable(retry_seconds(retry_after), route, now)
        elif status:
            state.on_answer(seconds, route, now)
        state.changed.set()
