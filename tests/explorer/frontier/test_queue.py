import asyncio

import pytest

from explorer.frontier.queue import TaskQueue
from tests.explorer.builders import task


def lease(queue, lane="tab"):
    return asyncio.run(asyncio.wait_for(queue.lease(lane), 0.05))


def test_the_queue_is_idle_only_when_every_lease_is_finished():
    queue = TaskQueue(lambda _: 0)
    queue.put(task())
    leased = lease(queue)
    assert queue.is_leased(leased)
    assert not queue.idle.is_set()
    queue.finish(leased)
    assert queue.idle.is_set()


def test_a_task_that_is_put_again_replaces_the_one_that_waits():
    queue = TaskQueue(lambda _: 0)
    queue.put(task(depth=1))
    queue.put(task(depth=2))
    assert len(queue) == 1
    assert lease(queue).depth == 2


def test_a_priority_may_change_while_the_task_waits():
    priorities = {"a": 0, "b": 1, "c": 2, "d": 3}
    queue = TaskQueue(lambda each: priorities[each.url[-1]])
    for name in priorities:
        queue.put(task(f"/{name}"))
    priorities |= {"a": 5, "d": 1.5}
    assert [lease(queue).url[-1] for _ in range(4)] == list("bdca")


def test_a_dull_fetch_waits_for_a_promising_tab():
    queue = TaskQueue(lambda each: 9 * (each.lane == "fetch"))
    queue.put(task("/a"))
    queue.put(task("/b", "fetch"))
    with pytest.raises(TimeoutError):
        lease(queue, "fetch")
    lease(queue)
    assert lease(queue, "fetch") == task("/b", "fetch")
