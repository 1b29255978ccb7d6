"""Leases, with a real Redis and workers that the test plays."""

import asyncio
from collections import Counter
from contextlib import suppress

import pytest
from msgspec.json import encode

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from addon.protocol.records import Lead
from explorer.fleet import broker as broker_module
from explorer.fleet.broker import Broker, Interrupted
from explorer.fleet.dispatch import Dispatch
from explorer.fleet.job_config import job_config
from explorer.fleet.messages import Done, Post, Presence
from explorer.settings import Settings
from explorer.system.concurrency import run_until_first
from explorer.tasks.task import Result, Task
from tests.fleets import running_fleet


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    monkeypatch.setattr(broker_module, "LEASE_SECONDS", 1)
    with running_fleet(tmp_path) as started:
        yield started


def dispatch_all(fleet, urls, slots, play):
    """`play` is given the orders that a worker takes, and returns its posts. Returns results and reports."""
    results, reports = {}, []

    async def main():
        waiting, finished = asyncio.Queue(), asyncio.Event()
        for url in urls:
            waiting.put_nowait(Task("tab", Hint(url, "a"), Cause()))

        async def complete(task, outcome):
            assert task.url not in results
            results[task.url] = outcome.result
            if len(results) == len(urls):
                finished.set()

        async def hear(_, report):
            reports.append(report)

        async def work():
            while True:
                await broker.attend(Presence("w", {"tab": slots}))
                with suppress(Interrupted):
                    if taken := await broker.take([dispatch.job], "tab", "w", 100):
                        for post in play([order for _, order in taken]):
                            await broker.post(dispatch.job, encode(post))

        async with Broker(fleet.url) as broker:
            dispatch = Dispatch(
                broker, "test", "a test", job_config("crawl", Settings(), Policy()), 1, waiting.qsize
            )
            await run_until_first(
                dispatch.run(hear), dispatch.serve("tab", waiting.get, complete), work(), finished.wait()
            )
            await dispatch.close(hear)

    asyncio.run(main())
    assert not fleet.job_keys()
    return results, reports


def done(orders, status=200):
    return [Post("w", order.id, [Done(order.id, Result(status))]) for order in orders]


def test_only_what_workers_can_take_is_issued_and_in_order(fleet):
    batches = []

    def play(orders):
        batches.append([order.task.url for order in orders])
        return done(orders)

    urls = [f"http://a/{number}" for number in range(9)]
    dispatch_all(fleet, urls, 2, play)
    assert max(map(len, batches)) <= 2
    assert [url for batch in batches for url in batch] == urls


def test_a_task_that_kills_workers_is_set_aside_and_its_neighbour_is_not(fleet):
    issues = Counter()

    def play(orders):
        urls = [order.task.url for order in orders]
        issues.update(urls)
        return [] if "http://a/poison" in urls else done(orders)

    results, _ = dispatch_all(fleet, ["http://a/poison", "http://a/plain"], 2, play)
    assert issues["http://a/poison"] == 3
    assert "set aside" in results["http://a/poison"].error
    assert results["http://a/plain"].status == 200


def test_late_and_repeated_reports_count_once(fleet):
    taken, lead = [], Lead("data", "GET", "http://b/")

    def play(orders):
        taken.extend(orders)
        if len(taken) == 1:
            return []
        late = Post("w", 1, [lead, Done(taken[0].id, Result(500))])
        return [late, late, *done(orders), Post("w", 9, [Done(orders[0].id, Result(404))])]

    results, reports = dispatch_all(fleet, ["http://a/"], 1, play)
    assert results["http://a/"].status == 200
    assert reports == [lead]


def test_a_task_outlives_a_redis_that_forgets_everything(fleet):
    taken = []

    def play(orders):
        taken.extend(orders)
        if len(taken) > 1:
            return done(orders)
        fleet.client.flushall()
        return []

    assert dispatch_all(fleet, ["http://a/"], 1, play)[0]["http://a/"].status == 200


def test_a_task_that_is_handed_back_is_not_blamed(fleet):
    def play(orders):
        return [
            Post("w", order.id, [Done(order.id, Result(200) if order.id > 5 else None)]) for order in orders
        ]

    assert dispatch_all(fleet, ["http://a/"], 1, play)[0]["http://a/"].status == 200
