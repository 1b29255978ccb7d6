"""The kept requests, as the report's script takes them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from addon.formats import curl_command, harmless, marked_url, raw_request, word
from addon.protocol.records import Entry
from dedup import WEBSOCKET, Request, parameters
from dedup.urls import split_url
from explorer.report.data import MOST_ROWS, ReportData, shown_request
from explorer.report.redaction import Verbatim

# In batch mode sqlmap would follow redirects out of scope, and leave a host at its first finding.
SQLMAP_FLAGS = ("--batch", "--ignore-redirects", "--answers=skip further=N")

_MOST_PARAMETERS = 100
# sqlmap writes these itself, or does well without them.
_NOT_FOR_SQLMAP = re.compile(
    r"sec-|accept-|upgrade|(host|connection|content-length|transfer-encoding)$", re.I
)


@lru_cache(maxsize=256)
def _is_for_sqlmap(header: str) -> bool:
    return not _NOT_FOR_SQLMAP.match(header)


def _sqlmap_command(request: Request, entry: Entry) -> str:
    """Empty where there is nothing to test, or a command line cannot carry the body."""
    headers = tuple(header for header in request.headers if _is_for_sqlmap(header[0]))
    request = harmless(Request(request.method, request.url, headers, request.body))
    query = split_url(request.url)[2]
    body = request.body.decode(errors="replace")
    if not (query or body or entry.variables) or "\0" in body or body.encode() != request.body:
        return ""
    # With a marker, sqlmap tests nothing else.
    url = request.url if query or body else marked_url(entry, request.url)
    words = ["sqlmap", *SQLMAP_FLAGS, f"--method={request.method}", "-u", url]
    words += [f"--data={body}"] if body else []
    words += [f"--header={name}: {value}" for name, value in request.headers]
    return " ".join(map(word, words))


def _show(entry: Entry, redactor: Verbatim) -> dict[str, object]:
    """One row of the report's list of requests: `Entry` in types.d.ts."""
    record, text = entry.record, redactor.text
    request = redactor.request(shown_request(record))
    raw = raw_request(request).decode(errors="replace")
    too_long = record.body and not request.body
    if too_long:
        raw += f"[The body has {len(record.body):,} bytes. It is in the JSON Lines.]"
    can_send = not too_long and request.method != WEBSOCKET
    names = dict.fromkeys(each.name for each in parameters(request) if each.name)
    return {
        "method": record.method,
        "url": request.url,
        "template": text(entry.template),
        "status": record.status,
        "type": record.content_type,
        "outcome": record.outcome,
        "risk": record.risk,
        "reason": text(record.reason),
        "cause": record.cause,
        "page": text(record.page),
        "steps": [text(step) for step in record.steps],
        "merged": entry.merged,
        "parameters": list(names)[:_MOST_PARAMETERS],
        "raw": raw,
        "curl": curl_command(request) if can_send else "",
        "sqlmap": _sqlmap_command(request, entry) if can_send else "",
    }


def shown_requests(data: ReportData) -> Iterator[dict[str, object]]:
    entries = sorted(data.entries[:MOST_ROWS], key=lambda entry: (entry.template, entry.record.method))
    return (_show(entry, data.redactor) for entry in entries)
