"""Outages cost time, not coverage, and a crawl that has missed something does not say complete."""

import random
import shlex
import time

import pytest
from aiohttp import web

from explorer.system.browser_install import find_browser
from tests.crawling import crawl, gillnet
from tests.sites.faulty import EVERYTHING, Faulty

FLAGS = ("--dedup", "exact")


def outage(faulty, fault, seconds, paths="/"):
    """From the twelfth request on."""
    began = []

    def fails(request):
        if len(faulty.site.seen) >= 12 and not began:
            began.append(time.monotonic())
        return (
            fault
            if began and time.monotonic() < began[0] + seconds and request.path.startswith(paths)
            else None
        )

    faulty.fault = fails


@pytest.mark.parametrize(("fault", "seconds"), [(502, 1), (503, 9), (429, 20), ("reset", 3), (500, 1)])
def test_a_crawl_waits_for_its_host(serve, tmp_path, fault, seconds):
    outage(faulty := Faulty(serve), fault, seconds)
    log = crawl(faulty.url, tmp_path, *FLAGS)
    assert faulty.served >= EVERYTHING
    assert "Ending: complete" in log.summary and not log.query("SELECT * FROM gaps")


def test_a_page_whose_calls_failed_is_not_done(serve, tmp_path):
    faulty = Faulty(serve, lambda request: 502 if request.path.startswith("/api/") else None)
    log = crawl(faulty.url, tmp_path, *FLAGS, status=4)
    assert "requests kept failing on 12 of its pages" in log.summary and "status 502" in log.summary
    faulty.fault = lambda _: None
    log = crawl(faulty.url, tmp_path, "--resume")
    assert faulty.served >= EVERYTHING and not log.query("SELECT * FROM gaps")


def test_a_host_that_stays_down_leaves_the_crawl_incomplete_until_it_is_resumed(serve, tmp_path):
    outage(faulty := Faulty(serve), "reset", 1000)
    log = crawl(faulty.url, tmp_path, *FLAGS, "--outage-wait", 2, status=4)
    assert f"Ending: incomplete, because {faulty.url} gave no usable answer" in log.summary
    assert log.summary.endswith(f"To go on: gillnet crawl --resume -o {tmp_path}\n")
    faulty.fault = lambda _: None
    assert "Ending: complete" in crawl(faulty.url, tmp_path, "--resume").summary
    assert faulty.served >= EVERYTHING


def test_a_host_that_is_down_does_not_hold_up_another(serve, tmp_path):
    outage(down := Faulty(serve), 503, 1000)
    up = Faulty(serve)
    log = crawl(down.url, tmp_path, up.url, "--mode", "static", "--outage-wait", 1, status=4)
    assert "/tickets/history" in up.served and up.url not in log.summary.partition("Ending:")[2]


def test_a_steady_server_error_is_the_applications_own_answer(serve, tmp_path):
    faulty = Faulty(serve, lambda request: 500 if request.path == "/stock" else None)
    log = crawl(faulty.url, tmp_path, "--mode", "static")
    assert len(faulty.site.got("/stock")) == 2
    assert "Ending: complete" in log.summary and "/stock: status 500" in log.summary


@pytest.mark.parametrize("seed", range(3))
def test_under_random_faults_a_crawl_finds_everything_or_does_not_say_complete(serve, tmp_path, seed):
    chance, rate = random.Random(seed), (0.05, 0.15, 0.4)[seed]
    faulty = Faulty(serve)
    faults = (500, 502, 503, 504, 429, "reset")
    faulty.fault = lambda _: (
        chance.choice(faults) if len(faulty.site.seen) > 1 and chance.random() < rate else None
    )
    done = gillnet("crawl", faulty.url, "-o", tmp_path, *FLAGS, "--max-time", 40)
    assert len(faulty.served) > 5, done.stderr
    assert (done.returncode == 4) == ("Ending: incomplete" in done.stdout)
    assert faulty.served >= EVERYTHING or "Ending: complete" not in done.stdout


