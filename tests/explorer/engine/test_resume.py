import pytest

from tests.crawling import crawl
from tests.sites.cases import HELPERS, page

BASKET = """<button onclick=add({item:7})>Add to basket</button><script>
const add = (body) => fetch('/api/basket', {method: 'POST', body: JSON.stringify(body)})</script>"""


def test_resuming_a_finished_crawl_adds_no_guess_at_a_request_that_is_known(serve, tmp_path):
    site = serve({"/": page(BASKET), "/api/basket": "ok"})
    first = crawl(site.url, tmp_path)
    again = crawl(site.url, tmp_path, "--resume")
    assert first.risky.count("POST /api/basket") == 1
    assert (again.kept, again.risky) == (first.kept, first.risky)


@pytest.mark.parametrize("flags", [("--allow", "unlock", "--allow", "/open"), ("--writes", "all")])
def test_what_lies_behind_a_held_request_is_reached_once_it_is_allowed(serve, tmp_path, flags):
    button = """<button onclick="fetch(at('unlock'), {method: 'POST'})
        .then((it) => it.text()).then(link)">Go</button>"""
    site = serve(
        {
            "/": page(f"{button}<a href='/open?id=7'>Approve</a><a href=/other>Other</a>"),
            "/helpers.js": HELPERS,
            "/got/unlock": "vault",
            "/open": "<a href=/approved>On</a>",
        }
    )
    crawl(site.url, tmp_path)
    assert not site.got("/got/unlock") and not site.got("/open")
    others = len(site.got("/other"))
    crawl(site.url, tmp_path, "--resume", *flags)
    assert site.got("/got/vault") and site.got("/approved")
    assert len(site.got("/other")) <= others + 1, "it is only checked for a change"


def test_a_wider_scope_a_greater_depth_and_a_new_start_url_each_go_on(serve, tmp_path):
    beyond = serve({"/": "<a href=/far>Far</a>"})
    call = f"<script>fetch('{beyond.url}' + '/' + 'api', {{method: 'POST'}})</script>"
    site = serve(
        {"/": f"<a href={beyond.url}/>Out</a><a href=/one>One</a>{call}", "/one": "<a href=/two>Two</a>"}
    )
    log = crawl(site.url, tmp_path, "--depth", 1)
    assert "beyond the scope, or excluded: 2" in log.summary and "deeper than --depth: 1" in log.summary
    assert not beyond.seen and not site.got("/two")
    crawl(f"{site.url}/extra", tmp_path, "--resume", "--depth", 5, "--scope", beyond.url)
    assert beyond.got("/far") and beyond.got("/api", "POST") and site.got("/two") and site.got("/extra")
    assert len(site.got("/one")) == 1


def test_a_crawl_that_ran_without_a_browser_gets_one(serve, tmp_path):
    site = serve({"/": page("<script>link('shown')</script>"), "/helpers.js": HELPERS})
    crawl(site.url, tmp_path, "--mode", "static")
    crawl(site.url, tmp_path, "--resume", "--mode", "auto")
    assert site.got("/got/shown")
