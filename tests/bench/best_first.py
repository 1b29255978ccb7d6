"""Counts the pages that best-first and breadth-first crawls read before they find a planted phrase."""

import tempfile
from contextlib import closing

import click

from tests.crawling import crawl
from tests.sites.library import PHRASE, library
from tests.sites.server import Site


def pages_read(routes, *flags):
    """All that the server was asked for, those under way when the phrase turned up included."""
    with closing(Site(routes)) as site, tempfile.TemporaryDirectory() as folder:
        log = crawl(site.url, folder, "--find", PHRASE, "--stop-on-find", "--rate", 0, *flags)
        assert "a phrase was found" in log.summary, log.summary
        return len({seen.path for seen in site.seen} & routes.keys())


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--pages", default=2000)
@click.option("--sites", default=5, help="Each has another seed.")
def main(pages, sites):
    print("| Seed | Breadth-first | Best-first | Share |\n|---|---|---|---|")
    for seed in range(sites):
        routes, subject = library(pages, seed)
        breadth = pages_read(routes, "--strategy", "breadth")
        best = pages_read(routes, "--keyword", subject)
        print(f"| {seed} | {breadth} | {best} | {best / breadth:.0%} |", flush=True)


if __name__ == "__main__":
    main()
