"""The tabs of the report that are tables."""

from collections.abc import Iterator

from addon.findings import Portrait
from addon.storage import link_tables, queries
from explorer.report.data import ReportData
from explorer.report.findings import findings
from explorer.report.held import held
from explorer.report.leftovers import leftovers
from explorer.report.redaction import Verbatim
from explorer.report.tables import Section, Table, counted, filled, table
from explorer.report.unvisited import unvisited


def _site(data: ReportData) -> Iterator[Table]:
    portrait = Portrait(queries.findings(data.store), data.store.leads())
    for response in queries.responses(data.store):
        portrait.add(*response)
    sent = {entry.record.request.header("cookie") for entry in data.entries}
    portrait.add_session((data.store.get("session") or {}).get("cookies", ()), sent)
    own, foreign = portrait.hosts()
    yield table("Software", "Name|Version:code|Evidence:code", portrait.software())
    columns = "Header:code|State:badge|Pages|Value or effect:code"
    yield table("Security headers", columns, portrait.security_headers())
    columns = "Name:code|Secure:badge|HttpOnly:badge|SameSite:badge|Set by:code"
    yield table("Cookies", columns, portrait.cookies())
    yield table("Hosts and subdomains", "Host:code|Seen as", own)
    yield table("Third parties", "Host:code|Used for", foreign)
    note = "These lead on without end, so the crawl took only a sample."
    yield table("Traps", "Route:code|What happened", data.gaps("trap"), note)


def _links(data: ReportData) -> Section:
    referrers = link_tables.referrers_by_domain(data.store)
    rows = (
        (verdict, domain, kind, *details, min(referrers[domain], default=""))
        for domain, verdict, kind, _, *details in link_tables.domains(data.store)
    )
    columns = "Verdict:badge|Domain:code|Used as|Evidence|Registrar|Expires|On:code"
    domains = table("Domains", columns, rows, "Worst first. domains.csv has all referring pages.")
    links = [tuple(map(str, row)) for row in link_tables.broken_links(data.store)]
    columns = "Verdict:badge|Cause|Kind|URL:code|Pages:number|On:code"
    broken = table("Broken links", columns, links, "Worst first. links.csv has every link.")
    answer = f"{counted(broken.total, 'broken link')}\n{counted(domains.total, 'doubtful domain')}"
    tables = filled((domains, broken))
    count = domains.total + broken.total
    return Section(
        "links",
        "Links",
        tables,
        count,
        "problem",
        "Which links are broken?",
        answer if count else "No link is broken.",
    )


def _settings(data: ReportData) -> Iterator[tuple[str, str]]:
    for name, value in (data.store.get("settings") or {}).items():
        flag = "URL" if name == "urls" else "--" + name.replace("_", "-")
        for each in () if name == "output" else value if isinstance(value, list) else [value]:
            yield flag, "on" if each is True else data.redactor.setting(name, str(each))


def _each_section(data: ReportData) -> Iterator[Section]:
    if data.settings.audit or link_tables.verdict_counts(data.store):
        yield _links(data)
    if phrases := data.phrases():
        tables = [table("Pages with the phrase", "Page:code|Context", phrases)]
        yield Section("phrases", "Phrases", tables, len(phrases), "page", "Where is the phrase?")
    yield unvisited(data)
    yield held(data)
    yield leftovers(data)
    yield findings(data)
    yield Section("site", "Site", filled(_site(data)), answer="No response is stored.")
    if data.store.get("settings"):
        note = "Those that differ from the defaults."
        yield Section(
            "settings", "Settings", [table("Settings", "Setting:code|Value:code", _settings(data), note)]
        )


def _mask(found: Table, redactor: Verbatim) -> None:
    masks = [redactor.text if ":" in column else redactor.prose for column in found.columns]
    for row in found.rows:
        row.cells = [mask(cell) for mask, cell in zip(masks, row.cells, strict=True)]
        row.evidence = redactor.prose(row.evidence)
        for item in row.items:
            item.text, item.note = redactor.text(item.text), redactor.prose(item.note)


def sections(data: ReportData) -> list[Section]:
    """Not yet masked."""
    return list(_each_section(data))


def mask_sections(found: list[Section], redactor: Verbatim) -> None:
    for section in found:
        for each in section.tables:
            _mask(each, redactor)
