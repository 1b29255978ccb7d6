from pathlib import Path

import click

from explorer.errors import printable

_EXAMPLES = """\b
Examples:
  gillnet report gillnet-out
  gillnet report gillnet-out --with-secrets    # the commands in it then work as they are"""


@click.command("report", epilog=_EXAMPLES)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--with-secrets", is_flag=True, help="Keep cookies, tokens and passwords in the requests.")
def command(folder: Path, with_secrets: bool) -> None:
    """Write DIR/report.html, one page that needs no network. Every crawl writes it too.

    The report of a read-only folder goes to the working directory.
    """
    from addon.storage.store import Store
    from explorer.report.data import ReportData
    from explorer.report.page import write_report

    with Store.reading(folder.expanduser()) as store:
        print(printable(str(write_report(ReportData.of(store, with_secrets)))))
