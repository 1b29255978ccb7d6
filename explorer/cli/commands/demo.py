import sys
import tempfile
import threading
from contextlib import suppress

import click

from explorer.demo.shop import open_shop

_EXAMPLES = """\b
Examples:
  gillnet demo
  gillnet demo --keep-serving    # then run the scan command that it prints"""


@click.command("demo", epilog=_EXAMPLES)
@click.option("-o", "--output", metavar="DIR", help="Folder for the results; by default a new temporary one.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The shop's port; by default a free one.",
)
@click.option("--keep-serving", is_flag=True, help="Leave the shop running afterwards, for sqlmap.")
def command(output: str | None, port: int, keep_serving: bool) -> None:
    """Crawl a small practice shop on this machine. It has one planted SQL injection."""
    from explorer.cli.run import run_crawl

    with open_shop(port) as url:
        print(f"The practice shop is at {url}", flush=True)
        status = run_crawl({"urls": [url], "output": output or tempfile.mkdtemp(prefix="gillnet-demo-")})
        if status or not keep_serving:
            print("The shop has closed. To scan it, run the demo with --keep-serving.")
            sys.exit(status)
        print("The shop stays open until you press Ctrl-C.", flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
