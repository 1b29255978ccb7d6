import asyncio

import click

from explorer.cli.commands.options import GroupedCommand, given_settings, setting_flags, settings_from
from explorer.errors import UserError

_EXAMPLES = """\b
Examples:
  gillnet browse https://app.example.com -o out
  gillnet crawl --resume -o out"""


@click.command("browse", cls=GroupedCommand, epilog=_EXAMPLES)
@click.argument("urls", nargs=-1, metavar="URL")
@setting_flags(only=["output", "Scope", "cookie", "storage_state", "Network"], without=["attach"])
def command(**_: object) -> None:
    """Open a browser whose requests are logged, and none of them held. Close it when you are done.

    Log in by hand, past SSO or a CAPTCHA; `gillnet crawl --resume` then goes on from that session.
    """
    from explorer.auth.browsing import Browsing  # --help need not wait for these imports

    settings = settings_from(given_settings())
    if not settings.urls:
        raise UserError("Give a URL to open.")
    asyncio.run(Browsing(settings).run())
