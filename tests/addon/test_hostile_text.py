"""Text on which a careless pattern backtracks, so that its cost grows much faster than its length."""

import time

import pytest

from addon.hints import find
from addon.scope.patterns import Patterns
from addon.system.collector import gc_paused

MANY = 300_000
LINK = '<a href="/found">x</a>'
MARKUP = {
    "confirm": ("<script>", "confirm", "</script>"),
    "template": ('<script type="application/json">["', "{?", '"]</script>'),
    "placeholder": ('<script type="application/json">["', "/:a(", '"]</script>'),
    "link": ('<script type="application/json">["<a ', "href='x' ", '"]</script>'),
}
GLOB = "/a*/a*/a*/a*/end"


def assert_grows_no_faster(work, size, power=1):
    """Compares the CPU time at two sizes. The margin of 4 is a quarter of what the next power would add."""

    def cost(size):
        began = time.thread_time()
        work(size)
        return time.thread_time() - began

    with gc_paused():  # each run has a size of its own, so that no cache can answer
        small, large = (min(cost(start + run) for run in range(5)) for start in (size, 16 * size))
    assert large < 4 * 16**power * small


def read(name, repeats):
    start, repeated, end = MARKUP[name]
    markup = start + repeated * repeats + end + LINK
    return find("http://shop.test/", 200, (("Content-Type", "text/html"),), markup.encode())


@pytest.mark.parametrize("name", MARKUP)
def test_a_page_is_read_to_its_end(name):
    for size in (50, 1000):  # a reader may skip long text, and be careless with short
        assert_grows_no_faster(lambda repeats: read(name, repeats), size)
    assert "http://shop.test/found" in [hint.url for hint in read(name, MANY).hints]


def test_a_glob_of_many_stars_is_decided():
    patterns, url = Patterns([GLOB]), "http://shop.test" + "/a" * 500
    # The search starts again at each "/a", but further stars must add no power.
    assert_grows_no_faster(lambda repeats: patterns.find("http://shop.test" + "/a" * repeats), 30, power=2)
    assert (patterns.find(url), patterns.find(f"{url}/end")) == ("", GLOB)
