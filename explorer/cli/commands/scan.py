"""`gillnet scan`: the user's sqlmap, on each input that the crawl found."""

import os
import sys
from pathlib import Path

import click

from addon.storage.store import Store
from explorer.cli.commands.options import GroupedCommand, given_settings
from explorer.cli.relaying import (
    folder_argument,
    match_option,
    risky_option,
    run_until_signal,
    say,
    sending_flags,
)

_EXAMPLES = """\b
Examples:
  gillnet scan out
  gillnet scan out --match /api/ -- --level 3 --dbms postgresql
  gillnet scan out --creates --risky unexplained,edit,sign-in --rate 0    # on data that you can lose"""


@click.command("scan", cls=GroupedCommand, epilog=_EXAMPLES)
@folder_argument
@click.argument("flags", metavar="[-- SQLMAP FLAGS]", nargs=-1)
@match_option
@click.option("--creates", is_flag=True, help="Also test requests that create a record.")
@risky_option
@click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="How many sqlmap runs at a time; by default two for each core.",
)
@click.option("--restart", is_flag=True, help="Repeat the runs that an earlier scan finished.")
@click.option("--list", "dry", is_flag=True, help="List what would be tested, and run no sqlmap.")
@click.option(
    "--sqlmap",
    "program",
    default="sqlmap",
    envvar="SQLMAP",
    metavar="PATH",
    help="The sqlmap to run, if it is not on your PATH.",
)
@sending_flags
def command(
    folder: Path,
    flags: tuple[str, ...],
    match: tuple[str, ...],
    creates: bool,
    risky: list[str],
    jobs: int | None,
    restart: bool,
    dry: bool,
    program: str,
    **_: object,
) -> None:
    """Run your sqlmap on each input that the crawl found, with a live session and fresh tokens.

    The crawl's scope, rate and login settings apply unless you give others.
    """
    from addon.exports import Selection  # --help need not wait for these imports
    from explorer.cli.run import INCOMPLETE
    from explorer.relay.identity import identity_for
    from explorer.relay.relay import Relay
    from explorer.relay.scan import Scan
    from explorer.relay.sqlmap import Sqlmap
    from explorer.report.data import ReportData
    from explorer.report.page import write_report

    sqlmap, jobs = Sqlmap(program, flags), jobs or min(2 * (os.cpu_count() or 1), 8)
    with Store.open(folder, create=False) as store:
        scan = Scan(Relay(store, identity_for(store, given_settings()), risky), store, sqlmap, say)
        try:
            status = run_until_signal(
                scan.run(Selection(urls=match), creates=creates, jobs=jobs, restart=restart, dry=dry)
            )
        finally:
            if scan.is_planned:
                say(*scan.summary(), f"Report: {write_report(ReportData.of(store))}")
    sys.exit(status or (0 if dry or scan.is_complete else INCOMPLETE))
