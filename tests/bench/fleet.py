"""Measures how a fleet scales, and how many tasks a second its coordinator can serve."""

import asyncio
import itertools
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import click
import psutil

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.records import Record
from explorer.fleet.broker import Broker
from explorer.fleet.coordinator_client import RemoteScheduler
from explorer.fleet.node import Node
from explorer.tasks.task import Result
from explorer.tasks.yields import Gain, Trial
from tests.crawling import Log
from tests.fleets import running_fleet
from tests.sites.server import Site
from tests.waiting import until

EVERY_PAGE = ("--mode", "browser", "--dedup", "exact")
CONTROLS = 5  # on each page of the ceiling's site, each with a request of its own
FAN_OUT = 10


def children(number, pages):
    return range(number * FAN_OUT + 1, min(number * FAN_OUT + FAN_OUT + 1, pages))


def page_number(url):
    return int(url.partition("/page/")[2] or 0)


def render(number, pages, controls):
    links = "".join(f"<a href=/page/{child}>Page {child}</a>" for child in children(number, pages))
    # Letters, so that no two pages seem to have the same controls.
    names = ("".join(chr(97 + int(digit)) for digit in f"{number}{each}") for each in range(controls))
    buttons = (f"<button id={name} onclick=\"fetch('/api/' + id)\">Show {name}</button>" for name in names)
    return f"<!doctype html><h1>Page {number}</h1>{links}{''.join(buttons)}"


@contextmanager
def stage(pages, latency=0, controls=0):
    async def page(request):
        if request.path != "/" and not request.path.startswith("/page/"):
            return None
        await asyncio.sleep(latency)
        return render(page_number(request.path), pages, controls)

    site = Site({"*": page})
    try:
        with (
            tempfile.TemporaryDirectory() as folder,
            running_fleet(Path(folder), "--appendonly", "no") as fleet,
        ):
            yield site, fleet
    finally:
        site.close()


def real_crawl(count, pages, tabs=1, **site_options):
    """Returns its seconds, and the CPU seconds of the workers with their browsers and proxies."""
    with stage(pages, **site_options) as (site, fleet):
        workers = fleet.workers(count, "--tabs", tabs)
        began = time.monotonic()
        fleet.crawl(site.url, "out", *EVERY_PAGE).finish(3600)
        seconds = time.monotonic() - began
        log = Log(fleet.folder / "out")
        assert sum(path.startswith("/page/") for path in log.paths) == pages - 1, "pages are missing"
        until(
            lambda: all(len(worker.family()) == 1 for worker in workers)
        )  # a child counts once it has ended
        return seconds, sum(sum(worker.family()[0].cpu_times()[:4]) for worker in workers)


class Pretender:
    """Reports what a tab would on such a page, at once."""

    finished = 0

    def __init__(self, coordinator, site, pages):
        self._coordinator, self._scheduler, self._site, self._pages = (
            coordinator,
            RemoteScheduler(coordinator),
            site,
            pages,
        )

    async def idle(self, *_):
        pass

    keep_to = prepare = rest = idle

    async def perform(self, order):
        task, budget = order.task, self._scheduler.budget
        number, owner = page_number(task.url), int(task.key, 16)
        self._record(task.url, render(number, self._pages, CONTROLS).encode() * 10)
        linked = itertools.chain(children(number, self._pages), range(1, 11))
        self._scheduler.discover(
            task, [Hint(f"{self._site}/page/{each}", "a") for each in linked], Cause(page=task.url)
        )
        trials = [Trial(f"{number} {each}", ((f"kind {each}", 3),)) for each in range(CONTROLS)]
        await budget.appraise(trials, owner)
        for each, trial in enumerate(trials):
            await budget.claim(trial, owner)
            self._record(f"{self._site}/api/{number}/{each}", b"ok")
            await budget.score(trial, Gain(1, 1))
        Pretender.finished += 1
        return Result(200)

    def _record(self, url, body):
        headers = tuple((f"Header-{each}", "value " * 8) for each in range(8))
        self._coordinator.send(
            Record(
                method="GET", url=url, headers=headers, time=time.time(), cause="load", status=200,
                content_type="text/html", response_headers=headers, response_body=body,
            )
        )  # fmt: skip


async def pretend(fleet, site, pages, coordinator):
    """Returns the tasks, seconds and coordinator's CPU seconds between the first and last tenth."""
    stop, marks, process = asyncio.Event(), [], psutil.Process(coordinator.popen.pid)
    async with Broker(fleet.url) as broker, asyncio.TaskGroup() as group:
        for _ in range(8):
            node = Node(
                broker,
                {"fetch": 8, "tab": 16},
                lambda _, coordinator, __: Pretender(coordinator, site.url, pages),
            )
            group.create_task(node.run(stop))
        for share in (0.1, 0.9):
            while Pretender.finished < pages * share:
                assert coordinator.popen.poll() is None, coordinator.output
                await asyncio.sleep(0.01)
            marks.append((Pretender.finished, time.monotonic(), sum(process.cpu_times()[:2])))
        stop.set()
    return [after - before for before, after in zip(*marks, strict=True)]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(["scaling", "ceiling"]))
@click.option("--pages", default=160, help="Of the slow site.")
@click.option("--latency", default=0.75, help="Seconds that each of its pages takes.")
@click.option("--tasks", default=5000, help="For the simulated workers.")
def main(parts, pages, latency, tasks):
    if not parts or "scaling" in parts:
        one, four = (real_crawl(workers, pages, latency=latency)[0] for workers in (1, 4))
        print(f"{pages} pages at {latency} s: one worker {one:.1f} s, four {four:.1f} s, {one / four:.2f}x")
    if not parts or "ceiling" in parts:
        with stage(tasks) as (site, fleet):
            coordinator = fleet.crawl(site.url, "out", *EVERY_PAGE)
            done, seconds, cpu = asyncio.run(pretend(fleet, site, tasks, coordinator))
        print(
            f"Coordinator: {done / seconds:.0f} tasks/s, and {done / cpu:.0f} for each second of its CPU time"
        )
        seconds, cpu = real_crawl(1, 100, tabs=4, controls=CONTROLS)
        print(f"Real worker, 4 tabs: {100 / seconds:.1f} tasks/s, and {100 / cpu:.1f} for each CPU second")


if __name__ == "__main__":
    main()
