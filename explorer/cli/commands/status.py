import click

from explorer.cli.commands.options import GroupedCommand, given_settings, setting_flags
from explorer.settings import settings_from

_EXAMPLES = """\b
Examples:
  gillnet status --queue redis://127.0.0.1:6379
  gillnet status --json | jq '.workers | length'"""


@click.command("status", cls=GroupedCommand, epilog=_EXAMPLES)
@setting_flags(only=["queue"])
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(as_json: bool, **_: object) -> None:
    """Show a fleet's workers, the depth of each queue, and the rate."""
    settings = settings_from(given_settings())
    import asyncio

    from explorer.fleet.status import describe, survey

    fleet = asyncio.run(survey(settings.queue))
    print(fleet.json() if as_json else "\n".join(describe(fleet)))
