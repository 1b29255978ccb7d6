"""`from explorer import crawl`, as a program uses it."""

import asyncio
import os
import signal
import subprocess
from importlib.resources import files

import pytest

from explorer import UserError, crawl, open_capture
from tests.crawling import GILLNET, Log

PAGES = {"/": "<a href=/one>One</a><a href='/x?id=7'>Delete</a>", "/one": "<a href=/two>Two</a>"}


def test_a_crawl_returns_its_outcome_and_leaves_the_process_alone(serve, tmp_path, capfd):
    site = serve(PAGES | {"/two": "<button onclick=\"fetch('/th' + 'ree')\">Show</button>"})

    async def main():
        before = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
        site.routes["/one"] = lambda _: during.append(signal.getsignal(signal.SIGTERM)) or PAGES["/one"]
        outcome = await crawl(site.url, output=tmp_path, cookie="a=1")
        assert (signal.getsignal(signal.SIGINT), during[0]) == before
        return outcome

    during = []
    outcome = asyncio.run(main())
    capture = open_capture(outcome.folder)
    assert (outcome.complete, outcome.counts.kept, outcome.counts.held) == (True, len(capture.requests), 1)
    assert f"{site.url}/three" in [request.url for request in capture]
    assert site.got("/one")[0].headers["Cookie"] == "a=1" and not site.got("/x")
    assert (tmp_path / "report.html").exists()
    assert capfd.readouterr() == ("", "")


def test_a_limit_is_no_complete_crawl_and_resuming_needs_only_the_folder(serve, tmp_path):
    site = serve(PAGES)
    first = asyncio.run(crawl(site.url, output=tmp_path, mode="static", max_pages=1))
    assert (first.complete, first.reason) == (False, "--max-pages 1 was reached")
    assert asyncio.run(crawl(output=tmp_path, resume=True)).complete and site.got("/two")


def test_cancelling_saves_what_was_found(serve, tmp_path):
    site = serve(PAGES | {"/two": lambda _: asyncio.sleep(100)})

    async def main():
        running = asyncio.create_task(crawl(site.url, output=tmp_path, mode="static"))
        while not (site.got("/two") or running.done()):
            await asyncio.sleep(0.02)
        running.cancel()
        await running

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert "GET /one" in Log(tmp_path).kept


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"maxtime": 5}, "Did you mean 'max_time'"), ({"writes": "some"}, "choose from")],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(UserError, match=message):
        asyncio.run(crawl("http://127.0.0.1:1", **settings))


def test_the_packages_say_that_they_are_typed():
    assert all((files(name) / "py.typed").is_file() for name in ("addon", "dedup", "explorer"))


def test_a_strangers_package_of_the_same_name_does_not_win(serve, tmp_path):
    for name in ("addon", "dedup"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('the stranger won')")
    site = serve(PAGES | {"/": "<script src=/a.js></script>", "/a.js": "fetch('/api/list')"})
    command = [GILLNET, "crawl", site.url, "--mode", "static"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert site.got("/api/list")
