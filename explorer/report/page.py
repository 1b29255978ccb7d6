"""Puts the template, its style, its scripts and the data into one file."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import msgspec

from addon.formats import replace_file
from addon.scope import scope_entry
from addon.storage.store import writing_to
from addon.system.collector import gc_paused
from explorer.report.data import ReportData
from explorer.report.redaction import Redactor
from explorer.report.requests import shown_requests
from explorer.report.sections import sections

REPORT = "report.html"

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("dom.js", "tables.js", "timeline.js", "tree.js", "list.js", "detail.js", "requests.js", "main.js")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


@gc_paused()
def _data(data: ReportData) -> bytes:
    store, counts = data.store, data.counts
    origins = store.get("origins") or (entry.record.url for entry in data.entries)
    report = {
        "sites": list(dict.fromkeys(map(scope_entry, origins))),
        "ending": store.get("ending"),
        "redacted": isinstance(data.redactor, Redactor),
        "figures": {"Kept": counts.kept, "Merged": counts.merged, "Held": counts.held},
        "times": sorted(round(entry.record.time, 2) for entry in data.entries),
        "entries": list(shown_requests(data)),
        "sections": list(sections(data)),
    }
    # Without "<", nothing can end the element that holds the data.
    return msgspec.json.encode(report).replace(b"<", b"\\u003c")


def write_report(data: ReportData) -> Path:
    style = _asset("style.css")
    script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none';"
        " form-action 'none'; require-trusted-types-for 'script'"
    )
    page = (
        _asset("page.html").replace("{policy}", policy).replace("<!-- style -->", f"<style>{style}</style>")
    )
    head, tail = page.split("<!-- scripts -->")
    head += '<script type="application/json" id="data">'
    tail = f"</script><script>{script}</script>{tail}"
    path = data.store.default_path(REPORT)
    with writing_to(path.parent):
        replace_file(path, [head.encode(), _data(data), tail.encode()])
    return path
