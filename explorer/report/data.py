"""What a crawl did, as both the report and the closing summary tell it."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from addon.formats.shell import word
from addon.guard.judge import route_of
from addon.guard.memory import ANSWERED_AS_WRITE, calls_of
from addon.guard.rules import READING_RULES
from addon.protocol.records import Entry, Record
from addon.storage.regroup import kept
from addon.storage.store import Store
from addon.system.collector import gc_paused
from dedup.request import Request
from explorer.report.redaction import Redactor, Verbatim

GAP_NAMES = {
    "page": "Pages that failed",
    "form": "Forms never accepted",
    "control": "Controls that could not be operated",
    "trap": "Traps ended",
    "limit": "Limits reached",
}
MOST_ROWS = 20_000  # of a table in the report
LONGEST_BODY = 32 * 1024  # a longer one is not shown


@dataclass(frozen=True)
class ReportData:
    store: Store
    entries: list[Entry]
    redactor: Verbatim

    @classmethod
    @gc_paused()
    def of(cls, store: Store, with_secrets: bool = False) -> "ReportData":
        entries = kept(store)
        if with_secrets:
            return cls(store, entries, Verbatim())
        cookies = (cookie["value"] for cookie in (store.get("session") or {}).get("cookies", ()))
        redactor = Redactor(store.get("settings") or {}, cookies)
        redactor.learn_origins(store, entries, LONGEST_BODY)
        for entry in entries:
            redactor.learn(shown_request(entry.record))
        return cls(store, entries, redactor)

    @property
    def kept(self) -> int:
        return sum(not entry.record.risky for entry in self.entries)

    @property
    def merged(self) -> int:
        return sum(entry.merged for entry in self.entries)

    @property
    def held(self) -> Counter[str]:
        """By kind of risk."""
        return Counter(entry.record.risk for entry in self.entries if entry.record.outcome == "held")

    def rows(self, query: str, *values: object) -> Iterator[tuple[str, ...]]:
        """A query's result as text that is fit to show."""
        for row in self.store.db.execute(query, values).fetchall():
            yield tuple(self.redactor.text(str(cell)) for cell in row)

    def delivered_writes(self) -> list[tuple[str, ...]]:
        """Method, URL, times sent and the guard's reason. A server error may come after the write."""
        query = """
            SELECT method, url, sum(count), reason FROM requests
            WHERE outcome = 'delivered' AND status NOT BETWEEN 400 AND 499 AND (
                rule = ? OR cause IN ('action', 'hint', 'link') AND risk != 'sign-in'
                AND rule NOT IN (SELECT value FROM json_each(?))
                AND (method NOT IN ('GET', 'HEAD', 'OPTIONS') OR risk != '' OR rule = 'blank-form')
            )
            GROUP BY method, url ORDER BY min(id)"""
        return list(self.rows(query, ANSWERED_AS_WRITE, json.dumps(READING_RULES)))

    def unexplained(self) -> list[tuple[str, ...]]:
        """Each route that was held for want of evidence: the flag that releases it, how often, and why."""
        held = (record for record in self.store.records() if record.outcome == "held")
        times, reasons = Counter[str](), {}
        for record in (record for record in held if record.risk == "unexplained" and record.rule != "--hold"):
            for route in map(route_of, calls_of(record)):
                times[route] += record.count
                reasons[route] = record.reason
        rows = (
            (f"--allow {word(route)}", str(count), reasons[route]) for route, count in times.most_common()
        )
        return [tuple(map(self.redactor.text, row)) for row in rows]

    def phrases(self) -> list[tuple[str, ...]]:
        return list(self.rows("SELECT url, content FROM pages WHERE kind = 'phrase' ORDER BY rowid"))

    def gaps(self, kind: str) -> list[tuple[str, ...]]:
        return list(self.rows("SELECT page, detail FROM gaps WHERE kind = ?", kind))


def shown_request(record: Record) -> Request:
    body = record.body if len(record.body) <= LONGEST_BODY else b""
    return Request(record.method, record.url, record.headers, body)
