import msgspec
import pytest

from explorer.tasks.action_trials import trial_of
from explorer.tasks.control_budget import key_of
from explorer.tasks.pending_action import PendingAction, Precedence, State, precedence_of
from tests.explorer.builders import PAGE, SITE, after, group, pending

STORED = b"""{"group":{"key":"k","kin":"f","gesture":"click","count":1,"patience":2,"hidden":false,
"faint":true,"chrome":true,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Go"}},
"state":{"url":"/a","steps":[{"key":"j","index":0,"gesture":"hover","words":{}}]},"url":"/a","attempt":1}"""


def test_what_an_earlier_version_stored_still_opens():
    action = msgspec.json.decode(STORED, type=PendingAction)
    assert (action.group.family_key, action.group.low_signal, action.group.site_nav) == ("f", True, True)
    assert msgspec.json.encode(action) == STORED.replace(b"\n", b"")


def test_the_stored_keys_of_the_budget_stay_the_same():
    trial = trial_of(pending("Go"))
    assert trial.slot == key_of(PAGE, "Go", 0, "")
    assert set(trial.limits) > {(key_of("Go", False, ""), 2), (key_of("Go", False, "", PAGE), 1)}


@pytest.mark.parametrize(
    ("control", "precedence"),
    [
        (group("Save", submits=True), Precedence.SUBMITS),
        (group("Delete"), Precedence.HARMFUL),
        (group("Close"), Precedence.CLOSES),
        (group("Save", submits=True, hidden=True), Precedence.HIDDEN),
        (group("Log out"), Precedence.ENDS_THE_PAGE),
    ],
)
def test_precedence(control, precedence):
    assert precedence_of(control) is precedence


def test_a_state_is_the_same_by_whichever_way_its_view_was_reached():
    menu = after("Menu").steps
    routed = State(f"{SITE}/cart", menu, via=after("Cart"))
    assert routed.identity == State(f"{SITE}/cart", menu).identity != State(f"{SITE}/cart").identity
    assert routed.from_afar == after("Cart", "Menu")


def test_the_next_member_starts_without_the_complaints_of_the_last():
    action = pending("Save", count=2)
    action.retry(["Too short"], [], "text")
    action.advance()
    assert (action.index, action.attempt, action.complaints, action.first_text) == (1, 0, [], None)
