"""Text on which a careless pattern backtracks for minutes, far past the time limit of a test."""

import pytest

from addon.hints import find
from addon.scope.patterns import Patterns

MANY = 300_000
LINK = '<a href="/found">x</a>'


@pytest.mark.parametrize(
    "markup",
    [
        "<script>" + "confirm" * MANY + "</script>",
        '<script type="application/json">["' + "{?" * MANY + '"]</script>',
        '<script type="application/json">["' + "/:a(" * MANY + '"]</script>',
        '<script type="application/json">["<a ' + "href='x' " * MANY + '"]</script>',
    ],
    ids=["confirm", "template", "placeholder", "link"],
)
def test_a_page_is_read_to_its_end(markup):
    found = find("http://shop.test/", 200, (("Content-Type", "text/html"),), (markup + LINK).encode())
    assert "http://shop.test/found" in [hint.url for hint in found.hints]


def test_a_glob_of_many_stars_is_decided():
    patterns, url = Patterns(["/a*/a*/a*/a*/end"]), "http://shop.test" + "/a" * 500
    assert (patterns.find(url), patterns.find(f"{url}/end")) == ("", "/a*/a*/a*/a*/end")
