"""Audits a documentation site beside LinkChecker and lychee, where they are on PATH, with foreign links off.

Every tool gets the same rate limit. Some files are withheld, so that there are dead links of each kind.
"""

import csv
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
from aiohttp import web

from explorer.settings import Settings
from tests.bench.isolation import isolate
from tests.crawling import GILLNET
from tests.sites.server import Site

RATE = int(Settings().rate)


def gillnet(url, folder, _):
    subprocess.run([GILLNET, "links", url, "-o", folder, "--no-foreign"], capture_output=True, check=True)
    with (folder / "links.csv").open() as file:
        return {row["response"] for row in csv.DictReader(file) if row["verdict"] == "dead"}


def linkchecker(url, folder, _):
    config = folder / "linkcheckerrc"
    config.write_text(f"[checking]\nmaxrequestspersecond={RATE}\n[csv]\nseparator=,\n")
    command = ["linkchecker", "-f", config, "-o", "csv", "--no-status", "--no-warnings", url]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    rows = csv.DictReader(line for line in lines if not line.startswith("#"))
    return {row["url"] for row in rows if row["valid"] == "False"}


def lychee(url, _, pages):
    """It does not crawl, so it is given the pages that Gillnet read."""
    command = ["lychee", "--format", "json", "--no-progress", "--include", f"^{re.escape(url)}"]
    command += ["--host-request-interval", f"{1000 // RATE}ms", *pages]
    errors = json.loads(subprocess.run(command, capture_output=True, text=True).stdout)["error_map"]
    return {error["url"] for page in errors.values() for error in page}


def documentation(root, withheld):
    def answer(request):
        path = Path(os.path.normpath(root / request.path.lstrip("/")))
        path = path / "index.html" if path.is_dir() else path
        # Without this header, LinkChecker keeps to ten requests a second whatever it is told.
        headers = {"LinkChecker": "allowed"}
        if path in withheld or not path.is_relative_to(root) or not path.is_file():
            return web.Response(status=404, headers=headers)
        return web.FileResponse(path, headers=headers)

    return {"*": answer}


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--root", default="/usr/share/doc/python3/html", type=click.Path(exists=True, path_type=Path))
@click.option("--withhold", default=5, help="This many pages, images and downloads each.")
@click.option("--only", multiple=True, help="Run only this peer.")
def main(root, withhold, only):
    isolate()
    root, chance = root.resolve(), random.Random(0)
    kinds = [sorted(root.rglob(pattern)) for pattern in ("*.html", "*.png", "*.py")]
    withheld = {path for paths in kinds for path in chance.sample(paths, min(withhold, len(paths)))}
    peers = [peer for peer in (linkchecker, lychee) if not only or peer.__name__ in only]
    ours, pages = None, []
    print(
        "| Tool | Seconds | CPU seconds | Requests | Dead links | That Gillnet missed |\n" + "|---" * 6 + "|"
    )
    for tool in (gillnet, *(peer for peer in peers if shutil.which(peer.__name__))):
        with closing(Site(documentation(root, withheld))) as site, tempfile.TemporaryDirectory() as folder:
            started, cpu = time.monotonic(), sum(os.times()[2:4])
            urls = tool(f"{site.url}/", Path(folder), [site.url + page for page in pages])
            seconds, cpu = time.monotonic() - started, sum(os.times()[2:4]) - cpu
        dead = {unquote(urlsplit(url).path) for url in urls if url.startswith(site.url)}
        if ours is None:
            ours = dead
            pages = sorted({seen.path for seen in site.seen if seen.path.endswith(".html")} - dead)
        figures = (f"{seconds:.1f}", f"{cpu:.1f}", len(site.seen), len(dead), sorted(dead - ours) or 0)
        print(f"| {tool.__name__} | {' | '.join(map(str, figures))} |", flush=True)


if __name__ == "__main__":
    main()
