"""Runs the real `gillnet` command, and reads what it wrote."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

BIN = Path(sys.executable).parent
GILLNET = BIN / "gillnet"


def gillnet(*arguments, **options):
    command = [GILLNET, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


def start(url, folder, *flags, **options):
    command = [GILLNET, "crawl", url, "-o", folder, *map(str, flags)]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def children_named(process, word):
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [child] * (word in " ".join(child.cmdline()))
    return found


def _line(entry):
    url = urlsplit(entry["request"]["endpoint"])
    return f"{entry['request']['method']} {url.path}{'?' + url.query if url.query else ''}"


class Log:
    """An output folder. `kept` and `risky` are its entries as lines such as "POST /basket?id=1"."""

    def __init__(self, folder, summary=""):
        self.folder = Path(folder)
        self.summary = summary
        self.entries = self._read("requests.jsonl")
        self.risky_entries = self._read("risky.jsonl")
        self.kept = [_line(entry) for entry in self.entries]
        self.risky = [_line(entry) for entry in self.risky_entries]
        self.paths = {line.split()[1].partition("?")[0] for line in self.kept + self.risky}

    def find(self, method, path):
        entries = self.entries + self.risky_entries
        return [entry for entry in entries if _line(entry).partition("?")[0] == f"{method} {path}"]

    def query(self, sql):
        with closing(sqlite3.connect(self.folder / "capture.db")) as db:
            return db.execute(sql).fetchall()

    def _read(self, name):
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]


def crawl(url, folder, *flags, status=0):
    done = gillnet("crawl", url, "-o", folder, "--max-time", 150, *flags)
    assert done.returncode == status, done.stderr + done.stdout
    # On an unfinished crawl, "it was never sent" would prove nothing.
    assert "--max-time 150 was reached" not in done.stdout
    return Log(folder, done.stdout)
