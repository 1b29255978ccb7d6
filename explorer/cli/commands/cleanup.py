import sys
from pathlib import Path

import click

from addon.storage.store import Store, sole_writer
from explorer.cli.commands.options import GroupedCommand, given_settings
from explorer.cli.relaying import folder_argument, run_until_signal, say, sending_flags

_EXAMPLES = """\b
Examples:
  gillnet cleanup out
  gillnet cleanup out --yes --cookie 'session=…'"""


@click.command("cleanup", cls=GroupedCommand, epilog=_EXAMPLES)
@folder_argument
@click.option("--yes", is_flag=True, help="Delete without asking.")
@sending_flags
def command(folder: Path, yes: bool, **_: object) -> None:
    """Delete the records that a crawl created, and list those that are left.

    It shows its plan first. Only a record that is proven ours, and still shows the marker, is deleted.
    """
    from explorer.relay.cleanup import Cleanup  # --help need not wait for these imports
    from explorer.relay.identity import identity_for
    from explorer.relay.relay import Relay
    from explorer.relay.scan import leftover_warning
    from explorer.report.data import ReportData
    from explorer.report.page import write_report

    with Store.open(folder, create=False) as store, sole_writer(folder):
        identity = identity_for(store, given_settings())
        plan = Cleanup(Relay(store, identity), store)
        if status := run_until_signal(plan.run()):
            sys.exit(status)
        say(*plan.plan())
        if not plan.planned:
            for line in leftover_warning(store):
                say(line)
            return
        if not (yes or (sys.stdin.isatty() and click.confirm("Delete them?"))):
            say(*leftover_warning(store), "Nothing was deleted. --yes carries out this plan.")
            return
        cleanup = Cleanup(Relay(store, identity), store, plan)
        try:
            status = run_until_signal(cleanup.run())
        finally:
            say(*cleanup.summary(), *leftover_warning(store))
            say(f"Report: {write_report(ReportData.of(store))}")
    sys.exit(status)
