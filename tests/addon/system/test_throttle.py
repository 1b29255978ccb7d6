import asyncio
import selectors
import time
from email.utils import formatdate

import pytest

from addon.protocol.policy import Policy
from addon.system.throttle import MAX_PAUSE, Throttle, retry_seconds


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to the next timer instead of waiting for it."""

    def __init__(self):
        self.now = 0.0
        selector = selectors.SelectSelector()
        selector.select = self._jump
        super().__init__(selector)

    def _jump(self, timeout):
        assert timeout is not None, "every task waits for ever"
        self.now += timeout and timeout + 1e-9
        return []

    def time(self):
        return self.now


def run(scenario, **options):
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(scenario(Throttle(Policy(**options), runner.get_loop().time)))


def crawl(count, answer=lambda number, load: (200, "", 0.01), routes=str, size=0, **options):
    """When each request started, and how many were in flight with it."""
    starts, loads, flying = [], [], set()

    async def send(throttle, number):
        await throttle.acquire("a")
        flying.add(number)
        starts.append(asyncio.get_running_loop().time())
        loads.append(len(flying))
        status, retry_after, seconds = answer(number, len(flying))
        await asyncio.sleep(seconds)
        flying.remove(number)
        throttle.release("a", status, retry_after, seconds, size, routes(number))

    async def scenario(throttle):
        await asyncio.gather(*(send(throttle, number) for number in range(count)))

    run(scenario, **options)
    return starts, loads


@pytest.mark.parametrize("rate", [0.5, 2.5, 20, 150])
def test_no_second_is_over_the_rate(rate):
    starts, _ = crawl(320, rate=rate)
    most = max(1, int(rate))
    assert all(later - first >= max(1, 1 / rate) for first, later in zip(starts, starts[most:], strict=False))
    assert starts[-1] < 320 / rate * 1.35


def test_concurrency_delay_and_bandwidth():
    assert max(crawl(50, concurrency=3)[1]) == 3
    assert crawl(5, delay=0.5)[0] == pytest.approx([0, 0.5, 1, 1.5, 2])
    assert crawl(11, size=500, bandwidth=1000, concurrency=1)[0][-1] == pytest.approx(5, abs=0.2)


def test_acquire_does_not_suspend_when_there_is_room():
    with pytest.raises(StopIteration):
        Throttle(Policy()).acquire("a").send(None)


def test_hosts_are_apart_and_waiters_follow_updates_and_cancellation():
    async def scenario(throttle):
        await throttle.acquire("a")
        await throttle.acquire("b")
        first, second = (asyncio.create_task(throttle.acquire("a")) for _ in range(2))
        await asyncio.sleep(1)
        assert not first.done()
        first.cancel()
        throttle.update(Policy(concurrency=2))
        await second

    run(scenario, concurrency=1)


@pytest.mark.parametrize(
    ("status", "retry_after", "pause"),
    [(429, "3", 3), (429, "", 0.25), (429, "9999", MAX_PAUSE), (503, "2", 2)],
)
def test_backs_off_and_recovers(status, retry_after, pause):
    starts, loads = crawl(400, lambda n, _: (200, "", 0.01) if n else (status, retry_after, 0.005), rate=0)
    assert starts[16] == pytest.approx(pause, abs=0.02)
    assert starts[-1] < pause + 2.5
    assert max(loads[-50:]) == 16


def test_an_outage_slows_everything():
    starts, _ = crawl(30, lambda *_: (503, "", 0.01), rate=0)
    assert starts[-1] > 5


@pytest.mark.parametrize(("retry_after", "limit"), [("", 1), ("3600", 6)])
def test_one_broken_endpoint_costs_little(retry_after, limit):
    def broken(number):
        return 100 <= number < 200 or number % 10 == 0

    starts, _ = crawl(
        400,
        lambda n, _: (503, retry_after, 0.01) if broken(n) else (200, "", 0.01),
        routes=lambda n: "/broken" if broken(n) else str(n),
        rate=0,
    )
    assert starts[-1] < limit


def test_rising_latency_narrows_until_it_passes():
    _, loads = crawl(400, lambda n, _: (200, "", 3 if 100 <= n < 200 else 0.02), rate=0)
    assert max(loads[170:200]) <= 4
    assert max(loads[-50:]) == 16


@pytest.mark.parametrize(
    "latency",
    [lambda n, load: 3 if n % 5 == 0 else 0.02, lambda n, load: 0.06 * load, lambda n, load: 2],
    ids=["one slow endpoint", "our own load", "always slow"],
)
def test_other_slowness_does_not(latency):
    starts, loads = crawl(300, lambda n, load: (200, "", latency(n, load)), rate=0)
    assert max(loads[-30:]) == 16
    assert starts[-1] <= sum(latency(n, 16) for n in range(300)) / 16


def test_retry_after_in_each_form():
    assert 25 < retry_seconds(formatdate(time.time() + 50, usegmt=True)) <= 50
    assert [retry_seconds(text) for text in (" 2 ", "", "soon", "-1", "nan", "inf")] == [
        2,
        0,
        0,
        0,
        0,
        MAX_PAUSE,
    ]
