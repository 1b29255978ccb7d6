import asyncio
import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from addon.storage.store import DATABASE, Store
from dedup.urls import origin
from explorer.cli.commands.options import PATH, GroupedCommand, given_settings, setting_flags, settings_from
from explorer.errors import UserError
from explorer.inputs import entries, has_scheme, name_of, read_text, web_url
from explorer.settings import Settings

# These describe one run, so a resumed crawl does not inherit them.
_FOR_ONE_RUN = ("max_time", "max_pages", "attach", "output", "queue")
# No host is called so: a mistyped list must not be looked up as a site.
_FILE_NAME = re.compile(r"-|(?!//)[./~].*|[^/]*\.(txt|lst|csv)", re.IGNORECASE)

_EXAMPLES = """\b
Examples:
  gillnet crawl https://app.example.com -o out --cookie 'session=…'
  gillnet crawl app.example.com --scope '*.example.com' --max-time 600
  gillnet crawl --resume -o out
  sqlmap -l out/requests.xml --batch"""


def _urls_in(argument: str) -> list[str]:
    """An argument is a URL, a file of URLs, or - for standard input."""
    if has_scheme(argument) or not (os.path.isfile(argument) or _FILE_NAME.fullmatch(argument)):
        return [argument]
    if not (urls := entries(read_text(argument))):
        raise UserError(f"{name_of(argument)} holds no URL.")
    try:
        for url in urls:
            web_url(url)
    except UserError as error:
        raise UserError(f"{name_of(argument)} must hold one URL a line: {error}") from None
    return urls


def _check_needs(settings: Settings) -> None:
    if settings.stop_on_find and not settings.find:
        raise UserError("--stop-on-find needs --find.")
    if settings.prune and not settings.keyword:
        raise UserError("--prune needs --keyword.")
    if settings.inject and settings.mode == "static":
        raise UserError("--inject needs a browser, which --mode static does without.")


def _captured_start(store: Store) -> list[str]:
    """Where a manual capture began. Of several sites, the user may be authorised to test only one."""
    from explorer.auth.captured import browsed_pages

    pages = [hint.url for _, hint in browsed_pages(store)]
    if len(sites := dict.fromkeys(map(origin, pages))) > 1:
        raise UserError(f"{store.folder} holds several sites. Give the URL to crawl: {', '.join(sites)}")
    return pages[:1]


def _attached_folder(url: str) -> Path:
    from explorer.http.proxy import Proxy  # --help need not wait for this import

    async def ask() -> Path:
        proxy = await Proxy.attach(url, lambda _: None)
        await proxy.close()
        assert proxy.folder
        return proxy.folder

    return asyncio.run(ask())


def _stored_settings(folder: Path, given: dict[str, Any]) -> dict[str, Any]:
    from explorer.auth.folder_sites import check_sites  # --help need not wait for this import

    needs_url = not given["urls"]
    if not (folder / DATABASE).exists():
        if needs_url:
            raise UserError(f"{folder} holds no crawl to resume. Name its folder with -o.")
        return {}
    with Store.open(folder) as store:
        check_sites(store, given["urls"], given)
        stored = store.get("settings") or ({"urls": _captured_start(store)} if needs_url else {})
    return {name: value for name, value in stored.items() if name not in _FOR_ONE_RUN}


def crawl_settings(**defaults: Any) -> Settings:
    values = given_settings()
    settings = settings_from(values)
    values["urls"] = list(dict.fromkeys(url for each in settings.urls for url in _urls_in(each)))
    if settings.resume:
        folder = _attached_folder(settings.attach) if settings.attach else Path(settings.output)
        stored = _stored_settings(folder, values)
        values = stored | values | {"urls": values["urls"] or stored.get("urls", [])}
    if not values["urls"]:
        raise UserError("Give a URL to start from, a file of URLs, or - to read them from standard input.")
    settings = settings_from(defaults | values)
    _check_needs(settings)
    return settings


@click.command("crawl", cls=GroupedCommand, epilog=_EXAMPLES)
@click.argument("urls", nargs=-1, metavar="URL...", type=PATH)
@setting_flags(without=["Links"])
def command(**_: object) -> None:
    """Crawl a site that you are authorised to test, and log one request of each kind.

    In place of a URL, give a file of URLs, or - for standard input.
    """
    settings = crawl_settings()
    from explorer.cli.run import run_crawl  # --help need not wait for these imports

    sys.exit(run_crawl(settings))
