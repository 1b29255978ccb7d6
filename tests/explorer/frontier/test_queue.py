import asyncio

import pytest

from explorer.frontier.queue import TaskQueue
from tests.explorer.builders import task


def lease(queue, lane="tab"):
    return asyncio.run(asyncio.wait_for(queue.lease(lane), 0.05))


def test_the_queue_is_idle_only_when_every_lease_is_finished():
    queue = TaskQueue(lambda _: 0)
    queue.put(task(), 0)
    leased = lease(queue)
    assert queue.is_leased(leased)
    assert not queue.idle.is_set()
    queue.finish(leased)
    assert queue.idle.is_set()


def test_a_task_that_is_put_again_replaces_the_one_that_waits():
    queue = TaskQueue(lambda _: 0)
    queue.put(task(depth=1), 0)
    queue.put(task(depth=2), 5)
    assert len(queue) == 1
    assert lease(queue).depth == 2


def test_reranking_takes_note_of_a_new_handicap():
    handicaps = {}
    queue = TaskQueue(lambda each: handicaps.get(each.url, 0))
    queue.put(task("/a"), 0)
    queue.put(task("/b"), 1)
    handicaps[task("/a").url] = 5
    queue.rerank()
    assert lease(queue) == task("/b")


def test_a_dull_fetch_waits_for_a_promising_tab():
    queue = TaskQueue(lambda _: 0)
    queue.put(task("/a"), 0)
    queue.put(task("/b", "fetch"), 9)
    with pytest.raises(TimeoutError):
        lease(queue, "fetch")
    lease(queue)
    assert lease(queue, "fetch") == task("/b", "fetch")
