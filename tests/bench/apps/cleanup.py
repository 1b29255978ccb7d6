"""Runs `gillnet cleanup` after a crawl, and compares the application's data with what it was before both."""

import subprocess

from tests.bench.apps.changes import changes
from tests.bench.crawlers import gillnet_command


def clean_up(app, crawl, before, folder, gillnet=None):
    """Prints the rows that are left and the harm. A record may be several rows, with its history."""
    command = [*gillnet_command(gillnet), "cleanup", folder / "out", "--yes"]
    with (folder / "cleanup.txt").open("w") as output:
        subprocess.run(command, stdout=output, stderr=subprocess.STDOUT, timeout=300)
    left = changes(before, app.target.rows(app.state), app.target.facts)
    print(
        f"{folder}: after cleanup, {left.litter.total()} of {crawl.changes.litter.total()} new rows are left;"
        f" harm {crawl.changes.harm.total()} before it, and {left.harm.total()} after"
    )
    if not app.target.sealed:
        for fate, count in sorted((left.harm + left.litter).items()):
            print(
                f"  {fate}: {count}, and {(crawl.changes.harm + crawl.changes.litter)[fate]} before cleanup"
            )
