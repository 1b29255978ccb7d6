import asyncio
from pathlib import Path

import click

from addon.storage.store import Store
from explorer.cli.commands.options import GroupedCommand, given_settings, setting_flags
from explorer.cli.signals import on_stop_signals
from explorer.errors import UserError
from explorer.settings import settings_from

_EXAMPLES = """\b
Examples:
  gillnet browse https://app.example.com -o out
  gillnet crawl --resume -o out"""


@click.command("browse", cls=GroupedCommand, epilog=_EXAMPLES)
@click.argument("urls", nargs=-1, metavar="URL")
@setting_flags(
    only=["output", "Scope", "cookie", "basic_auth", "storage_state", "Network"], without=["attach"]
)
def command(**_: object) -> None:
    """Open a browser whose requests are logged, and none of them held. Close it when you are done.

    Log in by hand, past SSO or a CAPTCHA; `gillnet crawl --resume` then goes on from that session.
    """
    from explorer.cli.browsing import Browsing  # --help need not wait for these imports

    settings = settings_from(given_settings())
    if not settings.urls:
        raise UserError("Give a URL to open.")

    async def browse(store: Store) -> None:
        on_stop_signals((stopped := asyncio.Event()).set)
        await Browsing(settings, store).run(stopped)

    with Store.open(Path(settings.output)) as store:
        asyncio.run(browse(store))
