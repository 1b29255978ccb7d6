import pytest

from explorer.forms.words import sounds_destructive


@pytest.mark.parametrize(
    "text", ["deleteAll", "Deletion", "Disabled", "Banned", "Cancelled", "Mark as spam", "Löschung", "Radera"]
)
def test_a_destructive_choice(text):
    assert sounds_destructive(text)


@pytest.mark.parametrize(
    "text", ["I accept the cancellation policy", "Acepto los términos", "Exclusive", "Enable", "Dropdown"]
)
def test_a_harmless_choice(text):
    assert not sounds_destructive(text)
