"""Whatever dies, nothing captured is lost and nothing is left running."""

import asyncio
import os
import random
import signal
from contextlib import suppress
from xml.etree import ElementTree

import psutil
import pytest

from tests import crawling
from tests.crawling import Log, children_named, crawl
from tests.sites.cases import HELPERS, page
from tests.waiting import until

WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay", "kiwi", "lark"]
PAGES = [(area, f"{first}-{last}") for area in WORDS for first in WORDS for last in WORDS[:4]]
ROUTES = {f"/got/{area}/{name}/{part}" for area, name in PAGES for part in ("load", "press")}


def routes(request):
    parts = request.path.strip("/").split("/")
    if parts == [""]:
        return "".join(f"<a href=/{area}/{name}>{name}</a>" for area, name in PAGES)
    if len(parts) == 2:
        name = "/".join(parts)
        return page(f"<script>got('{name}/load')</script><button onclick=\"got('{name}/press')\">Go</button>")
    return None


@pytest.fixture
def site(serve):
    return serve({"*": routes, "/helpers.js": HELPERS})


def start(site, folder, *flags, **options):
    return crawling.start(site.url, folder, "--dedup", "exact", "--rate", "0", *flags, **options)


def presses(site):
    return [seen.path for seen in site.seen if seen.path.endswith("/press")]


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_complete(folder):
    log = Log(folder)
    assert len(ElementTree.parse(folder / "requests.xml").findall("item")) == len(log.entries) > 0
    return log


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_complete_files_and_no_child(site, tmp_path, number):
    process = start(site, tmp_path)
    until(lambda: len(presses(site)) > 3)
    children, pressed = process.children(recursive=True), presses(site)[:3]
    process.send_signal(number)
    process.communicate()
    until(lambda: not any(map(is_running, children)))
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert set(pressed) <= assert_complete(tmp_path).paths


def test_a_browser_that_stops_answering_does_not_hold_up_the_exit(site, tmp_path):
    process = start(site, tmp_path)
    until(lambda: presses(site))
    children = process.children(recursive=True)
    for child in children_named(process, "--remote-debugging-pipe"):
        child.suspend()
    process.terminate()
    process.communicate(timeout=60)
    until(lambda: not any(map(is_running, children)))
    assert_complete(tmp_path)


def freeze(process, word):
    until(lambda: children_named(process, word))
    frozen = children_named(process, word)[0]
    frozen.suspend()
    return frozen


@pytest.mark.parametrize("begun", [False, True])
def test_a_frozen_proxy_does_not_hold_up_the_exit(site, tmp_path, begun):
    process = start(site, tmp_path)
    until(lambda: not begun or len(presses(site)) > 20)
    proxy = freeze(process, "addon.embedded")
    process.send_signal(signal.SIGINT)
    summary, _ = process.communicate(timeout=30)
    assert process.returncode == 130 and not is_running(proxy)
    if begun:
        assert "Results:" in summary
        assert_complete(tmp_path)


def test_a_second_ctrl_c_exits_at_once(site, tmp_path):
    process = start(site, tmp_path)
    until(lambda: presses(site))
    proxy = freeze(process, "addon.embedded")

    def has_ended_or_interrupt():
        """Signals that come close together count as one, so this goes on until one counts as the second."""
        return process.poll() is not None or process.send_signal(signal.SIGINT)

    until(has_ended_or_interrupt)
    proxy.kill()
    assert process.returncode == 130 and "Stopped at once" in process.communicate()[1]


def test_no_browser_profile_outlives_a_killed_crawl(site, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("t")
    options = {"env": os.environ | {"TMPDIR": str(scratch)}, "start_new_session": True}
    process = start(site, tmp_path_factory.mktemp("out"), **options)
    until(lambda: presses(site))
    assert list(scratch.glob("gillnet-browser-*"))
    children = process.children(recursive=True)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    until(lambda: not any(map(is_running, children)))
    assert not list(scratch.glob("gillnet-browser-*"))


def test_max_time_ends_a_crawl_of_a_stalling_site_with_status_0(serve, tmp_path):
    stalls = {"/": "<a href=/slow>Slow</a><script>for (;;);</script>", "/slow": lambda _: asyncio.sleep(500)}
    assert "--max-time 6 was reached" in crawl(serve(stalls).url, tmp_path, "--max-time", 6).summary
    assert "GET /slow" in assert_complete(tmp_path).kept


@pytest.mark.timeout(600)  # it renders 576 pages and restarts twenty times
def test_twenty_kills_lose_no_route_and_repeat_little(site, tmp_path):
    chance = random.Random(5)
    moments = sorted(chance.sample(range(2, len(PAGES) - 10), 20))
    process, victims = start(site, tmp_path, "--tabs", "2"), []
    for moment in moments:
        # Progress since the last kill shows that its victim has been replaced.
        least = max(moment, len(set(presses(site))) + 1)
        until(lambda least=least: len(set(presses(site))) >= least, seconds=90)
        victims.append(victim := chance.choice(["--remote-debugging-pipe", "addon.embedded", "program"]))
        if victim != "program":
            for child in children_named(process, victim):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            continue
        children = process.children(recursive=True)
        process.kill()
        process.communicate()
        until(lambda children=children: not any(map(is_running, children)))
        process = start(site, tmp_path, "--resume")
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert len(set(victims)) == 3
    assert ROUTES - Log(tmp_path).paths == set()
    assert len(presses(site)) < 1.2 * len(PAGES)
