"""Every tab of the report but the requests: each is a list of tables of plain text."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from addon.findings import Portrait
from addon.protocol.finding import Finding
from addon.scope.rules import scope_entry
from addon.storage import frontier_tables, link_tables, queries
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
    """Sections that can be empty are those whose rows are worth counting."""
    filled = [table for table in tables if table.total]
    return Section(name, filled, sum(table.total for table in filled) if empty else None, empty)


def _guard(outcome: ReportData) -> Iterator[Table]:
    risky = [entry.record for entry in outcome.entries if entry.record.risky]
    for title, held, note in (
        ("Held", True, "Recorded in risky.jsonl, but never sent."),
        ("Sent, but kept from scanners", False, "These are in risky.jsonl, not in requests.jsonl."),
    ):
        rows = sorted(
            (record.risk, record.method, record.url, record.rule, record.reason, " › ".join(record.steps))
            for record in risky
            if (record.outcome == "held") == held
        )
        yield _table(
            title, "Risk:badge|Method:code|URL:code|Rule:code|Why|Steps", outcome.redacted(rows), note
        )
    note = (
        "Nothing shows whether these read or write. Many are lookups: to send one, crawl again with its flag."
    )
    yield _table("Unexplained routes", "Flag:code|Times|Why", outcome.unexplained(), note)
    marker = outcome.store.get("marker")
    note = f"To clean up, search the site for '{marker}'." if marker else ""
    yield _table("Writes delivered", "Method:code|URL:code|Times|Why", outcome.delivered_writes(), note)


def _findings(outcome: ReportData, findings: list[Finding]) -> Iterator[Table]:
    for kind, (title, note) in _FINDING_TABLES.items():
        rows = sorted((each.name, each.value, each.url) for each in findings if each.kind == kind)
        yield _table(title, "What|Value:code|First seen in:code", outcome.redacted(rows), note)
    errors = (
        (str(record.status), record.method, record.url)
        for record in (entry.record for entry in outcome.entries)
        if record.status >= 500
    )
    yield _table("Server errors", "Status:badge|Method:code|URL:code", outcome.redacted(errors))


def _site(outcome: ReportData, findings: list[Finding]) -> Iterator[Table]:
    portrait = Portrait(findings, outcome.store.leads())
    for response in queries.responses(outcome.store):
        portrait.add(*response)
    own, foreign = portrait.hosts()
    for title, columns, rows in (
        ("Software", "Name|Version:code|Evidence:code", portrait.software()),
        ("Security headers", "Header:code|State:badge|Pages|Value or effect", portrait.security_headers()),
        ("Cookies", "Name:code|Secure:badge|HttpOnly:badge|SameSite:badge|Set by:code", portrait.cookies()),
        ("Hosts and subdomains", "Host:code|Seen as", own),
        ("Third parties", "Host:code|Used for", foreign),
    ):
        yield _table(title, columns, outcome.redacted(rows))


def _not_reached(outcome: ReportData) -> Iterator[Table]:
    for kind, title in GAP_NAMES.items():
        yield _table(title, "Page:code|What happened", outcome.gaps(kind))
    waiting = outcome.redacted(frontier_tables.queued_urls(outcome.store))
    yield _table("Still in the queue", "URL:code", waiting, "Crawl again with --resume to go on.")
    leads = (
        (scope_entry(lead.url), lead.kind, lead.method, lead.url, lead.page) for lead in outcome.store.leads()
    )
    columns = "Host:code|Kind|Method:code|URL:code|From:code"
    note = "If you may test one of these hosts, add it with --scope."
    yield _table("Beyond the scope", columns, outcome.redacted(leads), note)


def _links(outcome: ReportData) -> Iterator[Table]:
    referrers = link_tables.referrers_by_domain(outcome.store)
    domains = outcome.redacted(
        (verdict, domain, kind, *details, min(referrers[domain], default=""))
        for domain, verdict, kind, _, *details in link_tables.domains(outcome.store)
    )
    columns = "Verdict:badge|Domain:code|Used as|Evidence|Registrar|Expires|On:code"
    yield _table("Domains", columns, domains, "Worst first. domains.csv has all referring pages.")
    broken = outcome.redacted(link_tables.broken_links(outcome.store))
    columns = "Verdict:badge|Cause|Kind|URL:code|Pages|On:code"
    yield _table("Broken links", columns, broken, "Worst first. links.csv has every link.")


def _settings(outcome: ReportData) -> Iterator[tuple[str, str]]:
    for name, value in (outcome.store.get("settings") or {}).items():
        flag = "URL" if name == "urls" else "--" + name.replace("_", "-")
        for each in () if name == "output" else value if isinstance(value, list) else [value]:
            yield flag, "on" if each is True else outcome.redactor.setting(name, str(each))


def sections(outcome: ReportData) -> Iterator[Section]:
    findings = queries.findings(outcome.store)
    if link_tables.verdict_counts(outcome.store):
        yield _section("Links", _links(outcome), "No link is broken.")
    if phrases := outcome.phrases():
        yield _section("Phrases", [_table("Pages with the phrase", "Page:code|Context", phrases)], "None.")
    yield _section("Held and written", _guard(outcome), "Nothing was held, and no write was delivered.")
    yield _section("Findings", _findings(outcome, findings), "No secret, trace or personal data was seen.")
    yield _section("Site", _site(outcome, findings))
    yield _section("Not reached", _not_reached(outcome), "Nothing is known to be missing.")
    if outcome.store.get("settings"):
        note = "Those that differ from the defaults."
        yield _section("Settings", [_table("Settings", "Setting:code|Value:code", _settings(outcome), note)])
