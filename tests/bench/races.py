"""What the benchmarks on generated sites share."""

import contextlib
import shlex
import sys
import tempfile
from pathlib import Path
from statistics import median

import click

from tests.bench.isolation import isolate
from tests.sites.server import Site

PYTHON = shlex.quote(sys.executable)
runs_option = click.option("--runs", default=3, help="Runs of each program. Their median is reported.")
extra_argument = click.argument("extra", nargs=-1)


@contextlib.contextmanager
def stage(routes):
    """A site, and a folder for the crawls that is left for inspection."""
    isolate()
    folder = Path(tempfile.mkdtemp(prefix="gillnet-bench-"))
    print(f"The crawls are in {folder}", flush=True)
    with contextlib.closing(Site(routes)) as site:
        yield site, folder


def race(site, folder, entrants, runs, limit, shortfall):
    """Times two (crawler, arguments) pairs in turn, and prints the ratio of the second to the first.

    `shortfall(crawler)` says what the run that has just ended left undone, which makes the benchmark fail.
    """
    usages = {crawler.name: [] for crawler, _ in entrants}
    complete = True
    for _ in range(runs):
        for crawler, arguments in entrants:
            site.seen.clear()
            usage = crawler.run(site.url + "/", folder / crawler.name, limit, extra=arguments)
            usages[crawler.name].append(usage)
            undone = shortfall(crawler)
            complete = complete and not undone
            print(
                f"{crawler.name}: {usage.wall:.2f} s, {usage.cpu:.1f} s of CPU, {usage.peak_memory:.0f} MB,"
                f" {len(site.seen)} requests, {undone or 'complete'}",
                flush=True,
            )
    for figure in ("wall", "cpu"):
        theirs, ours = (median(getattr(usage, figure) for usage in each) for each in usages.values())
        print(f"Median {figure} time: {ours:.2f} s against {theirs:.2f} s, a ratio of {ours / theirs:.2f}")
    if not complete:
        raise SystemExit("A run was incomplete, so the times do not compare.")


def tree_links(number, pages, fan_out=10):
    """Links that make pages 0 to `pages` - 1 a shallow tree, with a way home from each."""
    children = range(number * fan_out + 1, min(pages, (number + 1) * fan_out + 1))
    return '<a href="/">Home</a>' + "".join(f'<a href="/page/{child}">Page {child}</a>' for child in children)


def tree_routes(pages, render):
    return {f"/page/{number}" if number else "/": render(number) for number in range(pages)}
