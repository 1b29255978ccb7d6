"""The planner, on made-up observations."""

from dataclasses import replace

import pytest

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Hint
from explorer.browser.novelty import Novelty
from explorer.browser.observations import ActionOutcome, Arrival, PageObservation, PageSnapshot, Rejection
from explorer.browser.planner import News, Planner, state_after
from explorer.tasks.control_budget import Appraisal
from explorer.tasks.pending_action import State, Step
from explorer.tasks.submitting import LAST_ATTEMPT
from explorer.tasks.yields import FUNCTION, LEAD
from tests.explorer.builders import PAGE, SITE, after, group, pending, task

NOTHING, NEW = News(), News(finds=1, grew=True)


def showing(*groups, view=PAGE):
    return PageSnapshot(view, view, {each.key: each for each in groups})


def observed(*groups, view=PAGE, **fields):
    return PageObservation(showing(*groups, view=view), Cause(kind="action"), revealed=groups, **fields)


def feed(planner, seen, *steps):
    return planner.observe(seen, after(*steps), in_scope=True, again=False)


def loaded(*groups, depth=1):
    planner = Planner(task(depth=depth), Novelty())
    feed(planner, observed(*groups))
    return planner, showing(*groups)


def outcome_of(action, seen=None, **fields):
    step = Step(action.group.key, action.index, action.group.gesture, action.group.words)
    return ActionOutcome(step, seen or observed(), **fields)


def next_action(planner, page, best_waiting=0):
    """Each action is expected to give its prior."""
    return planner.next_action(page, Appraisal([each.prior for each in planner.trials()], best_waiting), 1)


def finish(planner):
    return planner.finish(Appraisal([each.prior for each in planner.trials()]), 1)


def left_by(planner):
    return [[action.group.key for action in part.actions] for part in finish(planner).unfinished]


def run(planner, page, news=NOTHING, best_waiting=0, **outcome):
    """The keys of the controls, in the order in which they are tried."""
    tried = []
    while action := next_action(planner, page, best_waiting):
        tried.append(action.group.key)
        planner.tried(action, outcome_of(action, **outcome), news, page)
    return tried


def test_forms_go_first_and_signing_out_last():
    groups = group("Log out"), group("Secret", hidden=True), group("Details"), group("Save", submits=True)
    assert run(*loaded(*groups)) == ["Save", "Details", "Secret", "Log out"]


def test_what_promises_less_than_a_waiting_task_is_left_for_later():
    planner, page = loaded(group("Secret", hidden=True), group("Hint", plain=True), group("Details"))
    assert run(planner, page, best_waiting=0.2) == ["Details"]
    assert left_by(planner) == [["Hint", "Secret"]]


def test_a_tab_does_not_leave_a_page_while_it_finds_functions():
    planner, page = loaded(group("Hint", plain=True), group("Details"))
    assert run(planner, page, NEW, best_waiting=5) == ["Details", "Hint"]


def test_a_few_poor_actions_are_not_worth_another_load():
    planner, page = loaded(group("Hint", plain=True), group("Details"))
    planner.stay.load_effort = 10
    assert run(planner, page, best_waiting=0.2) == ["Details", "Hint"]


@pytest.mark.parametrize(("depth", "tried", "left"), [(1, 60, [60, 10]), (0, 15, [60, 55])])
def test_a_task_ends_after_a_count_of_actions_and_the_first_one_sooner(depth, tried, left):
    planner, page = loaded(*(group(f"Report {number}") for number in range(130)), depth=depth)
    assert len(run(planner, page, NEW)) == tried
    assert [len(part) for part in left_by(planner)] == left


def test_a_follow_up_does_what_it_was_chosen_for_whatever_waits():
    planner = Planner(task(actions=(pending("Details"), pending("Export")), load_effort=10), Novelty())
    assert run(planner, showing(), best_waiting=5) == ["Details", "Export"]


def test_what_a_write_has_revealed_is_tried_while_it_shows():
    planner, page = loaded(group("Details"))
    run(planner, page)
    seen, add = observed(group("Share")), Step("Add", 0, "click", group("Add").words, wrote=True)
    planner.observe(seen, State(PAGE, (add,)), in_scope=True, again=False)
    assert run(planner, seen.page, best_waiting=1) == ["Share"]


