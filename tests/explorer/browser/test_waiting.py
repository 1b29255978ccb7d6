"""Slow answers, long polls, locks, huge pages, and pages that never show anything."""

import asyncio

import pytest
from aiohttp import web

from tests.crawling import Log, gillnet
from tests.sites.cases import case_site

THEN = "show(`<button onclick=got('{}')>Then</button>`)"
CASES = {
    "slow-load": f"<p>Report<script>got('slow/figures').then(() => {THEN.format('slow-load')})</script>",
    "slow-click": f"""<button onclick="got('slow/sums').then(then)">Show sums</button><script>const then = () => {THEN.format("slow-click")}</script>""",
    "twice": f"<p>Plan<script>got('slow/plan').then(() => got('slow/plan')).then(() => {THEN.format('twice')})</script>",
    "polling": "<button onclick=got('polling')>Go</button><script>(async () => { for (let at = 0; ; at++) await got('news?after=' + at) })()</script>",
    "lock": f"""<p>Desk<script>navigator.locks.request('leader', () => new Promise(() => {{}}));
        navigator.locks.request('turn', () => new Promise((resume) => setTimeout(resume, 900)));
        navigator.locks.request('turn', () => {THEN.format("lock")})</script>""",
    "huge": "<ul></ul><script>show('<i></i>'.repeat(60000) + '<li><a href=#top>Top</a>'.repeat(6000), document.querySelector('ul')); show(`<button onclick=got('huge')>Last</button>`)</script>",
}
VACANT = {
    "empty": "<div id=root></div><script>throw Error()</script>",
    "spinner": "<div><svg width=20 height=20></svg> Loading…</div>",
    "leaving": "<script>location = 'http://elsewhere.test/gate'</script>",
}
SHOWN = {
    "moved": "<div></div><script>location = at('moved')</script>",
    "late": "<div id=root></div><script>setTimeout(() => root.append('Good morning'), 2000)</script>",
}


async def slow(_):
    await asyncio.sleep(6)
    return web.json_response({})


async def news(_):
    await asyncio.sleep(2)
    return web.json_response({})


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    cases, folder = CASES | VACANT | SHOWN, tmp_path_factory.mktemp("waiting")
    site = case_site(
        cases, {"/got/slow/figures": slow, "/got/slow/sums": slow, "/got/news": news, "/got/slow/plan": news}
    )
    try:
        gillnet(
            "crawl", *(f"{site.url}/{name}" for name in cases), "-o", folder, "--tabs", 4, "--max-time", 150
        )
        return site, Log(folder)
    finally:
        site.close()


def pages_with(log, kind):
    return {page.rpartition("/")[2] for (page,) in log.query(f"SELECT page FROM gaps WHERE kind = '{kind}'")}


@pytest.mark.parametrize("name", CASES)
def test_the_control_is_reached(crawled, name):
    assert crawled[0].got(f"/got/{name}")


def test_a_long_poll_is_known_by_its_rounds(crawled):
    assert "polling" not in pages_with(crawled[1], "control")
    assert all(int(seen.query["after"]) < 20 for seen in crawled[0].got("/got/news") if seen.query)


def test_what_was_not_seen_is_reported(crawled):
    assert pages_with(crawled[1], "limit") == {"huge"}
    assert pages_with(crawled[1], "view") == set(VACANT)
