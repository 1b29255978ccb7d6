"""The kept requests, as the report's script takes them."""

import re
from functools import lru_cache

from addon.formats import curl_command, harmless, marked_url, raw_request, word
from addon.protocol.records import DESCRIBED, Entry, Record
from addon.storage.regroup import stored_rules
from addon.storage.unconfirmed import is_guess
from dedup import WEBSOCKET, Request, parameters
from dedup.spelling import Speller
from dedup.urls import path_of, split_url
from explorer.report.data import ReportData, shown_request
from explorer.report.diff import body_selectors
from explorer.report.responses import Responses
from explorer.report.tables import MOST_ROWS, capitalised
from explorer.tasks.step_words import label_of

# In batch mode sqlmap would follow redirects out of scope, and leave a host at its first finding.
SQLMAP_FLAGS = ("--batch", "--ignore-redirects", "--answers=skip further=N")

_MOST_PARAMETERS = 100
_LONGEST_VALUE = 120
_CAUSES = {
    "load": "The page sends it by itself on loading",
    "login": "Log in",
    "replay": "It was replayed from a stored request",
    "manual": "It was browsed by hand or imported, so no steps are known",
    "unknown": "A worker, a socket or a popup sends it",
}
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


def kind_of(entry: Entry) -> str:
    if entry.unconfirmed:
        return "unconfirmed"
    return "held" if entry.record.outcome == "held" else "risky" if entry.record.risky else "scan"


def is_made_up(record: Record) -> bool:
    return record.cause == DESCRIBED or is_guess(record)


def _steps(record: Record) -> list[str]:
    """How to make the request by hand."""
    control = record.evidence and record.evidence.control
    label = label_of(control) if control else ""
    opening = [f"Open {record.page}"] if record.page else []
    is_document = "html" in record.request.header("accept") and record.method == "GET"
    if record.steps:
        return [*opening, *map(capitalised, record.steps)]
    if is_made_up(record):
        return [f"No control is known to send it. It is named in {record.page or 'an API description'}"]
    if record.cause == "link" and opening and control and control.element:
        return [*opening, f"Follow the link {label}" if label else f"Follow the link to {record.url}"]
    if record.cause == "link" or (record.cause == "load" and is_document):
        return [f"Open {record.url}"]
    return [*opening, _CAUSES.get(record.cause, record.cause)]


class TextPool:
    """Holds each piece of the long texts once: most are headers that all requests share."""

    def __init__(self) -> None:
        self.pieces: dict[str, int] = {}

    def pack(self, text: str, separator: str) -> list[int]:
        """The script joins the pieces with the same separator."""
        pieces = self.pieces
        return [pieces.setdefault(piece, len(pieces)) for piece in text.split(separator)]


class RequestRows:
    """Makes `Entry` of types.d.ts."""

    def __init__(self, data: ReportData, responses: Responses, pool: TextPool) -> None:
        self._redactor, self._responses, self._pool = data.redactor, responses, pool
        self._speller = Speller(stored_rules(data.store))

    def show(self, entry: Entry, kind: str) -> dict[str, object]:
        record, text, pack = entry.record, self._redactor.text, self._pool.pack
        request = self._redactor.request(shown_request(record))
        raw = raw_request(request)
        shown = raw.decode(errors="replace")
        is_binary = shown.encode() != raw or b"\0" in raw
        if too_long := bool(record.body and not request.body):
            shown += f"[The body has {len(record.body):,} bytes. It is in the JSON Lines.]"
        can_send = not too_long and request.method != WEBSOCKET
        caption, excerpt = self._responses.excerpt(record)
        control = record.evidence and record.evidence.control
        fields = {
            "id": record.id,
            "kind": kind,
            "method": record.method,
            "url": request.url,
            "template": text(entry.template),
            "selects": self._selects(request),
            "status": str(record.status or "sent") if record.outcome == "delivered" else record.outcome,
            "type": record.content_type,
            "risk": record.risk,
            "reason": text(entry.unconfirmed or record.reason) if kind != "scan" or not record.status else "",
            "steps": [self._redactor.prose(step) for step in _steps(record)],
            "markup": text(control.marks) if control and record.steps and not control.label else "",
            "merged": entry.merged,
            "inputs": _inputs(entry, request),
            "raw": pack(shown, "\r\n"),
            "whole": not too_long,
            "bytes": raw if is_binary else b"",  # a clipboard cannot hold them
            "curl": pack(curl_command(request) if can_send else "", " -H "),
            "sqlmap": pack(_sqlmap_command(request, entry) if can_send else "", "--header="),
            "response": pack(self._responses.head(record), "\r\n"),
            "caption": pack(caption, "\n"),
            "excerpt": excerpt,
        }
        return {name: value for name, value in fields.items() if value}

    def _selects(self, request: Request) -> str:
        """What tells apart the functions of one URL, such as `action=delete` in a form's body."""
        return body_selectors(self._speller.of_request(request)) if request.body else ""


def _inputs(entry: Entry, request: Request) -> list[tuple[str, str, str]]:
    """The place, name and value of each, once."""
    found: dict[tuple[str, object], tuple[str, str, str]] = {}
    if entry.variables:
        names, values = (path_of(url).split("/")[1:] for url in (entry.template, request.url))
        for index in entry.variables:
            if len(names) == len(values) > index:
                found["path", index] = "path", names[index], values[index]
    for place, name, value in parameters(request)[: 10 * _MOST_PARAMETERS]:
        found.setdefault((place, name), (place, name or "(the body)", value[:_LONGEST_VALUE]))
    return list(found.values())[:_MOST_PARAMETERS]


def best_first(data: ReportData) -> list[Entry]:
    """In the order of requests.jsonl, then the risky ones, then the guesses."""
    entries = sorted(data.entries, key=lambda entry: (entry.record.risky, entry.rank))
    return [*entries, *data.unconfirmed][:MOST_ROWS]
