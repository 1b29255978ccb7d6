import asyncio

import pytest

from explorer.browser.tab_limit import TabLimit


@pytest.mark.parametrize(
    ("megabytes", "tabs", "exceeded"), [(100, 4, False), (280, 3, False), (420, 2, False), (2000, 2, True)]
)
def test_the_heavier_two_tabs_are_the_fewer_may_work(megabytes, tabs, exceeded):
    limit = TabLimit(4, 2, lambda: megabytes << 20)
    limit.update(2)
    assert (limit.tabs, limit.is_exceeded) == (tabs, exceeded)


def test_a_number_that_the_user_gave_stands():
    limit = TabLimit(4, 4, lambda: 1 << 40)
    limit.update(4)
    assert (limit.tabs, limit.is_exceeded) == (4, False)


def test_further_tabs_wait_until_the_first_have_proved_light():
    async def started():
        limit = TabLimit(4, 2, lambda: 1)
        waits = [asyncio.create_task(limit.wait_for_room(place)) for place in range(4)]
        await asyncio.sleep(0)
        before = [each.done() for each in waits]
        limit.update(2)
        await asyncio.sleep(0)
        return before, [each.done() for each in waits]

    assert asyncio.run(started()) == ([True, True, False, False], [True] * 4)
