from addon.protocol.cause import Control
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


def test_a_write_that_a_tab_has_sent_is_dropped():
    guesses = Guesses()
    guesses.learn({("POST", f"{SITE}/notes")})
    assert guesses.corrected(call("/notes", method="POST")) is None
    assert guesses.corrected(call("/notes", method="PUT"))
