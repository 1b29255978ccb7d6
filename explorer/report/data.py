"""The figures and rows that the report and the closing summary share."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from addon.formats import word
from addon.protocol.records import Counts, Entry, Record
from addon.storage import frontier_tables, guard_queries
from addon.storage.created_records import CreatedRecord, created_records, stored_creations
from addon.storage.regroup import all_entries, counts_of
from addon.storage.store import Store
from addon.system.collector import gc_paused
from dedup.request import Request
from explorer.engine.folder import stored_settings
from explorer.report.redaction import Redactor, Verbatim
from explorer.report.refused_forms import new_complaint
from explorer.settings import Settings

GAP_NAMES = {
    "page": "Pages that failed",
    "view": "Views that never rendered",
    "session": "Lost sessions",
    "form": "Forms never accepted",
    "control": "Controls that could not be operated",
    "trap": "Traps ended",
    "limit": "Limits reached",
}
LONGEST_BODY = 32 * 1024  # a longer one is not shown


@dataclass(frozen=True)
class ReportData:
    store: Store
    entries: list[Entry]
    redactor: Verbatim
    unconfirmed: list[Entry]

    @classmethod
    @gc_paused()
    def of(cls, store: Store, with_secrets: bool = False) -> "ReportData":
        stored = all_entries(store)
        entries = [entry for entry in stored if not entry.unconfirmed]
        unconfirmed = [entry for entry in stored if entry.unconfirmed]
        if with_secrets:
            return cls(store, entries, Verbatim(), unconfirmed)
        cookies = (cookie["value"] for cookie in (store.get("session") or {}).get("cookies", ()))
        redactor = Redactor(store.get("settings") or {}, cookies)
        redactor.learn_origins(store, entries, LONGEST_BODY)
        for entry in stored:
            redactor.learn(shown_request(entry.record))
        return cls(store, entries, redactor, unconfirmed)

    @cached_property
    def settings(self) -> Settings:
        return stored_settings(self.store)

    @property
    def folder(self) -> str:
        """As a command in the folder above names it. The whole path would say too much to others."""
        return word(f"./{self.store.folder.resolve().name}")

    @property
    def resume(self) -> str:
        return f"gillnet {'links' if self.settings.audit else 'crawl'} --resume -o {self.folder}"

    @cached_property
    def counts(self) -> Counts:
        return counts_of(self.entries)

    @cached_property
    def held(self) -> Counter[str]:
        """How many kept requests were held, for each kind of risk."""
        return Counter(entry.record.risk for entry in self.entries if entry.record.outcome == "held")

    def redacted(self, rows: Iterable[Iterable[object]]) -> list[tuple[str, ...]]:
        """The rows as text, with secrets masked."""
        return [tuple(self.redactor.text(str(cell)) for cell in row) for row in rows]

    @cached_property
    def created(self) -> list[CreatedRecord]:
        """Without the unproven ones whose form came back empty, but with an error."""
        found = created_records(self.store)
        doubtful = self.store.records([each.request_id for each in found if not each.creation.ids])
        refused = {record.id for record in doubtful if new_complaint(self.store, record)}
        return [each for each in found if each.creation.ids or each.request_id not in refused]

    @cached_property
    def other_writes(self) -> list[guard_queries.DeliveredWrite]:
        """Neither creates nor forms that were refused, unless the answer left that open."""
        forms = (*stored_creations(self.store), *(each.creation for each in self.created))
        known = {(each.method, each.url) for each in forms}
        writes = guard_queries.delivered_writes(self.store)
        return [each for each in writes if each[:2] not in known or each.in_doubt]

    def unexplained(self) -> list[tuple[str, ...]]:
        """Each route that was held for want of evidence: the flag that releases it, how often, and why."""
        routes = guard_queries.unexplained_routes(self.store)
        return self.redacted((f"--allow {word(route)}", *rest) for route, *rest in routes)

    def phrases(self) -> list[tuple[str, ...]]:
        return self.redacted(frontier_tables.phrases(self.store))

    def gaps(self, kind: str) -> list[tuple[str, ...]]:
        return self.redacted(frontier_tables.gaps(self.store, kind))


def shown_request(record: Record) -> Request:
    body = record.body if len(record.body) <= LONGEST_BODY else b""
    return Request(record.method, record.url, record.headers, body)