def test_a_long_outage_is_announced_once(serve, tmp_path):
    outage(faulty := Faulty(serve), "reset", 1000)
    done = gillnet("crawl", faulty.url, "-o", tmp_path, *FLAGS, "--mode", "static", "--outage-wait", 6)
    assert done.stderr.count(f"Waiting for {faulty.url}") == 1


def test_one_view_that_never_rendered_leaves_the_crawl_incomplete_until_it_does(serve, tmp_path):
    shown = "<button onclick=fetch(location.pathname+'/more')>More</button>"
    names = ("orders", "stock", "staff")
    routes = {f"/{name}": shown for name in names} | {"/staff": "<div></div><script>throw Error()</script>"}
    site = serve(routes | {"/": "".join(f"<a href=/{name}>{name}</a>" for name in names) + shown})
    log = crawl(site.url, tmp_path, status=4)
    assert "Ending: incomplete, because 1 of 4 pages showed nothing in the browser." in log.summary
    site.routes["/staff"] = shown
    assert "Ending: complete" in crawl(site.url, tmp_path, "--resume").summary
    assert site.got("/staff/more")


BLANK = "<div id=root></div><script>parent.postMessage('done', '*')</script>"
MORE = "<button onclick=fetch(location.pathname+'/more')>More</button>"


def linking(serve, pages):
    return serve(pages | {"/": "".join(f"<a href={path}>{path[1:]}</a>" for path in pages) + MORE})


def test_a_page_that_means_to_show_nothing_is_listed_and_the_crawl_is_complete(serve, tmp_path):
    log = crawl(linking(serve, {"/relay": BLANK}).url, tmp_path)
    assert "Ending: complete" in log.summary
    assert log.query("SELECT detail FROM gaps WHERE kind = 'view'") == [("it stayed empty",)]


def test_blank_pages_with_a_sign_of_failure_leave_the_crawl_incomplete(serve, tmp_path):
    broken = {
        "/orders": "<div></div><script>Promise.reject(Error())</script>",
        "/stock": "<div></div><script src=/gone.js></script>",
        "/staff": "<div></div><script>fetch('/gone')</script>",
        "/reports": "<p id=s><script>s.animate({opacity: 0}, {duration: 900, iterations: 1/0})</script>",
    }
    others = dict.fromkeys(("/help", "/news", "/terms", "/about", "/contact"), MORE)
    site = linking(serve, broken | others | {"/relay": BLANK})
    site.routes |= dict.fromkeys(("/gone", "/gone.js"), lambda _: web.Response(status=404))
    log = crawl(site.url, tmp_path, status=4)
    assert "Ending: incomplete, because 4 of 11 pages showed nothing in the browser." in log.summary


@pytest.mark.parametrize("start", ["/orders", "/"])
def test_an_application_that_quietly_shows_nothing_is_no_complete_crawl(serve, tmp_path, start):
    site = linking(serve, dict.fromkeys(("/orders", "/stock", "/staff"), BLANK))
    assert "showed nothing in the browser" in crawl(site.url + start, tmp_path, status=4).summary


@pytest.mark.parametrize("failures", [2, 1000])
def test_a_browser_that_fails_to_start_is_launched_again(serve, tmp_path, failures):
    site = serve({"/": "<button onclick=fetch(atob('L3ByZXNzZWQ='))>Show</button>"})
    browser = tmp_path / "browser"
    browser.write_text(f"""#!/bin/sh
        echo >> "$0.launches"
        [ $(wc -l < "$0.launches") -gt {failures} ] && exec {shlex.quote(find_browser())} "$@"
        echo 'Too many open files' >&2; exit 1""")
    browser.chmod(0o700)
    done = gillnet("crawl", site.url, "-o", tmp_path / "out", "--browser", browser, "--max-time", 100)
    if failures == 2:
        assert done.returncode == 0 and site.got("/pressed"), done.stderr
    else:
        assert done.returncode == 1
        assert done.stderr.endswith(f"The browser {browser} did not start: Too many open files\n")
