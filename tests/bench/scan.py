"""From crawl to findings, beside `sqlmap -l` on an older Gillnet's log.

    python -m tests.bench.scan [--alone]                        on our own fixture
    python -m tests.bench.scan [--alone] URL [-- CRAWL FLAGS]   on a practice application that is running

The application must be on loopback, in a network namespace that has nothing else. Its data may be lost.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from addon.storage.scan_results import injections
from addon.storage.store import Store
from tests.bench.apps.front import Front
from tests.bench.isolation import isolate, isolated
from tests.bench.processes import measure
from tests.crawling import BIN, GILLNET
from tests.sites.ledger import LOGIN, POINTS, Ledger
from tests.sites.server import Site

DISPOSABLE = ("--creates", "--risky", "unexplained,edit,sign-in", "--rate", 0)  # as in the README
SQLMAP = (BIN / "sqlmap", "--batch", "--ignore-redirects", "--ignore-stdin", "--disable-coloring")
LIMIT = 600  # seconds, for any command but the baseline
FOUND = re.compile(r"^(?:GET|POST) http://[^/]+(/[^?\s]*)|^Parameter: (.*)", re.MULTILINE)


class Bench:
    def __init__(self, scratch, url, flags):
        self.scratch, self.flags = scratch, flags
        address = urlsplit(url)
        self.front = Front("http://127.0.0.1:0", address.port or 80, lambda: None)
        self.url = address._replace(netloc=f"127.0.0.1:{self.front.port}").geturl()
        self.answered = count()
        self.front.observer = lambda _: next(self.answered)

    def run(self, label, *commands, limit=LIMIT, **options):
        """Prints what the commands cost together, and returns their seconds and their output."""
        self.answered, log = count(), self.scratch / f"{label}.log"
        used = [measure(command, log, limit, cwd=self.scratch, **options) for command in commands]
        wall, cpu = sum(each.wall for each in used), sum(each.cpu for each in used)
        cut = "  cut off" * any(each.status is None for each in used)
        print(f"{label:<12}{wall:>8.1f}{cpu:>8.1f}{next(self.answered):>10}{cut}", flush=True)
        return wall, log.read_text(errors="replace")

    def ours(self):
        crawl, _ = self.run("crawl", [GILLNET, "crawl", self.url, "-o", "out", *self.flags])
        scan, _ = self.run("scan", [GILLNET, "scan", "out", *DISPOSABLE])
        with Store.open(self.scratch / "out") as store:
            return crawl + scan, {f"{urlsplit(url).path} {name}" for _, url, name, *_ in injections(store)}

    def baseline(self, revision, limit):
        (source := self.scratch / "old").mkdir()
        archive = subprocess.check_output(["git", "archive", revision], cwd=Path(__file__).parents[2])
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        gillnet = [sys.executable, "-P", "-c", "from explorer.cli import main; main()"]
        environment = os.environ | {"PYTHONPATH": str(source)}
        self.run("old crawl", [*gillnet, "crawl", self.url, "-o", "before", *self.flags], env=environment)
        command = [*SQLMAP, "-l", "before/requests.xml", "--answers=skip further=N", "--output-dir=bulk"]
        seconds, said = self.run("sqlmap -l", command, limit=limit)
        return seconds, set(points_in(said))

    def alone(self):
        """Plain sqlmap on each request of our crawl, the held ones included."""
        commands, paths = [], []
        for number, entry in enumerate(self.entries()):
            (file := self.scratch / f"{number}.http").write_text(entry["request"]["raw"])
            commands.append([*SQLMAP, "-r", file, "--answers=keep testing=Y", f"--output-dir=alone/{number}"])
            paths.append(urlsplit(entry["request"]["endpoint"]).path)
        self.run("alone", *commands)
        return {
            point
            for number, path in enumerate(paths)
            for log in self.scratch.glob(f"alone/{number}/*/log")
            for point in points_in(log.read_text(), path)
        }

    def entries(self):
        for name in ("requests.jsonl", "risky.jsonl"):
            for entry in map(json.loads, (self.scratch / "out" / name).read_text().splitlines()):
                if entry["risk"] not in ("sign-out", "delete"):
                    yield entry


def points_in(said, path=""):
    for target, name in FOUND.findall(said):
        path = target or path
        if name:
            yield f"{path} {name}"


def compare(url, flags, options):
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(options.output or scratch).resolve()).mkdir(exist_ok=True)
        bench = Bench(folder, url, flags)
        with closing(bench.front):
            print(f"{'':<12}{'wall s':>8}{'CPU s':>8}{'requests':>10}")
            ours, confirmed = bench.ours()
            theirs, bulk = bench.baseline(options.baseline, options.cut_off * ours)
            alone = {"sqlmap on each request alone": bench.alone()} if options.alone else {}
    print(f"Crawl and scan took {ours / theirs:.0%} of the time of sqlmap -l.")
    for who, points in {"gillnet scan": confirmed, "sqlmap -l": bulk, **alone}.items():
        print(f"Confirmed by {who}: {len(points)}", *sorted(points), sep="\n  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url", nargs="?")
    parser.add_argument("flags", nargs="*", help="for both crawls")
    parser.add_argument("--alone", action="store_true", help="also run sqlmap on each request alone")
    parser.add_argument("--baseline", default="7ab359c", help="the older revision")
    parser.add_argument("--cut-off", type=float, default=5, help="stop sqlmap -l at so many times our time")
    parser.add_argument("-o", "--output", help="a new folder, in which to keep the logs")
    options = parser.parse_args()
    if not options.url:
        isolate()
        with closing((ledger := Ledger(Site)).site):
            compare(f"{ledger.url}/", LOGIN, options)
        print(f"The fixture has {len(POINTS)} points.")
    elif isolated():
        compare(options.url, options.flags, options)
    else:
        parser.error("start the application, and this, in a network namespace that has only loopback")


if __name__ == "__main__":
    main()
