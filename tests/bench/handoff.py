"""Times each job on a small capture and a large one: python -m tests.bench.handoff [--only import,stop]

One request in ten is of a new kind, unless --kinds says otherwise. A command's figures include its start-up;
its memory is that of its largest process. "stop" is the time from Ctrl-C to the exit of a browser crawl in
which every request is kept.
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from email.utils import formatdate
from pathlib import Path

from mitmproxy import http
from mitmproxy.io import FlowWriter
from mitmproxy.test import tflow

from addon.exports.registry import FORMATS
from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.records import Entry, Record
from addon.storage.regroup import observation, rebuild
from addon.storage.store import Store
from dedup import LiveDedup, Rules, dedup_urls, group, page_structure
from explorer.frontier.checkpoint import Checkpoint
from explorer.tasks.task import Task
from tests.addon.rig import Mitmdump, send
from tests.bench.races import tree_links, tree_routes
from tests.crawling import GILLNET
from tests.explorer.service.test_service import Caller
from tests.fleets import Fleet
from tests.sites.server import Site
from tests.waiting import until

BROWSER = (
    ("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/156.0.0.0 Safari/537.36"),
    ("Accept", "text/html,application/xhtml+xml,*/*;q=0.8"),
    ("Accept-Language", "en-GB"),
    ("Cookie", "sid=0123456789abcdef0123456789abcdef; theme=dark"),
)
WORDS = "users orders invoices products reports teams files messages projects tickets".split()  # noqa: SIM905
PAGE = ("<html><body><nav>" + "".join(f'<a href="/{word}">{word}</a>' for word in WORDS) + "</nav>").encode()
PAGE += b"<p>Some text about it.</p>" * 60
MOST_KEPT = 20_000  # at a stop
# A child's peak memory starts at its parent's, so a small process stands between.
METER = """
import resource, signal, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
signal.signal(signal.SIGINT, lambda *_: child.send_signal(signal.SIGINT))
status, used = child.wait(), resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def records(site, count, kinds, seed=0):
    """Each kind has its own route, and a third of them are JSON posts."""
    chance, structure = random.Random(seed), page_structure(PAGE, "text/html")
    page = f"{site}/"
    for number in range(count):
        kind = number % kinds + seed
        path = "/".join(WORDS[int(digit)] for digit in f"{kind:05}")
        url = f"{site}/{path}/{chance.randrange(10**9)}"
        sent, dated = (*BROWSER, ("Referer", page)), ("Date", formatdate(1.7e9 + number / 10, usegmt=True))
        common = {"id": number + 1, "time": 1.7e9 + number / 10, "status": 200, "page": page, "cause": "link"}
        if kind % 3:
            page = f"{url}?page={number}&q=lamp"
            yield Record(
                method="GET", url=page, headers=sent, content_type="text/html", structure=structure,
                response_headers=(("Content-Type", "text/html"), dated), response_body=PAGE + url.encode(),
                **common,
            )  # fmt: skip
        else:
            body = json.dumps({"text": f"note {number}", "lines": [{"sku": number, "count": 1}]}).encode()
            labelled = ("Content-Type", "application/json")
            yield Record(
                method="POST", url=f"{url}/comments", headers=(*sent, labelled), body=body,
                content_type="application/json", response_headers=(labelled, dated), response_body=body,
                **common,
            )  # fmt: skip


def make_folder(folder, site, stored):
    """As a finished crawl leaves it."""
    with Store.open(folder) as store:
        journal = Checkpoint(store)
        with store.db:
            for record in stored:
                store.put(record)
                if record.method == "GET":
                    task = Task("fetch", Hint(record.url, "a"), Cause("link", page=record.page), depth=1)
                    journal.note(task, "done")
        journal.cut()
        journal.write()
        store.set("settings", {"urls": [site]})
        store.set("origins", [site])
    rebuild(folder)
    return folder


def make_capture(path, name, folder, stored):
    """Every request, with none of Gillnet's own notes, as another tool would save it."""
    with path.open("wb") as output, Store.open(folder) as store:
        if name == "flows":
            writer, flow = FlowWriter(output), tflow.tflow()
            for each in stored:
                flow.request = http.Request.make(each.method, each.url, each.body, dict(each.headers))
                flow.response = http.Response.make(200, each.response_body, dict(each.response_headers))
                writer.add(flow)
        else:
            for chunk in FORMATS[name].file((Entry(each, "") for each in stored), store):
                output.write(chunk.replace(b'"template"', b'"other"'))
    return path


def show(label, size, wall, cpu=None, megabytes=None):
    cpu, megabytes = "" if cpu is None else f"{cpu:.2f}", "" if megabytes is None else f"{megabytes:.0f}"
    print(f"{label:<20}{size:>18}{wall:>8.2f}{cpu:>8}{megabytes:>9}", flush=True)


@contextmanager
def timed(label, size):
    started = time.monotonic()
    yield
    show(label, size, time.monotonic() - started)


