"""What the guard has learnt lasts: over time, over restarts, across a fleet and into a replay."""

import asyncio
import shlex
import signal
import threading

import pytest
from aiohttp import web

from tests.addon.guard.cases import click
from tests.addon.rig import Mitmdump, Rig, send
from tests.crawling import Log, children_named, crawl, gillnet, start
from tests.fleets import running_fleet
from tests.sites.cases import HELPERS, page
from tests.waiting import until

# Only the button's label tells that /x deletes. The link to another record waits behind /later.
DELETES = "<button onclick=\"fetch(['/x', 'id=7'].join('?'))\">Delete</button>"
LATER = "<a href='/x?id=8'>Details</a> <a href=/end>End</a>"


def test_a_link_waits_for_its_handler_on_a_page_that_is_reached_late(serve, tmp_path):
    async def slowly(request):
        first = len(site.got(request.path)) == 1
        await asyncio.sleep(11 * first)
        return {"/": "<a href=/ant>On</a>", "/ant": "<a href=/bee>On</a>"}.get(
            request.path, "<a href=/late>On</a>"
        )

    site = serve(
        {
            **dict.fromkeys(("/ant", "/bee", "/"), slowly),
            "/late": "<a id=it href='/q?id=7'>Proceed</a><script src=/asks.js></script>",
            "/asks.js": "it.addEventListener('click', (e) => confirm('Really?') || e.preventDefault())",
        }
    )
    log = crawl(site.url, tmp_path)
    assert "GET /q?id=7" in log.risky and not site.got("/q")


@pytest.fixture
def gated(serve):
    """A site whose /later answers only once `opened` is set."""
    opened = threading.Event()

    async def later(_):
        while not opened.is_set():
            await asyncio.sleep(0.05)
        return LATER

    site = serve({"/": f"{DELETES}<a href=/later>Later</a>", "/later": later})
    site.opened = opened
    return site


def has_held(folder):
    return (folder / "risky.jsonl").exists() and b"/x?id=7" in (folder / "risky.jsonl").read_bytes()


def assert_remembered(site, folder):
    assert site.got("/end") and not site.got("/x")
    assert Log(folder).query("SELECT rule, risk FROM requests WHERE url LIKE '%/x?id=8'") == [
        ("remembered", "delete")
    ]


def test_a_held_function_stays_held_after_ctrl_c_and_resume(gated, tmp_path):
    process = start(gated.url, tmp_path)
    until(lambda: has_held(tmp_path), 90)
    process.send_signal(signal.SIGINT)
    process.communicate()
    gated.opened.set()
    crawl(gated.url, tmp_path, "--resume")
    assert_remembered(gated, tmp_path)


def test_a_held_function_stays_held_after_the_proxy_is_killed(gated, tmp_path):
    process = start(gated.url, tmp_path)
    until(lambda: has_held(tmp_path), 90)
    children_named(process, "addon.embedded")[0].kill()
    gated.opened.set()
    assert process.wait(150) == 0
    assert_remembered(gated, tmp_path)


def test_a_worker_holds_what_another_worker_learnt(gated, tmp_path):
    with running_fleet(tmp_path) as fleet:
        [first] = fleet.workers(1)
        running = fleet.crawl(gated.url, "out")
        until(lambda: has_held(tmp_path / "out"), 90)
        first.stop()
        fleet.workers(1)
        gated.opened.set()
        running.finish()
    assert_remembered(gated, tmp_path / "out")


def test_what_the_user_sent_leaves_the_scanners_log_once_it_proves_to_delete(serve, tmp_path):
    site = serve()
    with Mitmdump(tmp_path) as capture:
        for method, path in (("GET", "/x?id=1"), ("POST", "/admin/restart"), ("GET", "/y?id=1")):
            send(capture.url, site.url + path, method)
        with Rig.attach(capture.url) as rig:
            rig.arm(site)
            rig.send(f"{site.url}/x?id=2", click("Delete"))
    log = Log(capture.folder)
    assert [seen.query["id"] for seen in site.got("/x")] == ["1"]
    assert log.kept == ["GET /y?id=1"]
    assert {line.partition("?")[0] for line in log.risky} == {"GET /x", "POST /admin/restart"}
    assert "/x?id" not in (capture.folder / "requests.xml").read_text()


def test_a_replay_sends_no_delete_as_an_edit_and_no_create_as_a_read(serve, tmp_path):
    body = """<button onclick="fetch(at('v1/dataset/1'), {method: 'DELETE'})">Go</button>
        <button onclick="fetch(at('v1/chart/1'), {method: 'PUT'})">Rename</button>
        <form action=/got/stored><input type=hidden name=id value=7>
        <input name=name value='My issues'><button>Search</button></form>
        <script>fetch(at('v1/saved_query/'), {method: 'POST', body: 'sql=1'}); got('v1/dataset/2')</script>"""
    created = {"/got/v1/saved_query/": lambda _: web.json_response({"id": 4}, status=201)}
    site = serve({"/": page(body), "/helpers.js": HELPERS, **created})
    log = crawl(site.url, tmp_path)
    assert f"POST {site.url}/got/v1/saved_query/" in log.summary.partition("Other writes delivered")[2]
    assert "GET /got/v1/dataset/2" in log.kept

    site.seen.clear()
    done = gillnet("replay", tmp_path, "--writes", "none")
    assert done.returncode == 0 and {seen.method for seen in site.seen} == {"GET"}
    assert not site.got("/got/stored")
    assert "1 delete" in gillnet("replay", tmp_path, "--risky", "edit").stdout
    assert site.got("/got/v1/chart/1", "PUT") and not site.got("/got/v1/dataset/1")


def test_the_flag_that_the_summary_gives_releases_its_route_and_no_other(serve, tmp_path):
    buttons = "".join(
        f"""<button onclick="fetch(at('{name}'), {{method: 'POST', body: 'id=1'}})">{name}</button>"""
        for name in ("parcel", "depot")
    )
    site = serve({"/": page(buttons), "/helpers.js": HELPERS})
    log = crawl(site.url, tmp_path / "first")
    [line] = [line for line in log.summary.splitlines() if "--allow" in line and "parcel" in line]
    assert not site.got("/got/parcel")
    assert "route:POST /got/parcel" in (log.folder / "report.html").read_text()
    crawl(site.url, tmp_path / "second", *shlex.split(line))
    assert site.got("/got/parcel") and not site.got("/got/depot")


def test_a_path_from_robots_txt_waits_for_the_link_that_says_what_it_does(serve, tmp_path):
    async def slowly(_):
        await asyncio.sleep(1)
        return "<a href=/q>Delete all</a>"

    robots = "User-agent: *\nDisallow: /q\nDisallow: /reports"
    site = serve(
        {"/": "<a href=/later>On</a>", "/later": slowly, "/robots.txt": lambda _: web.Response(text=robots)}
    )
    log = crawl(site.url, tmp_path)
    assert site.got("/reports") and not site.got("/q") and "GET /q" in log.risky
