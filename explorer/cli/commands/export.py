"""`gillnet export`: the kept requests, in another tool's format."""

import os
import re
import shlex
import stat
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click
from msgspec.structs import replace

from addon.exports import FORMATS, Selection, risk_kind
from addon.formats import replace_file, replace_files
from addon.protocol.records import Entry
from addon.protocol.risks import RISKS
from addon.storage import queries
from addon.storage.regroup import all_entries
from addon.storage.store import DATABASE, LOG_FILES, Store, writing_to
from addon.system.collector import gc_paused
from dedup.urls import split_url
from explorer.cli.relaying import match_option
from explorer.errors import UserError, printable

_STATUS = re.compile(r"0|[1-9](\d\d|xx)")

_EXAMPLES = """\b
Examples:
  gillnet export out --format sqlmap && sh out/sqlmap/scan.sh
  gillnet export out --format har -o shop.har
  gillnet export out --format urls --method GET --status 2xx --has-parameters
  gillnet export out --format burp --risky edit,delete --only-risky -o edits.xml"""


def _listed(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for value in values for word in value.lower().replace(",", " ").split())


@click.command("export", epilog=_EXAMPLES)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "-f",
    "--format",
    "name",
    required=True,
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="sqlmap and raw make a folder, the others a file.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(allow_dash=True, path_type=Path),
    help="Where to write. By default a file goes to standard output, and a folder to DIR/FORMAT.",
)
@click.option("--host", multiple=True, callback=_listed, help="Only these hosts: host, host:port or *.host.")
@match_option
@click.option("--method", multiple=True, callback=_listed, help="Only these methods.")
@click.option(
    "--status", multiple=True, callback=_listed, help="Only these statuses: 200, 4xx, or 0 for no answer."
)
@click.option("--has-parameters", is_flag=True, help="Only those with a query, a body or a path variable.")
@click.option(
    "--risky",
    multiple=True,
    callback=_listed,
    metavar="KIND",
    help=f"Also export these kinds: {', '.join(RISKS)}.",
)
@click.option("--only-risky", is_flag=True, help="Only the kinds named by --risky.")
@click.option(
    "--unconfirmed", is_flag=True, help="Also export guessed requests that the application refused."
)
@click.option("--refreshed", is_flag=True, help="Use the cookies and tokens of the last `gillnet replay`.")
def command(
    folder: Path,
    name: str,
    output: Path | None,
    host: tuple[str, ...],
    match: tuple[str, ...],
    method: tuple[str, ...],
    status: tuple[str, ...],
    has_parameters: bool,
    risky: tuple[str, ...],
    only_risky: bool,
    unconfirmed: bool,
    refreshed: bool,
) -> None:
    """Write one request of each kind in another tool's format.

    Requests that sign in or out, change, delete or pay are left out, unless --risky names their kind.
    """
    if odd := [each for each in status if not _STATUS.fullmatch(each)]:
        raise UserError(f"--status takes codes such as 200 or 4xx, not {odd[0]!r}.")
    if odd := [kind for kind in risky if kind not in RISKS]:
        raise UserError(f"--risky takes {', '.join(RISKS)}; not {odd[0]!r}.")
    if only_risky and not risky:
        raise UserError("--only-risky needs --risky to name the kinds.")
    hosts = tuple(split_url(each)[0].rpartition("/")[2] for each in host)  # a URL will do too
    methods = tuple(map(str.upper, method))
    risks = risky if only_risky else ("", *risky)
    selection = Selection(hosts, methods, status, has_parameters, risks, unconfirmed, match)
    with gc_paused(), Store.reading(folder) as store:
        entries = _choose(store, selection, name)
        _write(_refresh(entries, store) if refreshed else entries, store, name, output)


def _say(message: str) -> None:
    click.echo(printable(message), err=True)


def _choose(store: Store, selection: Selection, name: str) -> list[Entry]:
    chosen, unfit, unconfirmed, risks = [], 0, 0, Counter[str]()
    for entry in filter(selection.passes_filters, all_entries(store)):
        if entry.unconfirmed and not selection.unconfirmed:
            unconfirmed += 1
        elif (kind := risk_kind(entry.record)) not in selection.risks:
            risks[kind] += 1
        elif FORMATS[name].holds(entry):
            chosen.append(entry)
        else:
            unfit += 1
    if listing := ", ".join(f"{count} {kind}" for kind, count in risks.most_common() if kind):
        _say(f"Left out as risky: {listing}. --risky KIND adds a kind.")
    if unconfirmed:
        _say(f"Left out as unconfirmed: {unconfirmed}. --unconfirmed adds them.")
    if unfit:
        _say(f"Left out {FORMATS[name].left_out}: {unfit}.")
    return chosen


def _refresh(entries: list[Entry], store: Store) -> list[Entry]:
    if not (replays := queries.replays(store)):
        raise UserError(f"Nothing in {store.folder} has been replayed. Run `gillnet replay` first.")
    refreshed, doubtful = [], 0
    for entry in entries:
        if sent := replays.get(entry.record.id):
            record = replace(entry.record, url=sent.url, headers=sent.headers, body=sent.body)
            entry = replace(entry, record=record)
        refreshed.append(entry)
        doubtful += not (sent and sent.matches)
    _say("One-time tokens in these were spent by the replay. `gillnet relay` renews them for each request.")
    if doubtful:
        _say(f"Not replayed, or answered differently than in the crawl: {doubtful}.")
    return refreshed


def _write(entries: list[Entry], store: Store, name: str, output: Path | None) -> None:
    form, to_pipe = FORMATS[name], output is None or str(output) == "-"
    if form.file and to_pipe:
        _print(form.file(entries, store))
        _say(f"Requests exported: {len(entries)}.")
        return
    if output and to_pipe:
        raise UserError(f"--format {name} makes a folder. Name one with -o.")
    output = output or store.default_path(name)
    with writing_to(output):
        if form.folder:
            replace_files(output, form.folder(entries, store))
        elif form.file:
            _write_file(output, form.file(entries, store))
    _say(f"Requests exported to {output}: {len(entries)}.")
    if form.script:
        _say(f"Next: sh {shlex.quote(str(output / form.script))}")


def _write_file(path: Path, chunks: Iterable[bytes]) -> None:
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as output:
            output.writelines(chunks)
        return
    path = path.resolve()
    if (path.name.startswith(DATABASE) or path.name in LOG_FILES) and path.with_name(DATABASE).exists():
        raise UserError(f"{path} belongs to a crawl. Choose another name with -o.")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_file(path, chunks)


def _print(chunks: Iterable[bytes]) -> None:
    output = sys.stdout.buffer
    if output.isatty():
        click.echo("\n".join(map(printable, b"".join(chunks).decode().split("\n"))), nl=False)
        return
    target = os.fstat(output.fileno())
    if stat.S_ISREG(target.st_mode) and not target.st_size and target.st_uid == os.getuid():
        os.fchmod(output.fileno(), 0o600)  # `> file` made it, for anybody to read
    output.writelines(chunks)
    output.flush()
