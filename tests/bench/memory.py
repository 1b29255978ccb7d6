"""Shows how the memory of a browser crawl grows with the number of pages, and how soon it starts."""

import time
from statistics import median

import click

from tests.bench import races
from tests.bench.crawlers import Crawler

GILLNET_OPTIONS = ("--mode", "browser", "--dedup", "exact", "--rate", "0", "--max-pages", "0")
# Browsers are retired now and then, so one reading may fall on either side of a sawtooth.
READINGS = 5


@click.command(help=__doc__ + " Arguments after -- go to Gillnet.", context_settings={"show_default": True})
@click.option("--pages", default=5000)
@click.option("--limit", default=1800, help="Seconds for the crawl.")
@races.extra_argument
def main(pages, limit, extra):
    arrivals, rendered = [], {}

    def render(number):
        links = races.tree_links(number, pages)
        script = f'fetch("/seen/" + document.title); document.body.append("Page " + {number});'
        text = f"<!doctype html><title>{number}</title>{links}<script>{script}</script>"
        return lambda _: arrivals.append(time.time()) or text

    def note(request):
        if request.path.removeprefix("/seen/").isdecimal():
            rendered.setdefault(request.path, time.time())

    with races.stage({**races.tree_routes(pages, render), "*": note}) as (site, folder):
        usage = Crawler.parse("gillnet").run(site.url + "/", folder, limit, extra=[*GILLNET_OPTIONS, *extra])
    if len(rendered) < pages:
        raise SystemExit(f"Only {len(rendered)} of {pages} pages ran their script.")

    moments = [moment - usage.started for moment in rendered.values()]

    def memory_at(count):
        return median([pss for when, _, pss in usage.samples if when <= moments[count - 1]][-READINGS:])

    print(f"First request for a page after {arrivals[0] - usage.started:.2f} s")
    counts = [pages * tenth // 10 for tenth in range(1, 11)]
    for count in counts:
        print(f"{count:6} pages: {moments[count - 1]:6.1f} s, {memory_at(count):5.0f} MB")
    growth = memory_at(pages) / memory_at(counts[0]) - 1
    print(f"From {counts[0]} to {pages} pages: {growth:+.0%}; peak {usage.peak_memory:.0f} MB")


if __name__ == "__main__":
    main()
