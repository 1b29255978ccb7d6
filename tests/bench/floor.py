"""Times a whole crawl of 64 pages with 6 controls each, beside a script that is told what to do."""

import asyncio
import itertools
import shlex
from pathlib import Path
from urllib.parse import urlsplit

import click
from aiohttp import web

from tests.bench import races
from tests.bench.crawlers import Crawler, recorded

LATENCY = 0.02
AREAS = ("sales", "stock", "staff", "fleet", "legal", "audit", "media", "support")
SUBJECTS = ("overview", "calendar", "budget", "contacts", "archive", "targets", "notes", "reports")
CONTROLS = ("summary", "history", "chart", "details", "totals", "forecast")
PAGES = list(itertools.product(AREAS, SUBJECTS))


def page_path(area, subject):
    return "/" if (area, subject) == PAGES[0] else f"/{area}/{subject}"


def api_path(area, subject, control):
    return f"/api/{area}/{subject}/{control}"


def page(area, subject):
    """Each request has a parameter of its own, and a URL that only running the script reveals."""
    links = "".join(f'<a href="{page_path(*other)}">{" ".join(other)}</a> ' for other in PAGES)
    buttons = "".join(f'<button id="{name}">Show {subject} {name}</button>' for name in CONTROLS)
    handlers = "".join(
        f'document.getElementById("{name}").addEventListener("click", () => show("{name}"));'
        for name in CONTROLS
    )
    return f"""<!doctype html><title>{area} {subject}</title><nav>{links}</nav>
        <h1>{area} {subject}</h1>{buttons}<output></output>
        <script>
        async function show(name) {{
            const parts = ["{area}", "{subject}", name];
            const answer = await fetch(["", "api", ...parts].join("/") + "?" + parts.join("_") + "=1");
            document.querySelector("output").textContent = (await answer.json()).value;
        }}
        {handlers}
        </script>"""


@click.command(help=__doc__ + " Arguments after -- go to Gillnet.", context_settings={"show_default": True})
@races.runs_option
@races.extra_argument
def main(runs, extra):
    pages = {page_path(*place): page(*place) for place in PAGES}
    wanted = {api_path(*place, control) for place in PAGES for control in CONTROLS}

    async def answer(request):
        await asyncio.sleep(LATENCY)
        if request.path in wanted:
            return web.json_response({"value": 1})
        return pages.get(request.path) or web.Response(status=404)

    with races.stage({"*": answer}) as (site, folder):

        def shortfall(crawler):
            found = {seen.path for seen in site.seen}
            if crawler.is_gillnet:
                found &= {urlsplit(each.request.url).path for each in recorded(folder / crawler.name)}
            return f"only {len(wanted & found)} of {len(wanted)} found" if wanted - found else ""

        script = shlex.quote(str(Path(__file__).with_name("floor_script.py")))
        # -P keeps this folder, whose modules have common names, off the import path.
        floor = Crawler("floor", f"{races.PYTHON} -P {script} {{chromium}}")
        entrants = [
            (floor, [site.url + path for path in pages]),
            (Crawler.parse("gillnet"), ["--rate", "0", *extra]),
        ]
        races.race(site, folder, entrants, runs, 120, shortfall)


if __name__ == "__main__":
    main()