def test_a_page_is_judged_by_its_best_stretch():
    planner, page = loaded(group("Details"))
    for effort in (10, 50):
        planner.next_action(page, Appraisal([0.1]), effort)
    assert planner.result.gain == (LEAD, 10)


def test_more_is_pressed_again_only_while_it_gives_more():
    assert run(*loaded(group("Load more")), NEW) == ["Load more"] * 7
    assert run(*loaded(group("Load more"))) == ["Load more"]


def test_a_rejected_form_is_tried_again_and_then_reported():
    planner, page = loaded(group("Save", submits=True))
    assert len(run(planner, page, rejection=Rejection(("Too short",)))) == LAST_ATTEMPT + 1
    assert [gap.detail for gap in planner.result.gaps] == ["click 'Save' was never accepted: Too short"]


def test_lost_controls_make_one_gap_for_their_page():
    planner, page = loaded(group("Ant"), group("Bee"), group("Cat"), group("Dog"))
    action = next_action(planner, page)
    planner.arrived(action, Arrival.LOST, showing(group("Dog")))
    planner.lose(action)
    assert left_by(planner) == [["Dog"]]
    [gap] = planner.result.gaps
    assert (gap.kind, gap.page, gap.detail.split()[0]) == ("control", PAGE, "3")


def test_another_view_is_explored_while_it_shows():
    planner, _ = loaded(group("Help"))
    seen = observed(group("Pay"), view=f"{SITE}/cart", routed=True, new_view=True)
    assert [(link.url, link.source) for link in feed(planner, seen, "Cart").links] == [
        (seen.page.url, "route")
    ]
    assert next_action(planner, seen.page).group.key == "Pay"
    assert [part.url for part in finish(planner).unfinished] == [PAGE, seen.page.url]


@pytest.mark.parametrize(("label", "kept"), [("Cart", False), ("Delete", True)])
def test_a_view_is_a_state_of_its_own_unless_the_guard_needs_the_way_there(label, kept):
    seen = observed(view=f"{SITE}/next", routed=True, new_view=True)
    state = state_after(State(PAGE), outcome_of(pending(label), seen), seen.page.url)
    assert state == (after(label) if kept else State(seen.page.url, via=after(label)))


def test_controls_that_lie_too_deep_are_reported():
    planner, _ = loaded()
    feed(planner, observed(group("Deep")), *"abcdefghijklm")
    assert not planner.trials()
    assert [gap.kind for gap in planner.result.gaps] == ["limit"]


def test_a_change_of_language_reveals_nothing_and_needs_a_reload():
    planner, _ = loaded()
    assert feed(planner, observed(group("Speichern")), "Deutsch").needs_reload
    assert not planner.trials()


def test_a_request_is_new_once():
    planner, _ = loaded()
    seen = observed(exchanges=(Exchange(1, "POST", f"{SITE}/notes", "delivered", novel=True),))
    assert [feed(planner, seen).news.finds for _ in range(2)] == [FUNCTION, 0]
    assert planner.result.wrote


def test_a_page_that_does_not_load_is_retried():
    planner, _ = loaded()
    assert not planner.opened(observed(error="net::ERR_CONNECTION_RESET"))
    assert planner.result.retry


def test_the_page_behind_a_redirect_is_a_state_without_steps():
    write = Exchange(1, "POST", PAGE, "delivered", navigation=True)
    read = Exchange(1, "GET", f"{SITE}/done", "delivered", navigation=True)
    seen, action = observed(new_document=True, exchanges=(write,)), pending("Save")
    assert state_after(State(PAGE), outcome_of(action, seen), PAGE) == after("Save")
    redirected = outcome_of(action, replace(seen, exchanges=(write, read)))
    assert state_after(State(PAGE), redirected, read.url) == State(read.url)


@pytest.mark.parametrize(("link", "finds"), [("/docs#/activity", LEAD), ("/docs/activity", FUNCTION)])
def test_an_anchor_of_a_page_is_no_new_function(link, finds):
    planner, _ = loaded(group("Activity"))
    assert feed(planner, observed(links=(Hint(SITE + link, "a"),))).news.finds == finds
