"""What the report adds to the end of a crawl: python -m tests.bench.report_cost"""

import importlib
import secrets
import tempfile
import time
from pathlib import Path

from addon.rebuild import rebuild
from addon.store import Store
from tests.explorer.report.folders import make_folder, record

HEADERS = (
    ("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/156.0.0.0 Safari/537.36"),
    ("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"),
    ("Accept-Encoding", "gzip, deflate"),
    ("Cookie", f"sid={secrets.token_hex(16)}; theme=dark"),
)


def request(number):
    body = b"" if number % 5 else f"title=net&csrf={secrets.token_hex(16)}".encode()
    return record("POST" if body else "GET", f"/items/{number}?page=1", headers=HEADERS, body=body)


def main():
    importlib.import_module("explorer.crawl")  # a crawl has loaded this already
    for count in (300, 20_000):
        with tempfile.TemporaryDirectory() as name:
            folder = make_folder(Path(name), map(request, range(count)), {"rules": {"mode": "exact"}})
            rebuild(folder)
            start = time.process_time()
            summary = importlib.import_module("explorer.summary")
            with Store.open(folder) as store:
                size = summary.write_report(summary.Outcome.of(store)).stat().st_size
            print(f"{count} kept requests: {time.process_time() - start:.2f} s of CPU, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
