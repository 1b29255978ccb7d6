"""`gillnet dedup`: a filter that keeps one request of each kind."""

import gc
import sys
from pathlib import Path
from typing import Any

import click

from addon.system.collector import gc_paused
from dedup import CaptureEntry, FormatError, Observation, Rules, dedup_urls, explain, group, page_structure
from dedup.formats import detect_format, read_capture
from dedup.rules import Mode
from dedup.url_lists import read_urls, write_lines
from explorer.errors import UserError
from explorer.inputs import name_of, names, read_bytes

_PROBLEMS_SHOWN = 20

_EXAMPLES = """\b
Examples:
  gau example.com | gillnet dedup > urls.txt
  gillnet dedup session.har > small.har
  gillnet dedup --explain --selector table urls.txt
  gillnet dedup --dedup strict gillnet-out"""


@click.command("dedup", epilog=_EXAMPLES)
@click.argument("source", metavar="[FILE|DIR]", default="-", type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--dedup",
    "mode",
    type=click.Choice(["smart", "exact", "strict"], case_sensitive=False),
    help="smart (default) keeps each function, exact drops only exact repeats, strict ignores all values.",
)
@click.option(
    "--selector", multiple=True, metavar="NAME", help="Keep a request for each value of this parameter."
)
@click.option(
    "--data", multiple=True, metavar="NAME", help="Merge requests that differ only in this parameter."
)
@click.option("--explain", "explaining", is_flag=True, help="Say why requests were merged or kept apart.")
def command(
    source: Path, mode: Mode | None, selector: tuple[str, ...], data: tuple[str, ...], explaining: bool
) -> None:
    """Keep one request of each kind.

    Reads URLs, HAR, Burp XML or JSON Lines from FILE or standard input, and prints those it keeps, unchanged.
    Given a crawl's folder, it rewrites the log there, by the folder's rules unless an option replaces one.
    """
    options = {"mode": mode, "selectors": frozenset(names(selector)), "data": frozenset(names(data))}
    given: dict[str, Any] = {name: value for name, value in options.items() if value}
    rules = Rules(**given)
    if both := rules.selectors & rules.data:
        raise UserError(f"{min(both)} cannot be both --selector and --data.")
    if source.is_dir():
        _redo_folder(source, given, explaining)
        return
    if (path := str(source)) == "-" and sys.stdin.isatty():
        raise UserError("Give a file or a folder, or pipe URLs to standard input.")
    try:
        with gc_paused():
            output = _filter(read_bytes(path), rules, explaining)
            gc.freeze()  # or the collector would walk what is left once more, just before the exit
    except FormatError as error:
        raise UserError(f"{name_of(path)}: {error}") from error
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _filter(data: bytes, rules: Rules, explaining: bool) -> bytes:
    if detect_format(data) == "urls" and not explaining:
        lines, urls, methods, problems = read_urls(data)
        if not methods:
            del data
            _report(problems, len(urls))
            return write_lines(lines[index] for index in dedup_urls(urls, rules))
    capture = read_capture(data)
    _report(capture.problems, len(capture.records))
    observations = list(map(_observation, capture.records))
    groups = group(observations, rules)
    if explaining:
        return write_lines(explain(observations, groups, rules))
    return capture.write([capture.records[index].source for index in sorted(each.kept for each in groups)])


def _observation(record: CaptureEntry) -> Observation:
    if not (response := record.response):
        return Observation(record.request)
    structure = page_structure(response.body, response.content_type)
    return Observation(record.request, response.status, structure=structure)


def _report(problems: list[str], readable: int) -> None:
    for problem in problems[:_PROBLEMS_SHOWN]:
        click.echo(problem, err=True)
    if problems and not readable:
        raise UserError("Found no request: expected URLs, HAR, Burp XML or JSON Lines, in UTF-8.")
    if problems:
        click.echo(f"skipped {len(problems)} of {len(problems) + readable} entries", err=True)


def _redo_folder(folder: Path, given: dict[str, Any], explaining: bool) -> None:
    if explaining:
        raise UserError(f"--explain reads a file, such as {folder / 'requests.jsonl'}")
    from addon.storage.regroup import rebuild  # here, so that the filter starts without the store

    with gc_paused():
        counts = rebuild(folder, **given)
    click.echo(
        f"kept {counts.kept} requests, set {counts.risky} aside as risky, merged {counts.merged}", err=True
    )
