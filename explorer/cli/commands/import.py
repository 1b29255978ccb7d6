"""`gillnet import`: another tool's capture or an API description, into a folder."""

import re
import shlex
from contextlib import closing
from itertools import chain
from pathlib import Path

import click

from addon.imports import Intake, Tally, store
from addon.protocol.records import Counts
from addon.storage.recorder import Recorder
from addon.system.collector import gc_paused
from explorer.cli.capture_input import read_captured
from explorer.cli.stage_progress import StageProgress
from explorer.errors import UserError, printable
from explorer.inputs import has_scheme, web_url
from explorer.settings import Settings

_HOSTS_SHOWN = 8
_DESCRIBED = "A crawl sends their reads; their writes stay in risky.* unless --allow names them."

_EXAMPLES = """\b
Examples:
  gillnet import session.har -o out
  gillnet import history.xml phone.flows -o out --scope '*.example.com'
  gillnet import openapi.yaml --server https://app.example.com -o out
  gillnet crawl https://app.example.com --resume -o out"""


@click.command("import", epilog=_EXAMPLES)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    default="gillnet-out",
    type=click.Path(path_type=Path),
    help="A new folder, or one to add to. [default: gillnet-out]",
)
@click.option(
    "--scope",
    multiple=True,
    metavar="ENTRY",
    help="Take only this host or URL; by default the sites that were opened.",
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Leave out URLs that match this keyword, glob or regex.",
)
@click.option("--server", metavar="URL", default="", help="The real address of the API that is described.")
@click.option("--var", multiple=True, metavar="NAME=VALUE", help="The value of a Postman variable.")
def command(
    files: tuple[Path, ...],
    output: Path,
    scope: tuple[str, ...],
    exclude: tuple[str, ...],
    server: str,
    var: tuple[str, ...],
) -> None:
    """Add captured traffic or API descriptions to a folder. Nothing is sent.

    Reads HAR, Burp XML, JSON Lines, URL lists, mitmproxy flows, OpenAPI, Swagger, and Postman collections and
    environments. Static assets and third parties are left out, and risky requests are set apart.
    """
    if not all("=" in each for each in var):
        raise UserError("--var takes NAME=VALUE.")
    if server and not has_scheme(server):
        raise UserError("--server needs http:// or https://, since an import cannot ask which is right.")
    variables = {name.strip(): value for name, _, value in (each.partition("=") for each in var)}
    policy = Settings(scope=scope, exclude=exclude).policy((), "")
    captured = read_captured(files, server and web_url(server), variables)
    with (
        gc_paused(),
        closing(StageProgress()) as progress,
        closing(Intake(progress.counting(captured, "Reading"), policy)) as intake,
    ):
        chosen = progress.counting(intake.chosen(), "Storing")
        if not (first := next(chosen, None)):
            advice = _advice(intake.tally) or "All of it is static assets, or excluded."
            raise UserError(f"Nothing to import. {advice}")
        with closing(Recorder(output, store_pages=True, live=False)) as recorder:
            store(chain([first], chosen), intake.assets(), recorder)
            progress.show("Choosing one request of each kind")
    _summarise(intake.tally, recorder.counts, output)


def _advice(tally: Tally) -> str:
    hosts = ", ".join(f"{host} ({count})" for host, count in tally.other_hosts.most_common(_HOSTS_SHOWN))
    return f"Left out, as out of scope: {hosts}. --scope names the hosts to take." if hosts else ""


def _summarise(tally: Tally, counts: Counts, folder: Path) -> None:
    site = re.sub("^ws", "http", tally.sites.most_common(1)[0][0])
    lines = [
        f"Requests imported: {tally.sites.total()}. Static assets left out: {tally.assets}.",
        f"From descriptions: {tally.described}. {_DESCRIBED}" if tally.described else "",
        _advice(tally),
        f"{folder} now has {counts.kept} kept, {counts.risky} risky, {counts.merged} merged.",
        f"To crawl on from here: {shlex.join(['gillnet', 'crawl', site, '--resume', '-o', str(folder)])}",
    ]
    click.echo("\n".join(printable(line) for line in lines if line))
