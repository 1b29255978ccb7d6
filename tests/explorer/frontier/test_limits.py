"""Modes, limits and the frontier's own economy, on whole crawls."""

import pytest
from aiohttp import web

from tests.crawling import crawl
from tests.sites.catalogue import FUNCTIONS, catalogue

NAMES = ["ant", "bee", "cat", "dog", "eel", "fox"]
CHAIN = {
    f"/{name}": f"<a href=/{following}>On</a>" for name, following in zip(["", *NAMES], NAMES, strict=False)
}


def test_depth_counts_links_from_the_start(serve, tmp_path):
    log = crawl(serve(CHAIN).url, tmp_path, "--depth", 2, "--mode", "static")
    assert log.paths & set(CHAIN) == {"/", "/ant", "/bee"}


def test_max_pages_ends_the_crawl_and_resume_finishes_it(serve, tmp_path):
    site = serve(CHAIN)
    log = crawl(site.url, tmp_path, "--max-pages", 3, "--mode", "static")
    assert log.paths & set(CHAIN) == {"/", "/ant", "/bee"}
    assert "--max-pages 3" in log.summary
    assert "/fox" in crawl(site.url, tmp_path, "--resume").paths
    assert len(site.got("/ant")) == 1


@pytest.mark.parametrize(
    ("mode", "browser_loads"), [("static", set()), ("auto", {"/scripted"}), ("browser", {"/", "/scripted"})]
)
def test_which_pages_get_a_browser(serve, tmp_path, mode, browser_loads):
    def marked(request, rest):
        return f"<link rel=stylesheet href='/style?of={request.path}'>{rest}"

    site = serve(
        {
            "/": lambda request: marked(request, "<a href=/scripted>On</a>"),
            "/scripted": lambda request: marked(request, "<script>1</script>"),
            "/style": lambda _: web.Response(content_type="text/css"),
        }
    )
    crawl(site.url, tmp_path, "--mode", mode)
    assert {
        seen.query["of"] for seen in site.got("/style") if "text/css" in seen.headers["Accept"]
    } == browser_loads


def test_static_mode_takes_a_wizard_through_its_checks(serve, tmp_path):
    def first(message=""):
        form = "<form method=post action=/one><input name=code><button>Next</button></form>"
        return f"<p class=error>{message}</p>{form}"

    def check(request):
        code = request["seen"].form["code"]
        if len(code) != 5 or not code.isdigit():
            return first("The code must be 5 digits")
        return web.Response(status=303, headers={"Location": "/two"})

    second = "<form method=post action=/three><input name=city><button>Next</button></form>"
    edit = "<form method=post action=/item/7><input name=title value='A report'><button>Save</button></form>"
    site = serve({"/": first() + edit, "/one": check, "/two": second})
    log = crawl(site.url, tmp_path, "--mode", "static")
    assert {"POST /one", "POST /three"} <= set(log.kept)
    assert log.risky == ["POST /item/7"]
    assert not site.got("/item/7")


def test_a_busy_server_is_asked_again(serve, tmp_path):
    answers = [web.Response(status=429, headers={"Retry-After": "1"}), "<a href=/behind>On</a>"]
    site = serve({"/": "<a href=/busy>On</a>", "/busy": lambda _: answers.pop(0)})
    log = crawl(site.url, tmp_path, "--mode", "static")
    assert "GET /behind" in log.kept
    assert log.find("GET", "/busy")[0]["response"]["status_code"] == 200


def test_probes_find_real_paths_and_leave_soft_404s_out(serve, tmp_path):
    site = serve(
        {
            "/": "<p>Home",
            "/admin/": "<form><input name=user><button>Go</button></form>",
            "*": lambda request: f"<h1>Sorry</h1><p>There is no {request.path} here.",
        }
    )
    words = tmp_path / "words.txt"
    words.write_bytes(b"\xef\xbb\xbfadmin/\r\n\r\n  backup \r\n# comment\r\n")
    log = crawl(site.url, tmp_path / "out", "--mode", "static", "--path-list", words)
    assert site.got("/backup")
    assert log.paths - {"/robots.txt", "/sitemap.xml"} == {"/", "/admin/"}


def test_a_search_that_keeps_growing_is_ended_and_reported(serve, tmp_path):
    site = serve({"*": lambda request: f"<a href='/search?{request.query_string}&q=x'>Again</a>"})
    log = crawl(site.url, tmp_path, "--mode", "static")
    assert len(site.got("/search")) < 10
    assert log.query("SELECT count(*) FROM gaps WHERE kind = 'trap'") == [(1,)]


def test_a_large_catalogue_ends_by_itself_with_every_function(serve, tmp_path):
    site = serve({"*": catalogue})
    log = crawl(site.url, tmp_path, "--rate", 0)
    assert "nothing was left" in log.summary
    assert len(site.seen) < 500
    assert [name for name, pattern in FUNCTIONS.items() if not any(map(pattern.search, log.kept))] == []
    assert len(log.kept) < 60
