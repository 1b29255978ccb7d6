"""Which tasks a frontier gives out, and in what order, to a worker that takes one at a time."""

import asyncio

import pytest

from addon.protocol.cause import Cause, Control
from addon.protocol.page_model import Hint
from addon.scope.rules import Scope
from addon.storage.store import Store
from explorer.errors import UserError
from explorer.frontier.checkpoint import Checkpoint
from explorer.frontier.focus import Focus
from explorer.frontier.frontier import Frontier
from explorer.frontier.progress import Progress
from explorer.frontier.strategy import Strategy
from explorer.settings import Settings
from explorer.tasks.task import Result
from explorer.tasks.text_search import search_text

SITE = "http://site.test"


def link(path, label="", tag="a"):
    return Hint(SITE + path, tag, control=Control(label))


TREE = {"/": [link("/a"), link("/b")], "/a": [link("/a/x")], "/a/x": [link("/a/x/y")], "/b": [link("/b/z")]}


@pytest.fixture
def order(tmp_path):
    async def walk(store, links, texts, settings):
        frontier = Frontier(settings, Scope(settings.policy((SITE,), "")), Checkpoint(store), Progress())
        strategy = (Focus if settings.is_focused else Strategy)(frontier)
        frontier.start_at([f"{SITE}/"])
        visited = []
        while frontier.queue:
            task, result = await strategy.claim("fetch"), Result()
            visited.append(path := task.url.removeprefix(SITE))
            strategy.discover(task, links.get(path, ()), Cause(page=task.url))
            search_text(settings, texts.get(path, ""), result)
            await strategy.complete(task, result)
        return " ".join(visited)

    with Store.open(tmp_path) as store:
        yield lambda links, texts=None, **given: asyncio.run(
            walk(store, links, texts or {}, Settings(**given))
        )


def test_breadth_and_depth(order):
    assert order(TREE, strategy="breadth") == "/ /a /b /a/x /b/z /a/x/y"
    assert order(TREE, strategy="depth") == "/ /a /a/x /a/x/y /b /b/z"


def test_a_seed_repeats_a_random_order(order):
    orders = [order(TREE, strategy="random", seed=seed) for seed in range(8)]
    assert order(TREE, strategy="random", seed=3) == orders[3] and len(set(orders)) > 2


def test_focus_and_ignored_extensions_and_tags(order):
    found = [
        link("/docs/a"),
        link("/blog"),
        link("/v2/b"),
        link("/docs/c.PDF?x=1"),
        link("/docs/d", tag="iframe"),
    ]
    settings = {
        "focus": ("DOCS", r"^/v\d+/"),
        "ignore_extension": ("zip, .pdf",),
        "ignore_tag": ("<IFRAME>",),
    }
    assert order({"/": found}, **settings) == "/ /docs/a /v2/b"


def test_a_bad_focus_is_named(order):
    with pytest.raises(UserError, match="not a valid regular expression"):
        order(TREE, focus=("re:(",))


def test_keywords_count_in_labels_urls_and_pages(order):
    found = {"/": [link("/start"), link("/one", "Modern ART"), link("/art-deco/oil_paint")]}
    assert order(found, keyword=("art", "oil paint")) == "/ /art-deco/oil_paint /one /start"
    assert order(TREE, {"/b": "art"}, keyword=("art",), strategy="breadth").startswith("/ /a /b /b/z")
    assert order(TREE, {"/a": "art"}, keyword=("art",), strategy="breadth").startswith("/ /a /a/x /a/x/y")


def test_a_better_link_moves_a_waiting_page_up(order):
    found = {"/": [link("/a"), link("/b"), link("/c")], "/a": [link("/c", "art")]}
    assert order(found, keyword=("art",)) == "/ /a /c /b"


def test_pruning_drops_branches_with_no_keyword(order):
    assert order(TREE, {"/a": "art"}, keyword=("art",), prune=True) == "/ /a /a/x /b"
