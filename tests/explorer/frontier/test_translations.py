import pytest

from explorer.frontier.translations import Translations
from tests.explorer.builders import SITE


@pytest.mark.parametrize("translation", ["/fr/about", "/about?lang=fr"])
def test_a_known_page_in_another_language_is_a_translation(translation):
    known = Translations([SITE])
    assert not known.is_translation(f"{SITE}/about")
    assert known.is_translation(SITE + translation)
    assert not known.is_translation(f"{SITE}/fr/contact")


def test_the_language_of_a_start_url_is_never_a_translation():
    known = Translations([f"{SITE}/fr/"])
    assert not known.is_translation(f"{SITE}/de/about")
    assert not known.is_translation(f"{SITE}/fr/about")
    assert known.is_translation(f"{SITE}/es/about")


def test_a_page_that_turns_up_in_a_foreign_language_first_waits_for_its_original():
    known = Translations([f"{SITE}/about"])
    assert not known.is_foreign(f"{SITE}/fr/contact")
    assert known.is_foreign(f"{SITE}/fr/about") and known.is_foreign(f"{SITE}/fr/contact")
    assert not known.is_translation(f"{SITE}/fr/contact")
    assert not known.is_foreign(f"{SITE}/contact")
    assert known.is_translation(f"{SITE}/fr/contact")
