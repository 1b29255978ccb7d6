"""`gillnet relay`: a proxy that keeps a scanner signed in."""

import asyncio
from pathlib import Path

import click

from addon.storage.store import Store
from explorer.cli.commands.options import GroupedCommand, given_settings
from explorer.cli.relaying import folder_argument, risky_option, run_until_signal, sending_flags
from explorer.errors import UserError

_EXAMPLES = """\b
Examples:
  gillnet relay out --port 8081
  sqlmap -l out/requests.xml --batch --proxy http://127.0.0.1:8081"""


@click.command("relay", cls=GroupedCommand, epilog=_EXAMPLES)
@folder_argument
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8081,
    metavar="N",
    help="Listen on this port of 127.0.0.1; 0 picks a free one. [default: 8081]",
)
@risky_option
@sending_flags
def command(folder: Path, port: int, risky: list[str], **_: object) -> None:
    """Be a scanner's proxy: give its requests a live session and fresh anti-CSRF tokens.

    The crawl's scope, rate and login settings apply unless you give others.
    """
    from explorer.relay.identity import identity_for  # --help need not wait for these imports
    from explorer.relay.relay import Relay
    from explorer.relay.server import RelayServer

    async def serve(relay: Relay) -> None:
        server = RelayServer(relay)
        async with relay.running(), server.listening(port):
            click.echo(f"The relay is at {server.url}. Ctrl-C ends it.")
            click.echo(relay.session.state)
            click.echo(f"For https, trust {relay.client.proxy.ca_file}.")
            try:
                raise UserError(await asyncio.shield(relay.client.proxy.lost))
            finally:
                counts = ", ".join(f"{count} {kind}" for kind, count in server.counts.most_common())
                click.echo(f"Requests: {counts or 'none'}. Logins: {relay.session.logins}.")

    with Store.reading(folder) as store:
        run_until_signal(serve(Relay(store, identity_for(store, given_settings()), risky)))
