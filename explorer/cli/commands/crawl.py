import os
import re
import sys
from typing import Any

import click

from dedup.url_lists import url_column
from explorer.cli.commands.options import PATH, GroupedCommand, given_settings, setting_flags
from explorer.errors import UserError
from explorer.inputs import entries, has_scheme, name_of, read_text, web_url
from explorer.settings import settings_from

# No host is called so: a mistyped list must not be looked up as a site.
_FILE_NAME = re.compile(r"-|(?!//)[./~].*|[^/]*\.(txt|lst|csv)", re.IGNORECASE)

_EXAMPLES = """\b
Examples:
  gillnet crawl https://app.example.com -o out --cookie 'session=…'
  gillnet crawl app.example.com --scope '*.example.com' --max-time 600
  gillnet crawl --resume -o out"""


def _urls_in(argument: str) -> list[str]:
    """An argument is a URL, a file of URLs, or - for standard input."""
    if has_scheme(argument) or not (os.path.isfile(argument) or _FILE_NAME.fullmatch(argument)):
        return [argument]
    if not (urls := list(url_column(entries(read_text(argument))))):
        raise UserError(f"{name_of(argument)} holds no URL.")
    try:
        for url in urls:
            web_url(url)
    except UserError as error:
        raise UserError(f"{name_of(argument)} must hold one URL a line: {error}") from None
    return urls


def crawl_values() -> dict[str, Any]:
    """What the user gave, with each file of URLs read."""
    values = given_settings()
    return values | {
        "urls": list(dict.fromkeys(url for each in settings_from(values).urls for url in _urls_in(each)))
    }


@click.command("crawl", cls=GroupedCommand, epilog=_EXAMPLES)
@click.argument("urls", nargs=-1, metavar="URL...", type=PATH)
@setting_flags(without=["Links"])
def command(**_: object) -> None:
    """Crawl a site that you are authorised to test, and log one request of each kind.
    In place of a URL, give a file of URLs, or - for standard input.
    """
    values = crawl_values()
    from explorer.cli.run import run_crawl  # --help need not wait for these imports

    sys.exit(run_crawl(values))
