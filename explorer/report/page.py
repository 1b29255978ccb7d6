"""Puts the template, its style, its scripts and the data into one file."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import msgspec

from addon.formats import replace_file
from addon.protocol.records import Entry
from addon.storage.store import writing_to
from addon.system.collector import gc_paused
from explorer.report.data import ReportData, shown_request
from explorer.report.overview import overview
from explorer.report.redaction import Redactor
from explorer.report.requests import RequestRows, TextPool, best_first, kind_of
from explorer.report.responses import Responses
from explorer.report.sections import mask_sections, sections
from explorer.report.tables import MOST_ROWS, Section

REPORT = "report.html"

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = (
    "dom.js",
    "address.js",
    "requests.js",
    "tables.js",
    "timeline.js",
    "overview.js",
    "tree.js",
    "detail.js",
    "main.js",
)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _referred_to(data: ReportData, tabs: list[Section], listed: list[Entry]) -> list[Entry]:
    """The requests that a row opens on, though the list lacks them: the log has merged most of these."""
    rows = [row for section in tabs for table in section.tables for row in table.rows]
    ids = {row.request for row in rows} | {item.request for row in rows for item in row.items}
    ids -= {entry.record.id for entry in listed}
    records = list(data.store.records(sorted(ids)[:MOST_ROWS]))
    for record in records:
        data.redactor.learn(shown_request(record))
    return [Entry(record, record.url) for record in records]


@gc_paused()
def _data(data: ReportData) -> bytes:
    listed, tabs = best_first(data), sections(data)
    others = _referred_to(data, tabs, listed)
    responses, pool = Responses(data), TextPool()
    for entry in sorted((*others, *listed), key=lambda entry: entry.record.status < 500):
        responses.read(entry.record)
    mask_sections(tabs, data.redactor)
    rows = RequestRows(data, responses, pool)
    entries = [rows.show(entry, kind_of(entry)) for entry in listed]
    entries += (rows.show(entry, "merged") for entry in others)
    report = {
        "overview": overview(data),
        "reveal": f"gillnet report {data.folder} --with-secrets"
        if isinstance(data.redactor, Redactor)
        else "",
        "entries": entries,
        "pieces": list(pool.pieces),
        "sections": tabs,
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