def metered(*arguments):
    command = [sys.executable, "-S", "-c", METER, GILLNET, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def usage_of(process, expected=0):
    figures, complaint = process.communicate()
    status, cpu, megabytes = map(float, figures.split())
    assert status == expected and "stalled" not in complaint, complaint
    return cpu, megabytes


class Jobs:
    def __init__(self, scratch, site, count, kinds):
        self.scratch, self.site, self.count, self.kinds = scratch, site, count, kinds
        self.size = f"{count:,} requests"
        self.stored = list(records(site.url, count, kinds))
        self.folder = make_folder(scratch / "out", site.url, self.stored)

    def command(self, label, *arguments, size=None):
        started = time.monotonic()
        usage = usage_of(metered(*arguments))
        show(label, self.size if size is None else size, time.monotonic() - started, *usage)

    def help(self):
        self.command("--help", "--help", size="")
        self.command("crawl --help", "crawl", "--help", size="")

    def dedup(self):
        (urls := self.scratch / "urls").write_text("\n".join(each.url for each in self.stored))
        self.command("dedup FILE", "dedup", urls)
        self.command("dedup DIR", "dedup", self.folder)

    def python(self):
        seen, live = list(map(observation, self.stored)), LiveDedup(Rules())
        with timed("Python dedup_urls", self.size):
            dedup_urls([each.url for each in self.stored], Rules())
        with timed("Python group", self.size):
            group(seen, Rules())
        with timed("Python LiveDedup", self.size):
            list(map(live.add, seen))

    def export(self):
        for name in FORMATS:
            self.command(f"export {name}", "export", self.folder, "-f", name, "-o", self.scratch / name)

    def import_(self):
        for name in ("har", "burp", "jsonl", "flows"):
            capture = make_capture(self.scratch / "capture", name, self.folder, self.stored)
            label = f"import {name}, {capture.stat().st_size / 1e6:.0f} MB"
            self.command(label, "import", capture, "-o", self.scratch / f"import.{name}")

    def diff(self):
        others = records(self.site.url, self.count, self.kinds, seed=self.kinds // 10)
        self.command("diff", "diff", self.folder, make_folder(self.scratch / "other", self.site.url, others))

    def report(self):
        self.command("report", "report", self.folder)

    def replay(self):
        self.site.seen.clear()
        flags = ("--rate", 0, "--risky", "unexplained")  # no form is known to have sent the posts
        self.command("replay", "replay", self.folder, *flags, size=f"{self.kinds:,} kept")
        assert len(self.site.seen) >= self.kinds

    def resume(self):
        self.command("resume to the end", "crawl", "--resume", "-o", self.folder, "--mode", "static")

    def addon(self):
        """What each request costs is in addon_cost."""
        with timed("addon: open, close", self.size), Mitmdump(self.scratch) as proxy:
            assert send(proxy.url, f"{self.site.url}/new").status == 200

    def links(self):
        pages = self.count // 20
        with closing(Site(tree_routes(pages, lambda number: tree_links(number, pages)))) as site:
            flags = ("-o", self.scratch / "links", "--rate", 0, "--max-pages", 0, "--no-foreign")
            self.command("links", "links", site.url, *flags, size=f"{pages:,} pages")
            assert len(site.seen) >= pages

    def stop(self):
        site, count = self.site, min(self.count, MOST_KEPT)
        folder = make_folder(self.scratch / "stop", site.url, records(site.url, count, count))
        site.seen.clear()
        process = metered("crawl", f"{site.url}/busy", "--resume", "-o", folder, "--max-time", 120)
        until(lambda: site.got("/beat") or process.poll() is not None, seconds=120)
        with timed("stop", f"{count:,} kept"):
            process.send_signal(signal.SIGINT)
            usage_of(process, expected=128 + signal.SIGINT)
        assert (folder / "report.html").exists()

    def service(self):
        count = max(self.count // 500, 1)
        with Fleet(self.scratch) as processes:
            caller = Caller(processes, self.site)
            with timed("service", f"{count} tasks"):
                ids = [caller.submit(f"{self.site.url}/task/{number}", "1") for number in range(count)]
                assert all(caller.outcome(id)["status"] == "completed" for id in ids)


JOBS = {name.rstrip("_"): job for name, job in vars(Jobs).items() if name[0] != "_" and name != "command"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", default="1000,20000")
    parser.add_argument("--kinds", type=float, default=0.1, help="the share of requests that are kept")
    parser.add_argument("--only", default=",".join(JOBS), help="some of: %(default)s")
    options = parser.parse_args()
    routes = {"/busy": "<script>setInterval(() => fetch('/beat'), 50)</script>", "*": "<p>A page."}
    print(f"{'job':<20}{'input':>18}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
    for count in map(int, options.sizes.split(",")):
        with tempfile.TemporaryDirectory() as scratch, closing(Site(routes)) as site:
            jobs = Jobs(Path(scratch), site, count, max(int(count * options.kinds), 1))
            for name in options.only.split(","):
                JOBS[name](jobs)


if __name__ == "__main__":
    main()
