"""The planner, on made-up observations and a made-up clock."""

from dataclasses import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from explorer.browser.novelty import Novelty
from explorer.browser.observations import ActionOutcome, Arrival, PageObservation, PageSnapshot, Rejection
from explorer.browser.planner import Gain, Planner, state_after
from explorer.tasks.pending_action import State, Step
from explorer.tasks.submitting import LAST_ATTEMPT
from tests.explorer.builders import PAGE, SITE, after, group, pending, task

NOTHING, NEW = Gain(), Gain(novel=True, grew=True)


def showing(*groups, view=PAGE):
    return PageSnapshot(view, view, {each.key: each for each in groups})


def observed(*groups, view=PAGE, **fields):
    return PageObservation(showing(*groups, view=view), Cause(kind="action"), revealed=groups, **fields)


def feed(planner, seen, *steps):
    found = planner.observe(seen, after(*steps), in_scope=True, again=False)
    planner.enqueue(found.candidates, seen.page.view)
    return found


def loaded(*groups):
    planner = Planner(task(), Novelty())
    feed(planner, observed(*groups))
    planner.start(load_seconds=0.1, now=0)
    return planner, showing(*groups)


def outcome_of(action, seen=None, **fields):
    step = Step(action.group.key, action.index, action.group.gesture, action.group.words)
    return ActionOutcome(step, seen or observed(), **fields)


def run(planner, page, gain=NOTHING, **outcome):
    """The keys of the controls, in the order in which they are tried."""
    tried = []
    while action := planner.next_action(page, now=0):
        tried.append(action.group.key)
        planner.tried(action, outcome_of(action, **outcome), gain, page, now=0)
    return tried


def test_forms_go_first_and_signing_out_last():
    groups = group("Log out"), group("Secret", hidden=True), group("Details"), group("Save", submits=True)
    assert run(*loaded(*groups)) == ["Save", "Details", "Secret", "Log out"]


def test_a_page_that_gives_nothing_leaves_the_rest_for_later():
    planner, page = loaded(group("Details"), group("Secret", hidden=True))
    assert planner.next_action(page, now=1) is None
    left = planner.finish(planner.remaining(), seconds=1).unfinished
    assert [(part.actions[0].group.key, part.lateness) for part in left] == [("Details", 2), ("Secret", 8)]


def test_a_productive_page_goes_on_until_its_time_slice_ends():
    planner, page = loaded(group("Row", count=9))
    for now in (0.5, 1, 1.5, 2, 2.5, 3):
        action = planner.next_action(page, now)
        planner.tried(action, outcome_of(action), NEW, page, now)
    assert planner.next_action(page, now=3.5) is None
    assert planner.finish(planner.remaining(), seconds=3.5).unfinished[0].lateness == 0


def test_the_time_of_a_follow_up_starts_once_it_is_back_in_its_state():
    planner, page = Planner(task(actions=(pending("Details"),)), Novelty()), showing(group("Details"))
    planner.resume(planner.inherited())
    planner.start(load_seconds=0, now=0)
    planner.arrived(planner.next_action(page, now=0), Arrival.REACHED_BY_RELOAD, page, began=0, now=5)
    assert planner.next_action(page, now=6)


def test_a_productive_try_resets_the_counters_that_another_adds_to():
    for gain in (NEW, NOTHING):
        planner, page = loaded(group("Details"))
        action = planner.next_action(page, now=0)
        limits = set(action.limits)
        score = planner.tried(action, outcome_of(action), gain, page, now=0)
        assert set(score.productive) == (limits if gain.novel else set())
        assert limits & set(score.unproductive) == (set() if gain.novel else limits)


def test_more_is_pressed_again_only_while_it_gives_more():
    assert run(*loaded(group("Load more")), NEW) == ["Load more"] * 7
    assert run(*loaded(group("Load more"))) == ["Load more"]


def test_a_rejected_form_is_tried_again_and_then_reported():
    planner, page = loaded(group("Save", submits=True))
    assert len(run(planner, page, rejection=Rejection(("Too short",)))) == LAST_ATTEMPT + 1
    assert [gap.detail for gap in planner.result.gaps] == ["click 'Save' was never accepted: Too short"]


def test_lost_controls_make_one_gap_for_their_page():
    planner, page = loaded(group("Ant"), group("Bee"), group("Cat"), group("Dog"))
    action = planner.next_action(page, now=0)
    planner.arrived(action, Arrival.LOST, showing(group("Dog")), began=0, now=0)
    planner.lose(action)
    assert [each.group.key for each in planner.remaining()] == ["Dog"]
    [gap] = planner.finish([], seconds=0).gaps
    assert (gap.kind, gap.page, gap.detail.split()[0]) == ("control", PAGE, "3")


def test_the_controls_of_another_view_are_left_to_another_task():
    planner, _ = loaded()
    seen = observed(group("Pay"), view=f"{SITE}/cart", routed=True, new_view=True)
    assert [(link.url, link.source) for link in feed(planner, seen, "Cart").links] == [
        (seen.page.url, "route")
    ]
    assert planner.next_action(seen.page, now=0) is None
    assert [part.url for part in planner.finish(planner.remaining(), seconds=0).unfinished] == [seen.page.url]


def test_controls_that_lie_too_deep_are_reported():
    planner, _ = loaded()
    assert not feed(planner, observed(group("Deep")), *"abcdefghijklm").candidates
    assert [gap.kind for gap in planner.result.gaps] == ["limit"]


def test_a_change_of_language_reveals_nothing_and_needs_a_reload():
    found = feed(loaded()[0], observed(group("Speichern")), "Deutsch")
    assert found.needs_reload
    assert not found.candidates


def test_a_request_is_new_once():
    planner, _ = loaded()
    seen = observed(exchanges=(Exchange(1, "POST", f"{SITE}/notes", "delivered", novel=True),))
    assert [feed(planner, seen).gain.novel for _ in range(2)] == [True, False]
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
