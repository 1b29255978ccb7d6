"""Every tab of the report but the requests: each is a list of tables of plain text."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from addon.findings.portrait import Portrait
from addon.protocol.finding import Finding
from addon.scope.rules import scope_entry
from addon.storage.store import decode_headers
from explorer.report.data import GAP_NAMES, MOST_ROWS, ReportData

_FINDING_TABLES = {
    "secret": ("Secrets", "Masked. Open the URL to see one whole."),
    "error": ("Errors and debug pages", ""),
    "data": ("Personal data", "Masked."),
    "address": ("Internal addresses", ""),
}
_BAD_LINKS = """
    SELECT verdict, status, kind, url, count(*), min(referrer) FROM links
    WHERE verdict NOT IN ('ok', 'skipped') GROUP BY url, kind
    ORDER BY instr('dead error blocked', verdict), instr('script frame stylesheet image resource link', kind),
        count(*) DESC, url"""
_DOMAINS = """
    SELECT verdict, domain, kind, evidence, registrar, expires, ifnull(referrer, '') FROM domains
    LEFT JOIN (SELECT domain, min(referrer) AS referrer FROM links WHERE verdict != 'ok' GROUP BY domain)
    USING (domain) ORDER BY danger DESC, domain"""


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


def _redacted(outcome: ReportData, rows: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    return ([outcome.redactor.text(cell) for cell in row] for row in rows)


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
            title, "Risk:badge|Method:code|URL:code|Rule:code|Why|Steps", _redacted(outcome, rows), note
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
        yield _table(title, "What|Value:code|First seen in:code", _redacted(outcome, rows), note)
    errors = (
        (str(record.status), record.method, record.url)
        for record in (entry.record for entry in outcome.entries)
        if record.status >= 500
    )
    yield _table("Server errors", "Status:badge|Method:code|URL:code", _redacted(outcome, errors))


def _site(outcome: ReportData, findings: list[Finding]) -> Iterator[Table]:
    portrait = Portrait(findings, outcome.store.leads())
    query = "SELECT url, status = 200 AND content_type = 'text/html', response_headers FROM requests"
    for url, is_page, headers in outcome.store.db.execute(query):
        portrait.add(url, is_page, decode_headers(headers))
    own, foreign = portrait.hosts()
    for title, columns, rows in (
        ("Software", "Name|Version:code|Evidence:code", portrait.software()),
        ("Security headers", "Header:code|State:badge|Pages|Value or effect", portrait.security_headers()),
        ("Cookies", "Name:code|Secure:badge|HttpOnly:badge|SameSite:badge|Set by:code", portrait.cookies()),
        ("Hosts and subdomains", "Host:code|Seen as", own),
        ("Third parties", "Host:code|Used for", foreign),
    ):
        yield _table(title, columns, _redacted(outcome, rows))


def _not_reached(outcome: ReportData) -> Iterator[Table]:
    for kind, title in GAP_NAMES.items():
        yield _table(title, "Page:code|What happened", outcome.gaps(kind))
    waiting = outcome.rows(
        "SELECT DISTINCT json_extract(task, '$.target.url') FROM tasks WHERE state = 'queued' ORDER BY rowid"
    )
    yield _table("Still in the queue", "URL:code", waiting, "Crawl again with --resume to go on.")
    leads = (
        (scope_entry(lead.url), lead.kind, lead.method, lead.url, lead.page) for lead in outcome.store.leads()
    )
    columns = "Host:code|Kind|Method:code|URL:code|From:code"
    note = "If you may test one of these hosts, add it with --scope."
    yield _table("Beyond the scope", columns, _redacted(outcome, leads), note)


def _links(outcome: ReportData) -> Iterator[Table]:
    columns = "Verdict:badge|Domain:code|Used as|Evidence|Registrar|Expires|On:code"
    yield _table(
        "Domains", columns, outcome.rows(_DOMAINS), "Worst first. domains.csv has all referring pages."
    )
    columns = "Verdict:badge|Cause|Kind|URL:code|Pages|On:code"
    yield _table("Broken links", columns, outcome.rows(_BAD_LINKS), "Worst first. links.csv has every link.")


def _settings(outcome: ReportData) -> Iterator[tuple[str, str]]:
    for name, value in (outcome.store.get("settings") or {}).items():
        flag = "URL" if name == "urls" else "--" + name.replace("_", "-")
        for each in () if name == "output" else value if isinstance(value, list) else [value]:
            yield flag, "on" if each is True else outcome.redactor.setting(name, str(each))


def sections(outcome: ReportData) -> Iterator[Section]:
    db = outcome.store.db
    findings = [Finding(*row) for row in db.execute("SELECT kind, name, value, digest, url FROM findings")]
    if db.execute("SELECT 1 FROM links UNION ALL SELECT 1 FROM domains").fetchone():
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
