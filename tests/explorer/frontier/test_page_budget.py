import pytest

from explorer.frontier.page_budget import PageBudget
from tests.explorer.builders import SITE, task


def order(number, **fields):
    return task(f"/orders/{number}", structure=1, **fields)


def budget_after(*productive):
    budget = PageBudget((SITE,))
    for number, each in enumerate(productive, 100):
        budget.learn(order(number), each)
    return budget


def test_a_kind_of_page_is_skipped_after_two_in_a_row_gave_nothing():
    assert budget_after(False, False).skips(order(200))
    assert not budget_after(False, True, False).skips(order(200))


@pytest.mark.parametrize("other", [order(200, round=1), order(200, attempts=1), task("/help", structure=1)])
def test_follow_ups_retries_and_other_pages_are_not_skipped(other):
    assert not budget_after(False, False).skips(other)


@pytest.mark.parametrize("translation", ["/fr/about", "/about?lang=fr"])
def test_a_translation_of_a_known_page_is_skipped(translation):
    budget = PageBudget((SITE,))
    assert not budget.skips(task("/about"))
    assert budget.skips(task(translation))
    assert not budget.skips(task("/fr/contact"))


def test_the_language_of_a_start_url_is_never_skipped():
    budget = PageBudget((f"{SITE}/fr/",))
    assert not budget.skips(task("/de/about"))
    assert not budget.skips(task("/fr/about"))
    assert budget.skips(task("/es/about"))
