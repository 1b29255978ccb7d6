import sys
from pathlib import Path
from typing import Any

import click

from addon.store import DATABASE, Store, StoreError
from explorer.commands.options import GroupedCommand, given_settings, setting_flags, settings_from
from explorer.errors import UserError
from explorer.inputs import entries, read_text
from explorer.settings import Settings

# These describe one run, so a resumed crawl does not inherit them.
_FOR_ONE_RUN = ("max_time", "max_pages", "attach", "output", "queue")

_EXAMPLES = """\b
Examples:
  gillnet crawl https://app.example.com -o out --cookie 'session=…'
  gillnet crawl app.example.com --scope '*.example.com' --max-time 600
  gillnet crawl --resume -o out
  sqlmap -l out/requests.xml --batch"""


def _start_urls(arguments: list[str]) -> list[str]:
    """An argument is a URL, a file of URLs, or - for standard input."""
    urls = []
    for argument in arguments:
        if argument == "-":
            urls += entries(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
        elif "://" not in argument and Path(argument).is_file():
            urls += entries(read_text(argument))
        else:
            urls.append(argument)
    return list(dict.fromkeys(urls))


def _stored_settings(folder: Path) -> dict[str, Any]:
    if not (folder / DATABASE).exists():
        return {}
    try:
        with Store.open(folder) as store:
            stored = store.get("settings") or {}
    except StoreError as error:
        raise UserError(str(error)) from None
    return {name: value for name, value in stored.items() if name not in _FOR_ONE_RUN}


def crawl_settings(**defaults: Any) -> Settings:
    values = given_settings()
    settings = settings_from(values)
    if settings.resume:
        values = _stored_settings(Path(settings.output)) | values
    values["urls"] = _start_urls(list(values.get("urls", ())))
    if not values["urls"]:
        raise UserError("Give a URL to start from, a file of URLs, or - to read them from standard input.")
    return settings_from(defaults | values)


@click.command("crawl", cls=GroupedCommand, epilog=_EXAMPLES)
@click.argument("urls", nargs=-1, metavar="URL...")
@setting_flags(without=["Links"])
def command(**_: object) -> None:
    """Crawl a site that you are authorised to test, and log one request of each kind.

    In place of a URL, give a file of URLs, or - for standard input.
    """
    settings = crawl_settings()
    from explorer.run import run_crawl  # --help need not wait for these imports

    sys.exit(run_crawl(settings))
