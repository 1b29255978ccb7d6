import pytest

from explorer.frontier.revisits import Revisits
from explorer.tasks.task import Read, Result
from tests.explorer.builders import PAGE, SITE, task


@pytest.fixture
def revisits():
    revisits = Revisits()
    revisits.learn(task(), Result(reads=[Read(f"{SITE}/api/orders", 1)]))
    return revisits


def checks_after_a_write(revisits):
    revisits.learn(task("/new"), Result(wrote=True))
    return revisits.checks()


def test_nothing_is_checked_without_a_write(revisits):
    assert revisits.checks() == []


@pytest.mark.parametrize(("status", "structure", "pages"), [(200, 2, [PAGE]), (200, 1, []), (500, 2, [])])
def test_a_page_is_visited_again_when_its_data_has_changed(revisits, status, structure, pages):
    [check] = checks_after_a_write(revisits)
    assert [page.url for page in revisits.learn(check, Result(status, structure))] == pages


def test_the_checks_come_to_an_end(revisits):
    assert [len(checks_after_a_write(revisits)) for _ in range(4)] == [1, 1, 1, 0]
