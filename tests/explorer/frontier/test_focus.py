"""Steered crawls by the real command."""

import json
import time
import zlib

from aiohttp import web

from tests.bench.best_first import pages_read
from tests.crawling import crawl
from tests.sites.library import library


def links(*urls):
    return "".join(f"<a href='{url}'>link</a> " for url in urls)


def paths(site):
    return {seen.path for seen in site.seen} - {"/robots.txt", "/sitemap.xml", "/favicon.ico"}


def test_best_first_needs_a_fifth_of_the_pages_of_breadth_first():
    routes, subject = library(2000, seed=0)
    best = pages_read(routes, "--mode", "static", "--keyword", subject)
    assert best <= pages_read(routes, "--mode", "static", "--strategy", "breadth") / 5


def test_find_reads_what_shows_with_and_without_a_tab(serve, tmp_path):
    site = serve(
        {
            "/": links("/split", "/hidden", "/made", "/removed", "/notes.txt"),
            "/split": "<p>Before it the <b>B</b>LUE\n&nbsp;heron</p><p>and after</p>",
            "/hidden": "<p hidden>blue heron</p><!-- blue heron --><img alt='blue heron'>",
            "/made": "<body><script>document.body.append('a blue ' + 'heron')</script>",
            "/removed": "<p id=p>blue heron</p><script>p.remove()</script>",
            "/notes.txt": lambda _: web.Response(text="blue heron\x1b[2J"),
        }
    )
    log = crawl(site.url, tmp_path, "--find", " Blue heron")
    assert dict(log.query("SELECT url, content FROM pages WHERE kind = 'phrase'")) == {
        f"{site.url}/split": "Before it the BLUE heron and after",
        f"{site.url}/made": "a blue heron",
        f"{site.url}/notes.txt": "blue heron\x1b[2J",
    }
    assert f"{site.url}/made: a blue heron" in log.summary and "\x1b" not in log.summary


def test_a_hunt_beyond_the_scope_only_reads_and_gently(serve, tmp_path):
    times = []

    def page(_):
        times.append(time.monotonic())
        return "A blue heron" + links("/too-far")

    foreign = serve({"*": page, "/robots.txt": "User-agent: *\nDisallow: /private"})
    site = serve({"/": links(f"{foreign.url}/first")})
    foreign.routes["/first"] = (
        links("/a", "/b", "/c", "/private", f"{site.url}/suggested")
        + "<form method=post action=/write><button>Add</button></form><script>fetch('/api/x')</script>"
    )
    log = crawl(
        *(site.url, tmp_path, "--find", "heron", "--follow-external", 2),
        *("--cookie", "session=secret", "-H", "X-Key: secret"),
    )
    assert paths(foreign) == {"/first", "/a", "/b", "/c"} and paths(site) == {"/"}
    assert max(times) - min(times) > 0.9
    assert not any("secret" in value for seen in foreign.seen for value in seen.headers.values())
    assert len(log.query("SELECT url FROM pages")) == 3
    assert not log.query(f"SELECT url FROM requests WHERE url LIKE '{foreign.url}/%'")


def test_robots_txt_holds_for_links_forms_scripts_and_probes(serve, tmp_path):
    site = serve(
        {
            "/robots.txt": lambda _: web.Response(status=301, headers={"Location": "/rules.txt"}),
            "/rules.txt": "\ufeffUser-agent: *\r\nDisallow: /private\r\nAllow: /private/open\r\n",
            "/": links("/public", "/private/a", "/private/open")
            + "<form action=/private/search><input name=q></form><script>fetch('/private/api')</script>",
        }
    )
    (tmp_path / "paths").write_text("private/probed\n")
    crawl(site.url, tmp_path / "out", "--obey-robots", "--path-list", tmp_path / "paths")
    assert {path for path in paths(site) if path.startswith("/p")} == {"/public", "/private/open"}


def test_pages_and_the_values_of_an_injected_script_are_stored(serve, tmp_path):
    site = serve(
        {
            "/": links("/item/1", "/item/2", "/throws"),
            "/item/1": "<title>One</title><body><script>document.body.append('ren' + 'dered')</script>",
            "/item/2": "<title>Two</title>",
        }
    )
    site.routes["/throws"] = "<title>Bad</title>"
    script = tmp_path / "title.js"
    script.write_text(
        "\ufeffconst title = await Promise.resolve(document.title);\r\n"
        "if (title === 'Bad') throw new Error('no good');\r\n({ title }) // the value"
    )
    log = crawl(site.url, tmp_path / "out", "--store-pages", "--inject", script)
    pages = {(url.removeprefix(site.url), kind): text for url, kind, text in log.query("SELECT * FROM pages")}
    assert "rendered" in pages["/item/1", "dom"]
    assert json.loads(pages["/item/2", "injected"]) == {"value": {"title": "Two"}}
    assert "no good" in json.loads(pages["/throws", "injected"])["error"]
    bodies = dict(log.query("SELECT url, content FROM requests JOIN bodies USING (id)"))
    assert zlib.decompress(bodies[f"{site.url}/item/2"]) == b"<title>Two</title>"
