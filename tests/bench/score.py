"""Scores a crawl of an obstacle course, such as Security Crawl Maze or Crawlground."""

import json
import re
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import click

from tests.bench import crawlers


def recorded_paths(sightings, url):
    """Paths on the course's own host. One that stands only in a query string was not reached."""
    own = re.compile(rf"\w+://{re.escape(urlsplit(url).netloc)}(/[^?#]*)")
    return {found[1] for each in sightings if (found := own.match(each.request.url))}


def hash_routes(folder):
    """A hash route sends no request, so /a/index.html#!/b counts as /a/b wherever the log names it."""
    log = "".join(path.read_text(errors="replace") for path in (folder / "out").glob("*.json*"))
    return {base + route for base, route in re.findall(r'://[^/"]+(/[^"#]*?)[^"#/]*#!?/?([\w./-]+)"', log)}


@click.command(context_settings={"show_default": True})
@click.argument("url")
@click.argument("expected", type=click.File())
@click.argument("extra", nargs=-1)
@click.option("--crawler", default="gillnet", help=crawlers.HELP)
@click.option("--limit", default=300, help="Seconds for the crawl.")
@click.option("-o", "folder", type=Path, help="Where to keep the crawl.  [default: a temporary folder]")
@click.option("--server-log", type=Path, help="The course's access log. Peers also score what it shows.")
def main(url, expected, extra, crawler, limit, folder, server_log):
    """Crawls the running copy at URL, and lists the paths in EXPECTED (a JSON list) that were not recorded.

    Arguments after -- go to the crawler.
    """
    paths = set(json.load(expected))
    crawler = crawlers.Crawler.parse(crawler)
    folder = folder or Path(tempfile.mkdtemp(prefix="gillnet-score-"))
    usage = crawler.run(url, folder, limit, extra=extra)
    reached = recorded_paths(crawlers.recorded(folder), url) | hash_routes(folder)
    if server_log and not crawler.is_gillnet:
        reached |= set(re.findall(r"[A-Z]+ (/[^\s?]*)", server_log.read_text(errors="replace")))
    for path in sorted(paths - reached):
        print("missed", path)
    print(
        f"{crawler.name}: {len(paths & reached)} of {len(paths)} in {usage.wall:.1f} s,"
        f" {usage.cpu:.1f} s of CPU, {usage.peak_memory:.0f} MB; the crawl is in {folder}"
    )


if __name__ == "__main__":
    main()
