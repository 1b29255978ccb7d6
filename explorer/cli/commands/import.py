"""`gillnet import`: another tool's capture or an API description, into a folder."""

import re
import shlex
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from addon.imports import Intake, choose, store
from addon.storage.recorder import Recorder
from addon.system.collector import gc_paused
from dedup.urls import origin
from explorer.cli.capture_input import read_captured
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
    with gc_paused():
        _import(choose(read_captured(files, server and web_url(server), variables), policy), output)


def _import(intake: Intake, folder: Path) -> None:
    hosts = ", ".join(f"{host} ({count})" for host, count in intake.other_hosts.most_common(_HOSTS_SHOWN))
    advice = f"Left out, as out of scope: {hosts}. --scope names the hosts to take." if hosts else ""
    if not intake.requests:
        raise UserError(f"Nothing to import. {advice or 'All of it is static assets, or excluded.'}")
    [(site, _)] = Counter(re.sub("^ws", "http", origin(each.url)) for each in intake.requests).most_common(1)
    taken = f"Requests imported: {len(intake.requests)}. Static assets left out: {len(intake.assets)}."
    with closing(Recorder(folder, store_pages=True)) as recorder:
        store(intake, recorder)
        counts = recorder.compact()
    lines = [
        taken,
        f"From descriptions: {len(intake.described)}. {_DESCRIBED}" if intake.described else "",
        advice,
        f"{folder} now has {counts.kept} kept, {counts.risky} risky, {counts.merged} merged.",
        f"To crawl on from here: {shlex.join(['gillnet', 'crawl', site, '--resume', '-o', str(folder)])}",
    ]
    click.echo("\n".join(printable(line) for line in lines if line))
