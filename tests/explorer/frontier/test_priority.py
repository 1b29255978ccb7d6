import pytest
from msgspec.structs import replace

from explorer.frontier.priority import Priorities
from explorer.settings import Settings
from explorer.tasks.control_budget import LocalBudget
from explorer.tasks.task import Result
from explorer.tasks.yields import Gain
from tests.explorer.builders import hinted, pending, task


class Ranking(Priorities):
    def __init__(self, **settings):
        super().__init__(Settings(**settings), LocalBudget())

    def of(self, each, *more):
        self.add(each, *more)
        return self.priority(each)

    def visit(self, each, finds=0, fetched=None):
        self.add(each, fetched)
        self.begin(each)
        self.learn(each, Result(gain=Gain(finds, 10)), leads=0)


def order(number, **fields):
    return task(f"/orders/{number}", structure=1, **fields)


def test_a_new_kind_of_page_goes_before_another_record():
    ranking = Ranking()
    ranking.visit(order(101), finds=3)
    assert ranking.of(task("/help")) < ranking.of(order(102))


def test_a_function_that_another_owner_has_shown_goes_after_a_new_one():
    ranking = Ranking()
    ranking.visit(task("/ann/recipes/settings/keys"), finds=1)
    assert ranking.of(task("/bob/poems/settings/hooks")) < ranking.of(task("/bob/poems/settings/keys"))


def test_a_page_with_a_form_that_no_tab_has_seen_goes_first():
    ranking, plain = Ranking(), Result(forms=("search",))
    ranking.visit(order(101), fetched=plain)
    assert ranking.of(order(103), Result(forms=("search", "refund"))) < ranking.of(order(102), plain)


def test_a_form_that_may_create_goes_before_one_that_is_only_new():
    ranking, edit = Ranking(), Result(forms=("edit",), parts=tuple("abcdefgh"))
    assert ranking.of(task("/new"), Result(forms=("add",), sendable_forms=("add",))) < ranking.of(
        order(1), edit
    )


def test_a_page_whose_links_wait_for_a_tab_goes_first():
    ranking = Ranking()
    ranking.visit(order(101), fetched=Result())
    assert ranking.of(order(103), Result(), ["http://shop.test/ship?id=7"]) < ranking.of(order(102), Result())


def test_a_form_that_was_left_untried_goes_before_another_sample():
    ranking = Ranking()
    ranking.visit(order(101), finds=3)
    left = task("/new", actions=(pending("Create", submits=True),), round=1, load_effort=10)
    assert ranking.of(left) < ranking.of(order(102))


def test_fruitless_visits_count_against_that_part_of_the_site():
    ranking = Ranking()
    for name in "abcdefgh":
        ranking.visit(task(f"/manual/{name}"))
    assert ranking.of(task("/shop/cart")) < ranking.of(task("/manual/index"))


@pytest.mark.parametrize(("finds", "spent"), [((0, 0), True), ((0, 1, 0), False)])
def test_a_kind_of_page_gets_no_tab_after_two_in_a_row_gave_nothing(finds, spent):
    ranking = Ranking()
    for number, each in enumerate(finds, 100):
        ranking.visit(order(number), each)
    tasks = order(200), order(201, round=1), order(202, attempts=1), task("/help", structure=1)
    for each in tasks:
        ranking.add(each)
    assert [ranking.is_spent(each) for each in tasks] == [spent, False, False, False]


def test_depth_orders_the_plain_strategies():
    for strategy, shallow_first in (("breadth", True), ("depth", False)):
        ranking = Ranking(strategy=strategy)
        assert (ranking.of(task(depth=1)) < ranking.of(task(depth=2))) is shallow_first


def test_relevance_outweighs_the_strategy():
    ranking = Ranking(strategy="breadth")
    assert ranking.of(task(depth=50, relevance=1)) < ranking.of(task())


def test_an_unseen_view_of_a_single_page_application_goes_before_one_more_button():
    ranking, shell = Ranking(), Result(parts=("script",), is_shell=True)
    ranking.visit(task("/#/home"), finds=1, fetched=shell)
    left = task("/#/home", actions=(pending("Help"),), round=1, load_effort=1)
    assert ranking.of(task("/#/users"), shell) < ranking.of(left)
    assert ranking.of(left) < ranking.of(task("/#/other/home"), shell)


def test_behind_a_front_controller_only_the_same_parameters_count_as_the_same_route():
    ranking = Ranking()
    ranking.visit(task("/?db=system"), finds=1)
    for table in "abcdefgh":
        ranking.visit(task(f"/?db=system&dump={table}"))
    assert ranking.of(task("/?db=shop", rank=1)) < ranking.of(task("/?db=system&dump=orders"))


@pytest.mark.parametrize(("leads", "goes_first"), [(2, False), (30, True)])
def test_a_page_that_opened_a_whole_section_brings_its_like_forward(leads, goes_first):
    ranking = Ranking()
    first, second, other = (
        replace(task(path, rank=rank), lane="fetch")
        for path, rank in (("/?db=1", 0), ("/?db=2", 1), ("/?db=1&dump=", 0))
    )
    for each in (first, second, other):
        ranking.add(each)
    ranking.begin(first)
    ranking.learn(first, Result(status=200), leads)
    assert (ranking.priority(second) < ranking.priority(other)) == goes_first


def test_each_operation_at_one_address_ranks_as_high_as_the_first():
    ranking = Ranking()
    operations = [hinted("/graphql", "graphql", method="POST", body=b"%d" % number) for number in range(30)]
    first = ranking.of(operations[0])
    for each in operations[:-1]:
        ranking.add(each)
        ranking.begin(each)
        ranking.learn(each, Result(status=200, productive=True), leads=0)
    assert ranking.of(operations[-1]) <= first
