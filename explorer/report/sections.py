"""Every tab of the report but the requests: each is a list of tables of plain text."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from addon.findings import Portrait
from addon.protocol.finding import Finding
from addon.scope import scope_entry
from addon.storage import frontier_tables, link_tables, queries
from addon.storage.scan_results import injections
from explorer.report.data import GAP_NAMES, MOST_ROWS, ReportData

_FINDING_TABLES = {
    "secret": ("Secrets", "Masked. Open the URL to see one whole."),
    "error": ("Errors and debug pages", ""),
    "data": ("Personal data", "Masked."),
    "address": ("Internal addresses", ""),
}


class Table(msgspec.Struct):
    title: str
    note: str
    columns: list[str]  # a name, then ":code" or ":badge" for its look
    rows: Sequence[Sequence[str]]
    total: int


class Section(msgspec.Struct):
    name: str
    tables: list[Table]
    count: int | None  # on its tab
    empty: str  # said when there are no tables


def _table(title: str, columns: str, rows: Iterable[Sequence[str]], note: str = "") -> Table:
    rows = list(rows)
    return Table(title, note, columns.split("|"), rows[:MOST_ROWS], len(rows))


def _section(name: str, tables: Iterable[Table], empty: str = "") -> Section:
    """Leaves out empty tables. Only a section with an `empty` text shows its count of rows."""
    filled = [table for table in tables if table.total]
    return Section(name, filled, sum(table.total for table in filled) if empty else None, empty)


def _guard(data: ReportData) -> Iterator[Table]:
    risky = [entry.record for entry in data.entries if entry.record.risky]
    for title, held, note in (
        ("Held", True, "Recorded in risky.jsonl, but never sent."),
        ("Sent, but kept from scanners", False, "These are in risky.jsonl, not in requests.jsonl."),
    ):
        rows = sorted(
            (record.risk, record.method, record.url, record.rule, record.reason, " › ".join(record.steps))
            for record in risky
            if (record.outcome == "held") == held
        )
        yield _table(title, "Risk:badge|Method:code|URL:code|Rule:code|Why|Steps", data.redacted(rows), note)
    note = (
        "Nothing shows whether these read or write. Many are lookups: to send one, crawl again with its flag."
    )
    yield _table("Unexplained routes", "Flag:code|Times|Why", data.unexplained(), note)
    marker = data.store.get("marker")
    note = f"To clean up, search the site for '{marker}'." if marker else ""
    yield _table("Writes delivered", "Method:code|URL:code|Times|Why", data.delivered_writes(), note)


def _findings(data: ReportData, findings: list[Finding]) -> Iterator[Table]:
    columns = "Method:code|URL:code|Input:code|Techniques|Details:code"
    yield _table("SQL injections", columns, data.redacted(injections(data.store)), "Confirmed by sqlmap.")
    for kind, (title, note) in _FINDING_TABLES.items():
        rows = sorted((each.name, each.value, each.url) for each in findings if each.kind == kind)
        yield _table(title, "What|Value:code|First seen in:code", data.redacted(rows), note)
    errors = (
        (str(record.status), record.method, record.url)
        for record in (entry.record for entry in data.entries)
        if record.status >= 500
    )
    yield _table("Server errors", "Status:badge|Method:code|URL:code", data.redacted(errors))


def _site(data: ReportData, findings: list[Finding]) -> Iterator[Table]:
    portrait = Portrait(findings, data.store.leads())
    for response in queries.responses(data.store):
        portrait.add(*response)
    own, foreign = portrait.hosts()
    for title, columns, rows in (
        ("Software", "Name|Version:code|Evidence:code", portrait.software()),
        ("Security headers", "Header:code|State:badge|Pages|Value or effect", portrait.security_headers()),
        ("Cookies", "Name:code|Secure:badge|HttpOnly:badge|SameSite:badge|Set by:code", portrait.cookies()),
        ("Hosts and subdomains", "Host:code|Seen as", own),
        ("Third parties", "Host:code|Used for", foreign),
    ):
        yield _table(title, columns, data.redacted(rows))


def _not_reached(data: ReportData) -> Iterator[Table]:
    for kind, title in GAP_NAMES.items():
        yield _table(title, "Page:code|What happened", data.gaps(kind))
    waiting = data.redacted(frontier_tables.queued_urls(data.store))
    yield _table("Still in the queue", "URL:code", waiting, "Crawl again with --resume to go on.")
    guesses = ((entry.record.method, entry.record.url, entry.unconfirmed) for entry in data.unconfirmed)
    note = "These are not in requests.jsonl. gillnet export --unconfirmed gives them."
    yield _table("Unconfirmed", "Method:code|URL:code|Why", data.redacted(guesses), note)
    leads = (
        (scope_entry(lead.url), lead.kind, lead.method, lead.url, lead.page) for lead in data.store.leads()
    )
    columns = "Host:code|Kind|Method:code|URL:code|From:code"
    note = "If you may test one of these hosts, add it with --scope."
    yield _table("Beyond the scope", columns, data.redacted(leads), note)


def _links(data: ReportData) -> Iterator[Table]:
    referrers = link_tables.referrers_by_domain(data.store)
    domains = data.redacted(
        (verdict, domain, kind, *details, min(referrers[domain], default=""))
        for domain, verdict, kind, _, *details in link_tables.domains(data.store)
    )
    columns = "Verdict:badge|Domain:code|Used as|Evidence|Registrar|Expires|On:code"
    yield _table("Domains", columns, domains, "Worst first. domains.csv has all referring pages.")
    broken = data.redacted(link_tables.broken_links(data.store))
    columns = "Verdict:badge|Cause|Kind|URL:code|Pages|On:code"
    yield _table("Broken links", columns, broken, "Worst first. links.csv has every link.")


def _settings(data: ReportData) -> Iterator[tuple[str, str]]:
    for name, value in (data.store.get("settings") or {}).items():
        flag = "URL" if name == "urls" else "--" + name.replace("_", "-")
        for each in () if name == "output" else value if isinstance(value, list) else [value]:
            yield flag, "on" if each is True else data.redactor.setting(name, str(each))


def sections(data: ReportData) -> Iterator[Section]:
    findings = queries.findings(data.store)
    if link_tables.verdict_counts(data.store):
        yield _section("Links", _links(data), "No link is broken.")
    if phrases := data.phrases():
        yield _section("Phrases", [_table("Pages with the phrase", "Page:code|Context", phrases)], "None.")
    yield _section("Held and written", _guard(data), "Nothing was held, and no write was delivered.")
    yield _section("Findings", _findings(data, findings), "No secret, trace or personal data was seen.")
    yield _section("Site", _site(data, findings))
    yield _section("Not reached", _not_reached(data), "Nothing is known to be missing.")
    if data.store.get("settings"):
        note = "Those that differ from the defaults."
        yield _section("Settings", [_table("Settings", "Setting:code|Value:code", _settings(data), note)])
