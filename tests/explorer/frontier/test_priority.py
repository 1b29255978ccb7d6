from explorer.frontier.priority import Priorities
from explorer.settings import Settings
from explorer.tasks.task import Result
from tests.explorer.builders import task


def test_a_new_kind_of_page_goes_before_another_record():
    priorities = Priorities(Settings())
    *_, record = [priorities.priority(task(f"/orders/{number}")) for number in range(101, 105)]
    assert priorities.priority(task("/help")) < record


def test_depth_orders_the_plain_strategies():
    for strategy, shallow_first in (("breadth", True), ("depth", False)):
        priority = Priorities(Settings(strategy=strategy)).priority
        assert (priority(task(depth=1)) < priority(task(depth=2))) is shallow_first


def test_relevance_outweighs_the_strategy():
    priority = Priorities(Settings(strategy="breadth")).priority
    assert priority(task(depth=50, relevance=1)) < priority(task())


def test_time_without_a_new_request_counts_against_that_part_of_the_site():
    priorities = Priorities(Settings())
    priorities.learn(task(), Result(seconds=6))
    assert priorities.fatigue(task()) > priorities.fatigue(task("/help")) == 0
    priorities.learn(task(), Result(new_requests=True))
    assert priorities.fatigue(task()) == 0
