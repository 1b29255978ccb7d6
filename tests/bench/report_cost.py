"""What writing the report costs, and how soon it opens: python -m tests.bench.report_cost"""

import secrets
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from addon.storage.regroup import rebuild
from addon.storage.store import Store
from explorer.report.data import ReportData
from explorer.report.page import write_report
from explorer.system.browser_install import find_browser
from tests.explorer.report.folders import make_folder, record

HEADERS = (
    ("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/156.0.0.0 Safari/537.36"),
    ("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"),
    ("Accept-Encoding", "gzip, deflate"),
    ("Cookie", f"sid={secrets.token_hex(16)}; theme=dark"),
)
ANSWER = (("Server", "nginx"), ("Content-Type", "text/html"), ("Cache-Control", "no-store"))
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def request(number):
    body = b"" if number % 5 else f"title=net&csrf={secrets.token_hex(16)}".encode()
    held = {} if number % 20 else {"outcome": "held", "risk": "edit", "status": 0}
    page = f"<title>Item {number}</title>" + "<p>A net for herring, of twelve metres.</p>" * 200
    answer = {"response_headers": ANSWER, "content_type": "text/html", "response_body": page.encode()}
    method, path = "POST" if body else "GET", f"/items/{number}?page=1"
    return record(method, path, headers=HEADERS, body=body, **(held or answer))


def seconds_to_open(browser, address):
    """From the start of the navigation to the first frame after the load; the best of three."""
    times = []
    for _ in range(3):
        with browser.new_page() as page:
            page.goto(address)
            times.append(page.evaluate(PAINTED) / 1000)
    return min(times)


def main():
    for count in (300, 20_000):
        with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
            folder = make_folder(Path(name), map(request, range(count)), {"rules": {"mode": "exact"}})
            rebuild(folder)
            start = time.process_time()
            with Store.open(folder) as store:
                path = write_report(ReportData.of(store))
            cpu, size = time.process_time() - start, path.stat().st_size / 1e6
            browser = playwright.chromium.launch(executable_path=find_browser())
            first, listed = (seconds_to_open(browser, path.as_uri() + view) for view in ("", "#tab=requests"))
            print(
                f"{count} kept requests: written in {cpu:.2f} s of CPU, {size:.1f} MB;"
                f" opens in {first:.2f} s, or {listed:.2f} s on the list"
            )


if __name__ == "__main__":
    main()
