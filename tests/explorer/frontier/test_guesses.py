import pytest

from addon.protocol.cause import Control
from dedup import url_shape
from explorer.frontier.guesses import Guesses
from tests.explorer.builders import SITE, hinted


def call(path, **fields):
    return hinted(path, "javascript", role="data", guessed=True, **fields)


def test_guesses_wait_until_they_are_released():
    guesses = Guesses()
    assert not guesses.holds(hinted("/about"))
    assert guesses.holds(call("/me"))
    assert guesses.release() == [call("/me")]
    assert not guesses.holds(call("/cart"))


def test_reads_go_early_once_they_have_real_values():
    guesses, items = Guesses(sends_writes=True), call("/orders/1/items")
    for each in (call("/orders"), items, call("/orders/recalculate"), call("/orders", method="POST")):
        guesses.holds(each)
    assert guesses.release(only_harmless=True) == [call("/orders")]
    guesses.learn_examples([f"{SITE}/orders/4711"])
    assert guesses.release(only_harmless=True) == [items]
    assert len(guesses.release()) == 2


def test_of_two_guesses_at_one_request_the_harmful_one_is_kept():
    guesses, harmful = Guesses(), call("/x", control=Control("Delete"))
    for each in (call("/x"), harmful, call("/x")):
        guesses.holds(each)
    assert guesses.release() == [harmful]


def test_the_base_url_that_tabs_used_is_put_before_a_guess():
    guesses = Guesses()
    for path in ("/me", "/cart"):
        guesses.holds(call(path))
        guesses.learn({("GET", f"{SITE}/api{path}")})
    guesses.release()
    assert guesses.corrected(call("/users")).url == f"{SITE}/api/users"


def test_each_call_gets_the_base_of_its_own_api_with_the_real_ids():
    guesses, shop = Guesses(), f"{SITE}/tenants/4711/api"
    for base, path in [
        (shop, "/cart"),
        (shop, "/orders"),
        (shop, "/stock"),
        (f"{SITE}/hr", "/staff"),
        (f"{SITE}/hr", "/leave"),
    ]:
        guesses.holds(call(path))
        guesses.learn({("GET", url_shape(base + path))})
        guesses.learn_examples([base + path])
    guesses.release()
    assert guesses.corrected(call("/vouchers")).url == f"{shop}/vouchers"
    assert guesses.corrected(call("/staff/1/pay")).url == f"{SITE}/hr/staff/1/pay"
    assert guesses.corrected(call("/hr")).url == f"{SITE}/hr"
    guesses.learn_examples([f"{SITE}/status/disks"])
    assert guesses.corrected(call("/status/queues")).url == f"{SITE}/status/queues"

    guesses.learn_examples([f"{SITE}/hr/staff/me", f"{SITE}/hr/staff/815"])
    assert [guesses.corrected(each).url for each in guesses.release()] == [f"{SITE}/hr/staff/815/pay"]


def test_a_write_that_a_tab_has_sent_is_dropped():
    guesses = Guesses()
    guesses.learn({("POST", f"{SITE}/notes")})
    assert guesses.corrected(call("/notes", method="POST")) is None
    assert guesses.corrected(call("/notes", method="PUT"))


def test_a_call_gets_its_id_from_a_list():
    guesses = Guesses()
    guesses.learn_records({f"{SITE}/orders?page=2": [{"id": "704"}], f"{SITE}/orders/704": [{"id": "704"}]})
    assert guesses.corrected(call("/orders/1/lines/1")).url == f"{SITE}/orders/704/lines/1"


def test_an_id_is_preferred_to_a_word_and_may_come_from_another_path():
    guesses = Guesses()
    guesses.learn_examples(f"{SITE}/{path}" for path in ("users/profile/a", "users/profile/b", "users/77"))
    guesses.learn_examples([f"{SITE}/groups/42"])
    assert guesses.corrected(call("/users/1/default-groups/1")).url == f"{SITE}/users/77/default-groups/42"


def test_a_write_that_will_be_held_goes_as_early_as_a_read():
    guesses, create = Guesses(), call("/orders", method="POST")
    for each in (create, call("/orders/1", method="DELETE")):
        guesses.holds(each)
    assert guesses.release(only_harmless=True) == [create]


@pytest.mark.parametrize("base", ["", "/v2", "/console/#", "/app#!"])
def test_a_routers_paths_get_the_base_and_the_values_of_the_views_that_were_linked(base):
    guesses, id = Guesses(), "3f2a77c1-5b1e-4c0a-9d55-0c6a1e2b9f10"
    paths = ("/1/1", "/1/users", "/1/groups", "/1/users/1/keys", "/1/roles/1/edit")
    routes = [hinted(path, "router", guessed=True) for path in paths]
    views = [
        hinted(base + path) for path in ("/acme/users", "/acme/groups?page=2", f"/acme/users/{id}/profile")
    ]
    for each in (*routes, *views):
        guesses.holds(each)
    early = {guesses.corrected(each).url for each in guesses.release(only_harmless=True)}
    assert f"{SITE}{base}/acme/users/{id}/keys" in early and not [url for url in early if "roles" in url]
    assert guesses.corrected(routes[-1]).url == f"{SITE}{base}/acme/roles/1/edit"
