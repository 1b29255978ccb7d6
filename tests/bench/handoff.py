"""Times every export, import and diff: python -m tests.bench.handoff [--sizes 1000,100000] [--only har]

One request in ten is of a new kind, unless --kinds says otherwise. Each figure is the real command's CPU time
and peak memory, start-up included.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from mitmproxy import http
from mitmproxy.io import FlowWriter
from mitmproxy.test import tflow

from addon.exports.formats import FORMATS
from addon.records import Entry, Record
from addon.store import Store
from dedup import page_structure
from tests.crawling import GILLNET

SITE = "https://shop.test"
BROWSER = (
    ("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/156.0.0.0 Safari/537.36"),
    ("Accept", "text/html,application/xhtml+xml,*/*;q=0.8"),
    ("Accept-Language", "en-GB"),
    ("Referer", f"{SITE}/"),
    ("Cookie", "sid=0123456789abcdef0123456789abcdef; theme=dark"),
)
WORDS = "users orders invoices products reports teams files messages projects tickets".split()  # noqa: SIM905
PAGE = ("<html><body><nav>" + "".join(f'<a href="/{word}">{word}</a>' for word in WORDS) + "</nav>").encode()
PAGE += b"<p>Some text about it.</p>" * 60


def records(count, kinds, seed):
    """Each kind has its own route, and a third of them are JSON posts."""
    chance, structure = random.Random(seed), page_structure(PAGE, "text/html")
    for number in range(count):
        kind = number % kinds + seed
        path = "/".join(WORDS[int(digit)] for digit in f"{kind:05}")
        url = f"{SITE}/{path}/{chance.randrange(10**9)}"
        common = {"id": number + 1, "time": 1.8e9 + number, "status": 200, "page": f"{SITE}/"}
        if kind % 3:
            yield Record(
                method="GET", url=f"{url}?page={number}&q=lamp", headers=BROWSER, content_type="text/html",
                response_headers=(("Content-Type", "text/html"),), response_body=PAGE, structure=structure,
                **common,
            )  # fmt: skip
        else:
            body = json.dumps({"text": f"note {number}", "lines": [{"sku": number, "count": 1}]}).encode()
            labelled = (("Content-Type", "application/json"),)
            yield Record(
                method="POST", url=f"{url}/comments", headers=BROWSER + labelled, body=body,
                content_type="application/json", response_headers=labelled, response_body=body, **common,
            )  # fmt: skip


def make_folder(folder, count, kinds, seed=0):
    with closing(Store.open(folder)) as store, store.db:
        for record in records(count, kinds, seed):
            store.put(record)
    return folder


def make_capture(path, name, folder, count, kinds):
    """Every request, with none of Gillnet's own notes, as another tool would save it."""
    with path.open("wb") as output, Store.open(folder) as store:
        if name == "flows":
            writer, flow = FlowWriter(output), tflow.tflow()
            for each in records(count, kinds, 0):
                flow.request = http.Request.make(each.method, each.url, each.body, dict(each.headers))
                flow.response = http.Response.make(200, each.response_body, dict(each.response_headers))
                writer.add(flow)
        else:
            for chunk in FORMATS[name].file((Entry(each, "") for each in store.records()), store):
                output.write(chunk.replace(b'"template"', b'"other"'))
    return path


def measure(label, count, *arguments):
    started = time.monotonic()
    process = subprocess.Popen([GILLNET, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    with process:
        complaint = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, complaint
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    print(f"{label:<18}{count:>9,}{cpu:>8.2f}{wall:>8.2f}{usage.ru_maxrss / 1024:>9.0f}", flush=True)


def run(scratch, count, kinds, only):
    def wanted(label):
        return not only or any(word in label for word in only.split(","))

    folder = make_folder(scratch / "a", count, kinds)
    for name in FORMATS:
        if wanted(label := f"export {name}"):
            measure(label, count, "export", folder, "--format", name, "-o", scratch / f"export.{name}")
    for name in ("har", "burp", "jsonl", "flows"):
        if wanted(label := f"import {name}"):
            capture = make_capture(scratch / "capture", name, folder, count, kinds)
            measure(label, count, "import", capture, "-o", scratch / f"import.{name}")
    if wanted("diff"):
        measure("diff", count, "diff", folder, make_folder(scratch / "b", count, kinds, seed=kinds // 10))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", default="1000,100000")
    parser.add_argument("--kinds", type=float, default=0.1, help="the share of requests that are kept")
    parser.add_argument("--only", default="", help="words of the labels to run, with commas between")
    options = parser.parse_args()
    print(f"{'command':<18}{'requests':>9}{'CPU s':>8}{'wall s':>8}{'peak MB':>9}")
    for count in map(int, options.sizes.split(",")):
        with tempfile.TemporaryDirectory() as scratch:
            run(Path(scratch), count, max(int(count * options.kinds), 1), options.only)


if __name__ == "__main__":
    main()
