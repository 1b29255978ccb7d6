"""How each crawler is started, and how to read what it recorded."""

import base64
import json
import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dedup.request import Request
from explorer.system.browser_install import find_browser
from tests.bench.processes import measure

GILLNET = str(Path(sys.executable).with_name("gillnet"))
# Time past the limit in which a crawler may finish its pages and write its output.
GRACE = 30

_CRAWL = " crawl {url} -o {out} --max-time {limit}"
_KATANA = (
    "katana -u {url} -H 'Cookie: {cookie}' -crawl-duration {limit}s -rate-limit 150 -depth 10"
    " -strategy breadth-first -js-crawl -jsluice -known-files all"
    " -crawl-out-scope logout -disable-update-check -silent -jsonl -omit-raw -omit-body"
    " -output {out}/requests.jsonl"
)
_HEADLESS = "-headless -no-sandbox -xhr-extraction -system-chrome-path {chromium}"
COMMANDS = {
    "gillnet": shlex.quote(GILLNET) + _CRAWL,
    "katana": f"{_KATANA} -automatic-form-fill",
    "katana-headless": f"{_KATANA} {_HEADLESS} -automatic-form-fill",
    # Filling in forms can sign katana out or delete what it has yet to visit, so it may do better without.
    "katana-no-forms": _KATANA,
    # It has no rate option. Its own limit of 200 pages is lifted, and it avoids "logout" by default.
    # --robots-path cuts the path off the first URL, so the URL is given twice.
    "crawlergo": (
        """crawlergo --chromium-path {chromium} --custom-headers '{"Cookie": {cookie_json}}'"""
        " --max-run-time {limit} --max-crawled-count 100000 --robots-path --output-mode none"
        " --output-json {out}/crawlergo.json {url} {url}"
    ),
}
HELP = (
    f"One of {', '.join(COMMANDS)}; or NAME=COMMAND, with {{url}}, {{out}}, {{cookie}}, {{limit}} and"
    " {chromium} filled in."
)


def gillnet_command(place=None):
    """How to start the Gillnet at `place`: an executable, or a checkout. The default is this one."""
    place = Path(place or GILLNET).absolute()
    if not place.is_dir():
        return [str(place)]
    own = place / ".venv/bin/python"
    python = str(own) if own.exists() else sys.executable
    return ["env", f"PYTHONPATH={place}", python, "-Pc", "from explorer.cli import main; main()"]


@dataclass(frozen=True)
class Sighting:
    request: Request
    time: float | None = None  # since the epoch
    record: dict | None = None  # its line in the log


@dataclass(frozen=True)
class Crawler:
    name: str
    template: str

    @classmethod
    def parse(cls, text, gillnet=None):
        name, _, template = text.partition("=")
        if text == "gillnet":
            template = shlex.join(gillnet_command(gillnet)) + _CRAWL
        crawler = cls(name, template or COMMANDS.get(name, ""))
        if not crawler.template:
            raise SystemExit(f"Unknown crawler {name}. {HELP}")
        if not shutil.which(program := shlex.split(crawler.template)[0]):
            raise SystemExit(f"{program} is not on PATH.")
        return crawler

    @property
    def is_gillnet(self):
        return self.name.startswith("gillnet")

    def run(self, url, folder, limit, cookie="", extra=()):
        """Crawls into `folder`/out, with what the crawler prints in `folder`/output.txt."""
        folder = folder.resolve()
        shutil.rmtree(folder / "out", ignore_errors=True)
        (folder / "out").mkdir(parents=True, mode=0o700)
        (folder / "output.txt").unlink(missing_ok=True)
        values = {
            "url": url,
            "out": folder / "out",
            "cookie": cookie,
            "cookie_json": json.dumps(cookie),
            "limit": limit,
        }
        command = [*fill(shlex.split(self.template), values), *extra]
        usage = measure(command, folder / "output.txt", limit + GRACE)
        if usage.status is None:
            print(f"{self.name} was stopped, {GRACE} s after its limit")
        elif usage.status:
            print(f"{self.name} ended with status {usage.status}: see {folder / 'output.txt'}")
        return usage


def fill(words, values):
    values = {"chromium": find_browser(), **values}
    return [re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), word) for word in words]


def recorded(folder):
    """The requests in a crawler's own output, whether or not it sent them."""
    out = folder / "out"
    found = []
    for log in filter(Path.exists, (out / "requests.jsonl", out / "risky.jsonl")):
        for record in _records(log):
            response = record.get("response") or {}
            when = datetime.fromisoformat(record["timestamp"]).timestamp() if "timestamp" in record else None
            found.append(Sighting(_request(record["request"]), when, record))
            found += [Sighting(_request(each), when) for each in response.get("xhr_requests", ())]
    if (result := out / "crawlergo.json").exists():
        # This is the list that it hands to a scanner.
        for each in json.loads(result.read_bytes())["req_list"] or ():
            found.append(Sighting(_request({**each, "endpoint": each["url"], "body": each["data"]})))
    return found


def _records(log):
    # A crawler that was stopped may have left half of its last line.
    return [json.loads(line) for line in log.read_bytes().split(b"\n")[:-1]]


def _request(fields):
    exact = base64.b64decode(fields.get("body_base64") or "")
    headers = tuple((name, str(value)) for name, value in (fields.get("headers") or {}).items())
    body = exact or (fields.get("body") or "").encode(errors="replace")
    return Request(fields.get("method") or "GET", fields["endpoint"], headers, body)
