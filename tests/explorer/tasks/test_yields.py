import pytest

from addon.protocol.cause import Control
from explorer.tasks.action_trials import trial_of
from explorer.tasks.url_traits import url_traits
from explorer.tasks.yields import FUNCTION, LEAD, Gain, Trial, Yields, yield_after
from tests.explorer.builders import PAGE, SITE, after, pending


def attempt(yields, trial, finds=0, effort=1):
    yields.begin(trial)
    yields.learn(trial, Gain(finds, effort))


def test_a_kind_is_expected_to_give_what_it_has_given():
    yields = Yields()
    for number in range(40):
        attempt(yields, Trial(f"a{number}", kind="hover", prior=0.05), FUNCTION)
        attempt(yields, Trial(f"b{number}", kind="click", prior=0.2))
    hover, click = Trial("c", kind="hover", prior=0.05), Trial("d", kind="click", prior=0.2)
    assert yields.expected(hover) > 0.2 > 0.1 > yields.expected(click)


def test_a_handler_that_was_never_tried_comes_before_another_sample():
    yields, row = Yields(), pending("Open", count=50)
    attempt(yields, trial_of(row), FUNCTION)
    row.advance()
    assert yields.expected(trial_of(pending("Export"))) > 10 * yields.expected(trial_of(row))


def test_a_control_is_spent_by_fruitless_tries_in_a_row():
    yields, trial = Yields(), Trial("slot", (("rows", 2),))
    for finds in (0, LEAD, 0):
        attempt(yields, trial, finds)
    assert not yields.is_spent(trial)
    attempt(yields, trial)
    assert yields.is_spent(trial)


def test_a_tally_counts_fruitful_tries_too():
    yields, trial = Yields(), Trial("slot", (("page", 2),), ("page",))
    for _ in range(2):
        attempt(yields, trial, FUNCTION)
    assert yields.is_spent(trial)


def test_a_find_redeems_the_controls_that_led_to_it():
    yields, opener, inner = Yields(), pending("Menu"), pending("Export", family_key="item")
    inner.state = after("Menu")
    attempt(yields, trial_of(opener))
    elsewhere = trial_of(pending("Menu", f"{SITE}/invoices"))
    before = yields.expected(elsewhere)
    attempt(yields, trial_of(inner), FUNCTION)
    assert yields.expected(elsewhere) > before


def test_only_samples_are_given_up_once_the_whole_crawl_finds_little():
    yields, row = Yields(), pending("Open", count=50)
    attempt(yields, trial_of(row), FUNCTION)
    row.advance()
    assert not yields.is_spent(trial_of(row))
    attempt(yields, Trial("elsewhere"), effort=5000)
    assert yields.is_spent(trial_of(row))
    assert not yields.is_spent(trial_of(pending("Export")))


def test_neither_a_rich_start_nor_mere_leads_prolong_a_crawl_that_finds_nothing():
    yields, row = Yields(), pending("Open", count=50)
    attempt(yields, trial_of(row), 500 * FUNCTION)
    row.advance()
    for number in range(1500):
        attempt(yields, Trial(f"elsewhere {number}"), LEAD)
    assert yields.is_spent(trial_of(row))


def test_a_link_comes_before_a_button_and_that_before_a_widget_of_a_form():
    standings = ("link", "", "in form")
    link, button, widget = (Yields().expected(trial_of(pending("Open", standing=each))) for each in standings)
    assert link > button > 2 * widget


def test_each_drawn_icon_is_a_new_control():
    yields = Yields()
    first, second = (pending(each, words=Control(marks="icon-button"), outline=each) for each in "ab")
    before = yields.expected(trial_of(second))
    attempt(yields, trial_of(first), FUNCTION)
    assert yields.expected(trial_of(second)) >= before


def test_the_menu_of_each_record_has_a_counter_of_its_own():
    menus = (pending("Menu", f"{PAGE}/{number}", site_nav=True) for number in (1, 2))
    first, second = (set(trial_of(each).limits) for each in menus)
    assert len(first & second) == 1 < len(first - second)


def test_poor_actions_do_not_lower_the_yield_of_the_good_ones_beside_them():
    assert yield_after(8, [0.5, 0.5]) == yield_after(8, [0.001, 0.5, 0.5, 0.001]) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/", ("",)),
        ("/shops/acme/orders/7/edit?tab=notes", ("edit", "edit?tab")),
        ("/orders/7", ("orders/{int}",)),
        ("/console/#/users/12/keys", ("keys",)),
        ("/app#!/cart?step=pay", ("cart", "cart?step")),
    ],
)
def test_the_words_of_an_address(path, words):
    assert url_traits(SITE + path).words == words
