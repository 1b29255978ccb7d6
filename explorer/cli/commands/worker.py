import click

from explorer.cli.commands.options import PATH, GroupedCommand, given_settings, setting_flags
from explorer.settings import settings_from

_EXAMPLES = """\b
Examples:
  gillnet worker --queue redis://127.0.0.1:6379
  GILLNET_QUEUE=rediss://:PASSWORD@queue.example.com gillnet worker --tabs 8"""


@click.command("worker", cls=GroupedCommand, epilog=_EXAMPLES)
@setting_flags(only=["queue", "tabs", "browser"])
@click.option(
    "--trust-script",
    metavar="FILE.py",
    type=PATH,
    multiple=True,
    help="Run this file for a crawl whose --login-script is the same.",
)
def command(trust_script: tuple[str, ...], **_: object) -> None:
    """Do the tasks of every crawl and task service on a Redis queue, until stopped."""
    settings = settings_from(given_settings())
    import asyncio

    from explorer.cli.fleet_worker import work
    from explorer.cli.run import set_up_logging

    set_up_logging()
    asyncio.run(work(settings, trust_script))
