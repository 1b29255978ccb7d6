import pytest

from addon.scope.patterns import Patterns


@pytest.mark.parametrize("entry", ["a*b*z", "*a*.z", "a.*b.*z", "*a.*z"])
def test_a_glob_ends_on_a_url_that_backtracking_never_would(entry):
    url = "https://h.test/" + "a.b" * 300_000
    assert not Patterns([entry]).find(url)
    assert Patterns([entry]).find(f"{url}.Z") == entry
