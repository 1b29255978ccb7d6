"""`gillnet access`: what a second user, or nobody, can read of the first user's."""

import sys
from pathlib import Path

import click

from addon.storage.store import Store
from explorer.cli.commands.options import GroupedCommand, given_settings
from explorer.cli.relaying import folder_argument, match_option, run_until_signal, say, sending_flags
from explorer.errors import UserError

_EXAMPLES = """\b
Examples:
  gillnet access as-admin --username bob --password '…'
  gillnet access out --cookie 'session=…' --match /api/"""


@click.command("access", cls=GroupedCommand, epilog=_EXAMPLES)
@folder_argument
@match_option
@sending_flags
def command(folder: Path, match: tuple[str, ...], **_: object) -> None:
    """Send the crawl's reads as a second user and as nobody, and list those that give the same content.

    The login flags name the second user. The first is the one who was crawled.
    """
    from addon.exports import Selection  # --help need not wait for these imports
    from explorer.relay.access import Access
    from explorer.relay.identity import identity_for, without_login
    from explorer.relay.relay import Relay
    from explorer.report.data import ReportData
    from explorer.report.page import write_report

    given = given_settings()
    with Store.open(folder, create=False) as store:
        if (second := identity_for(store, given)).is_crawls:
            raise UserError("Name a second user, with --username and --password, or with --cookie.")
        common = without_login(given)
        people = (identity_for(store, common), second, identity_for(store, common, stranger=True))
        access = Access(store, *(Relay(store, each.sharing_rate(len(people))) for each in people))
        if status := run_until_signal(access.run(Selection(urls=match))):
            sys.exit(status)
        say(*access.summary(), f"Report: {write_report(ReportData.of(store))}")
