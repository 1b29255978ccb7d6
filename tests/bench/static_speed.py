"""Times a crawl of plain pages without a browser, beside Scrapy (which must be on PATH)."""

import shlex
from pathlib import Path

import click

from tests.bench import races
from tests.bench.crawlers import Crawler

SPIDER = shlex.quote(str(Path(__file__).with_name("scrapy_spider.py")))
SCRAPY = (
    f"scrapy=scrapy runspider {SPIDER} -a url={{url}} -O {{out}}/pages.jsonl -L WARNING"
    " -s CONCURRENT_REQUESTS=32 -s CONCURRENT_REQUESTS_PER_DOMAIN=32 -s DOWNLOAD_DELAY=0"
    " -s TELNETCONSOLE_ENABLED=0"
)
GILLNET_OPTIONS = ("--mode", "static", "--dedup", "exact", "--rate", "0", "--max-pages", "0")


@click.command(help=__doc__ + " Arguments after -- go to Gillnet.", context_settings={"show_default": True})
@click.option("--pages", default=5000)
@races.runs_option
@races.extra_argument
def main(pages, runs, extra):
    def render(number):
        text = "".join(
            f"<p>Paragraph {line} of page {number}, with a few more words.</p>" for line in range(40)
        )
        return f"<!doctype html><title>Page {number}</title>{races.tree_links(number, pages)}{text}"

    entrants = [(Crawler.parse(SCRAPY), ()), (Crawler.parse("gillnet"), [*GILLNET_OPTIONS, *extra])]
    with races.stage(races.tree_routes(pages, render)) as (site, folder):

        def shortfall(_):
            unvisited = site.routes.keys() - {seen.path for seen in site.seen}
            return f"{len(unvisited)} pages not fetched" if unvisited else ""

        races.race(site, folder, entrants, runs, 300, shortfall)


if __name__ == "__main__":
    main()
