"""What was noticed, worst first: by `scan`, by `access`, and in the responses."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from addon.protocol.finding import Finding
from addon.protocol.records import Record
from addon.storage import queries
from addon.storage.access_results import access_result
from addon.storage.scan_results import injections, scan_results
from dedup import url_shape
from explorer.report.data import ReportData
from explorer.report.responses import evidence_of
from explorer.report.tables import Item, Row, Section, Table, counted, filled, table, tally

_MOST_EVIDENCE = 500  # rows, since each takes a search of its response
_KINDS = {
    "secret": ("Secrets", "high", "The values are masked. Nothing has tested whether they work."),
    "error": ("Errors and debug pages", "medium", ""),
    "data": ("Personal data", "low", "The values are masked."),
    "address": ("Internal addresses", "low", ""),
}


class _Tables:
    def __init__(self, data: ReportData) -> None:
        self._data = data
        self._ids = cache(partial(queries.ids_by_url, data.store))
        self._room = _MOST_EVIDENCE
        self._findings = queries.findings(data.store)

    def _id(self, method: str, url: str) -> int:
        """With no method, of the request to that URL that is likeliest to have a stored answer."""
        by_method = self._ids().get(url.partition("#")[0], {})
        return by_method.get(method, 0) if method else next(reversed(by_method.values()), 0)

    def injections(self) -> Table:
        rows = (
            Row(
                ("high", f"{method} {url}", name, techniques),
                self._id(method, url),
                f"sqlmap confirmed an injection in {name}: {techniques}.\nIts payloads are in {folder}",
            )
            for method, url, name, techniques, folder in injections(self._data.store)
        )
        return table(
            "SQL injections",
            "Severity:badge|Request:code|Input:code|Techniques",
            rows,
            "Confirmed by sqlmap.",
        )

    def broken_access(self) -> Table:
        result = access_result(self._data.store)
        rows = (
            Row(
                ("high", name, " and ".join(people)),
                self._id(*name.split(" ", 1)),
                f"The first user's content also went to: {' and '.join(people)}.\n"
                f"Each one's answer is in access/{number:04}-*.txt",
            )
            for number, (name, people) in enumerate(result.broken.items() if result else (), 1)
        )
        note = "These gave the first user's content to somebody whom the site does not lead there."
        return table("Broken access control", "Severity:badge|Request:code|Also given to", rows, note)

    def seen(self, kind: str) -> Table:
        """One row for each rule and response, so that a list of addresses takes one line."""
        title, severity, note = _KINDS[kind]
        groups = defaultdict(list)
        for finding in self._findings:
            if finding.kind == kind:
                groups[finding.name, finding.url].append(finding)
        rows = (self._row(severity, findings) for _, findings in sorted(groups.items()))
        return table(title, "Severity:badge|What|First seen in:code|Value:code", rows, note)

    def _row(self, severity: str, findings: list[Finding]) -> Row:
        first, *others = findings
        id, evidence = self._id("", first.url), ""
        self._room -= 1
        for record in self._data.store.records([id] if self._room >= 0 else []):
            evidence = evidence_of(first, self._data.store.response_body(record) or b"")
        value = first.value + (f" and {len(others)} more" if others else "")
        items = [Item(each.value) for each in findings] if others else ()
        return Row((severity, first.name, first.url, value), id, evidence or first.value, items)

    def server_errors(self) -> Table:
        """From all stored requests: the log may have merged one into a request that was answered well."""
        store = self._data.store
        kinds: defaultdict[tuple[int, str, str], list[Record]] = defaultdict(list)
        for record in store.records(queries.ids_of_server_errors(store)):
            kinds[record.status, record.method, url_shape(record.url)].append(record)
        rows = (
            Row(
                ("medium", str(first.status), f"{first.method} {first.url}", str(len(others) + 1)),
                first.id,
                items=[Item(f"{each.method} {each.url}", request=each.id) for each in others],
            )
            for _, (first, *others) in sorted(kinds.items())
        )
        note = "An input that breaks the server is the one most worth scanning."
        return table("Server errors", "Severity:badge|Status:badge|Request:code|Requests:number", rows, note)


def _checks(data: ReportData) -> Iterator[Row]:
    scans, access = scan_results(data.store).values(), access_result(data.store)
    problems = [Item(f"{each.method} {each.url}", each.problem) for each in scans if each.problem]
    found = counted(len(injections(data.store)), "injection")
    result = f"{counted(len(scans), 'run')} of sqlmap found {found}."
    result += f" {len(problems):,} did not test all their inputs." if problems else ""
    yield Row(
        ("SQL injection", result if scans else "Not run.", f"gillnet scan {data.folder}"), items=problems
    )
    result = "Not run."
    if access:
        result = (
            f"Of {counted(access.compared, 'read')} compared, {len(access.broken):,} reached somebody else."
        )
        result += f" {len(access.unread):,} more got no answer." if access.unread else ""
    yield Row(
        ("Access control", result, f"gillnet access {data.folder} --username NAME --password PASSWORD"),
        items=[Item(name, "Not compared") for name in (access.unread if access else ())],
    )


def findings(data: ReportData) -> Section:
    each = _Tables(data)
    worst_first = (each.injections(), each.broken_access(), each.seen("secret"), each.seen("error"))
    tables = filled((*worst_first, each.server_errors(), each.seen("data"), each.seen("address")))
    answer = tally(tables)
    checks = table("Active checks", "Check|Result|Command:copy", _checks(data))
    return Section(
        "findings",
        "Findings",
        [*tables, checks],
        sum(found.total for found in tables),
        "finding",
        "What was noticed?",
        answer or "No secret, server error or personal data was seen.",
    )
