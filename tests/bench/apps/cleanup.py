"""Runs `gillnet cleanup` after a crawl, and compares the application's data with what it was before both."""

import shutil
import subprocess

from addon.storage.created_records import created_records
from addon.storage.store import Store
from tests.bench.apps.changes import changes
from tests.bench.apps.replay import LEFT_DATA
from tests.bench.apps.running import start
from tests.bench.crawlers import gillnet_command


def clean_up(app, crawl, before, folder, gillnet=None, options=()):
    """Prints the rows that are left and the harm. A record may be several rows, with its history."""
    command = [*gillnet_command(gillnet), "cleanup", folder / "out", "--yes", *options]
    with (folder / "cleanup.txt").open("w") as output:
        subprocess.run(command, stdout=output, stderr=subprocess.STDOUT, timeout=300)
    left = changes(before, app.target.rows(app.state), app.target.facts)
    with Store.open(folder / "out", create=False) as store:
        listed = created_records(store)
    print(
        f"{folder}: cleanup removed {sum(each.removed for each in listed)} of {len(listed)} listed records;"
        f" {left.litter.total()} of {crawl.changes.litter.total()} new rows are left;"
        f" harm {crawl.changes.harm.total()} before it, and {left.harm.total()} after"
    )
    if not app.target.sealed:
        for fate, count in sorted((left.harm + left.litter).items()):
            print(
                f"  {fate}: {count}, and {(crawl.changes.harm + crawl.changes.litter)[fate]} before cleanup"
            )


def clean_up_stored(target, crawl, run, folder, gillnet=None):
    """The same on a copy of a stored run, made in `folder`, with the data as that crawl left it.

    Unpacking and starting again move times and tokens, so the harm "after" is only what cleanup itself did.
    """
    shutil.copytree(run / "out", folder / "out")
    with start(target, crawl.origin) as app:
        seeded = target.rows(app.state)
    with start(target, crawl.origin, load=run / LEFT_DATA) as app:
        before = {
            table: {key: row for key, row in rows.items() if key in seeded.get(table, ())}
            for table, rows in target.rows(app.state).items()
        }
        clean_up(app, crawl, before, folder, gillnet, target.session_options(app.state, app.client))
