import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from addon.storage.queries import has_tasks
from addon.storage.store import DATABASE, Store
from explorer.cli.commands.crawl import crawl_values
from explorer.cli.commands.options import PATH, GroupedCommand, given_settings, setting_flags
from explorer.errors import UserError, printable
from explorer.links import tables
from explorer.settings import Settings, settings_from

if TYPE_CHECKING:
    from explorer.engine.outcome import CrawlOutcome

FAILED = 3  # the exit status for --fail-on

# An audit only reads, and reads every page, whatever a config file shared with `crawl` says.
_FIXED: dict[str, Any] = {
    "writes": "none",
    "allow": (),
    "no_actions": True,
    "dedup": "exact",
    "keyword": (),
    "find": (),
}

_EXAMPLES = """\b
Examples:
  gillnet links https://www.example.com -o audit
  gillnet links http://localhost:8000 --no-foreign --fail-on dead
  gillnet links https://www.example.com --block-link linkedin.com --fail-on unregistered,expiring"""


def _failing_verdicts(settings: Settings) -> set[str]:
    known = (*tables.LINK_VERDICTS, *tables.DOMAIN_VERDICTS)
    verdicts = {word for entry in settings.fail_on for word in entry.lower().replace(",", " ").split()}
    if unknown := verdicts.difference(known):
        raise UserError(f"--fail-on does not know {min(unknown)!r}. Choose from: {', '.join(known)}.")
    return verdicts


def _refuse_a_crawl(folder: Path) -> None:
    """Its pages count as done, though nobody noted their links, so an audit would find all well."""
    if not (folder / DATABASE).exists():
        return
    with Store.open(folder) as store:
        stored = settings_from(store.get("settings") or {})
        begun = has_tasks(store)
    if begun and any(getattr(stored, name) != value for name, value in _FIXED.items()):
        raise UserError(f"{folder} holds a crawl, and no link audit. Choose another folder with -o.")


def _sum_up(outcome: "CrawlOutcome", store: Store) -> None:
    from explorer.cli.summary import ending_lines
    from explorer.report.data import ReportData
    from explorer.report.page import write_report

    print(
        f"The audit ended after {outcome.seconds:.1f} s and {outcome.pages} pages, because {outcome.reason}."
    )
    tables.write_tables(store)
    print("\n".join(tables.summary(store)))
    print(f"Report: {write_report(ReportData.of(store))}")
    print("\n".join(map(printable, ending_lines(outcome, "links"))))


@click.command("links", cls=GroupedCommand, epilog=_EXAMPLES)
@click.argument("urls", nargs=-1, metavar="URL...", type=PATH)
@setting_flags(without=["Search", "Dedup", "attach", "field", *_FIXED])
@click.option("--from-store", is_flag=True, help="Send nothing: write the CSV files again from capture.db.")
def command(from_store: bool, **_: object) -> None:
    """Find a site's dead links, and the domains that it links to which somebody else could register.

    In place of a URL, give a file of URLs, or - for standard input.
    """
    values = given_settings() if from_store else crawl_values()
    settings = settings_from(values)
    failing = _failing_verdicts(settings)
    _refuse_a_crawl(Path(settings.output))
    if not from_store:
        from explorer.cli.run import run_crawl  # --help need not wait for these imports

        if status := run_crawl(values | _FIXED | {"audit": True}, _sum_up):
            sys.exit(status)
    with Store.open(Path(settings.output), create=False) as store:
        if from_store:
            tables.write_tables(store)
            print("\n".join(tables.summary(store)))
        sys.exit(FAILED if failing & tables.verdict_counts(store).keys() else 0)
