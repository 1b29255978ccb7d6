"""The scores that are kept in the repository, so that a peer need run only once."""

import json
from pathlib import Path

from filelock import FileLock

from tests.bench.targets.base import CACHE

FILE = Path(__file__).with_name("kept.json")


def read():
    return json.loads(FILE.read_text()) if FILE.exists() else []


def merged(old, new):
    """The last scores of each application, crawler and level of writes."""
    runs = {(each["target"], each["crawler"], each.get("writes", "")): each for each in (*old, *new)}
    return [runs[key] for key in sorted(runs)]


def keep(totals):
    with FileLock(CACHE / "kept.lock"):
        FILE.write_text("[\n" + ",\n".join(map(json.dumps, merged(read(), [totals]))) + "\n]\n")
