import sys
from pathlib import Path

import click

from addon.storage.store import Store
from explorer.cli.commands.options import GroupedCommand, given_settings
from explorer.cli.relaying import folder_argument, match_option, risky_option, run_until_signal, sending_flags

_EXAMPLES = """\b
Examples:
  gillnet replay out --proxy http://127.0.0.1:8080 --ca-file burp.pem
  gillnet replay out --cookie 'session=…' --match /api/
  gillnet replay out --proxy 127.0.0.1:8080 -k --risky edit"""


@click.command("replay", cls=GroupedCommand, epilog=_EXAMPLES)
@folder_argument
@risky_option
@match_option
@sending_flags
def command(folder: Path, risky: list[str], match: tuple[str, ...], **_: object) -> None:
    """Send one request of each kind again, through Burp if you wish, with fresh cookies and tokens.

    The crawl's scope, rate and login settings apply unless you give others.
    """
    from addon.exports import Selection  # --help need not wait for these imports
    from explorer.relay.identity import identity_for
    from explorer.relay.relay import Relay
    from explorer.relay.replay import Replay

    with Store.open(folder, create=False) as store:
        relay = Relay(store, identity_for(store, given_settings()), risky)
        replay = Replay(relay, store, Selection(urls=match))
        status = run_until_signal(replay.run())
    click.echo("\n".join(replay.summary()))
    sys.exit(status)
