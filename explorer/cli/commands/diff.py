"""`gillnet diff`: what one crawl has and the other lacks."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from addon.protocol.policy import Policy
from addon.protocol.records import Record
from addon.storage.regroup import stored_rules
from addon.storage.store import Store
from addon.storage.unconfirmed import refusal
from addon.system.collector import gc_paused
from dedup import Rules
from explorer.errors import printable
from explorer.report.diff import Difference, comparable, compare, renamed_site

_EXAMPLES = """\b
Examples:
  gillnet diff as-admin as-user
  gillnet diff last-release out --json | jq -r 'select(.change == "only-b") | .example'
  gillnet diff out by-hand.har"""


@click.command("diff", epilog=_EXAMPLES)
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each difference.")
def command(a: Path, b: Path, as_json: bool) -> None:
    """Show the routes and parameters that one crawl has and the other lacks, and answers that differ.

    A and B are output folders, or files that `gillnet import` reads.
    """
    with gc_paused():
        (records_a, rules_a), (records_b, rules_b) = _load(a), _load(b)
        selectors = rules_a.selectors | rules_b.selectors
        rules = Rules("smart", selectors, (rules_a.data | rules_b.data) - selectors)
        if same_site := renamed_site(records_a, records_b):
            click.echo(printable(f"Taking {same_site[1]} for the same site as {same_site[0]}."), err=True)
        differences = list(compare(records_a, records_b, rules, same_site))
    if as_json:
        click.echo(msgspec.json.Encoder().encode_lines(differences), nl=False)
    else:
        click.echo("\n".join(_listing(differences, a, b)) or "No differences.")


def _load(path: Path) -> tuple[list[Record], Rules]:
    if not path.is_dir():
        from addon.imports import Intake
        from explorer.cli.capture_input import read_captured

        with closing(Intake(read_captured([path]), Policy())) as intake:
            chosen = (replace(each.record, response_body=None) for each in intake.chosen())
            return list(comparable(chosen, "")), Rules()
    with Store.reading(path) as store:
        records = (record for record in store.records() if not refusal(record))
        return list(comparable(records, store.get("marker") or "")), stored_rules(store)


def _listing(differences: list[Difference], a: Path, b: Path) -> Iterator[str]:
    for change, sign, title in (
        ("only-a", "-", f"Only in {a}"),
        ("only-b", "+", f"Only in {b}"),
        ("changed", "~", "In both, with other parameters or answers"),
    ):
        if lines := [f"{sign} {_line(each)}" for each in differences if each.change == change]:
            yield f"{title}: {len(lines)}"
            yield from map(printable, lines)


def _line(each: Difference) -> str:
    parts = [f"{each.method} {each.route}", f"({each.selects})" if each.selects else ""]
    if each.change != "changed":
        parts += [f"[{each.status_a or each.status_b or 'no answer'}]"]
        parts += [*each.parameters_only_a, *each.parameters_only_b]
    else:
        parts += [f"[{each.status_a} -> {each.status_b}]"] if each.status_a != each.status_b else []
        parts += [f"-{name}" for name in each.parameters_only_a]
        parts += [f"+{name}" for name in each.parameters_only_b]
    return "  ".join(filter(None, parts))
