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
