"""What a crawl says when it ends."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import monotonic

import msgspec

from addon.formats import word
from addon.scope.rules import origin_of, scope_entry
from addon.storage import queries
from dedup import WEBSOCKET
from explorer.engine.crawl import Crawl
from explorer.errors import printable
from explorer.report.data import GAP_NAMES, ReportData
from explorer.report.page import write_report
from explorer.report.requests import SQLMAP_FLAGS
from explorer.settings import Settings

_MOST_LISTED = 3
_LONGEST_LINE = 160
_FINDING_NAMES = {
    "secret": ("possible secret", "possible secrets"),
    "error": ("error page", "error pages"),
    "data": ("item of personal data", "items of personal data"),
    "address": ("internal address", "internal addresses"),
}


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def _listing(title: str, items: Iterable[str]) -> Iterator[str]:
    if lines := list(items):
        rest = f" (the first {_MOST_LISTED}; the report has all)" if len(lines) > _MOST_LISTED else ""
        yield f"{title}: {len(lines)}{rest}"
        yield from (f"  {line[:_LONGEST_LINE]}" for line in lines[:_MOST_LISTED])


def _risky(outcome: ReportData) -> Iterator[str]:
    if held := outcome.held:
        yield f"Held, not sent: {', '.join(f'{count} {kind}' for kind, count in held.most_common())}."
    yield from _listing(
        "Routes held as unexplained (if one only reads, add its flag)",
        (flag for flag, *_ in outcome.unexplained()),
    )
    if risky := len(outcome.entries) - outcome.kept:
        sent = risky - held.total()
        yield (
            f"risky.xml has {_counted(risky, 'request')} that can do harm"
            + (f" ({held.total()} held, {sent} sent)" if sent else "")
            + ". Give that file to sqlmap only on data you can lose."
        )


def _login_hint(outcome: ReportData) -> Iterator[str]:
    settings = msgspec.convert(outcome.store.get("settings") or {}, Settings)
    if outcome.held["sign-in"] and not (
        settings.has_credentials or queries.has_manual_requests(outcome.store)
    ):
        yield "The site has a login. To crawl behind it, give --username and --password, or --cookie."


def _findings(outcome: ReportData) -> Iterator[str]:
    counts = Counter[str](finding.kind for finding in queries.findings(outcome.store))
    if found := [_counted(counts[kind], *names) for kind, names in _FINDING_NAMES.items() if kind in counts]:
        yield f"Seen in responses: {', '.join(found)}."


def _leads(outcome: ReportData) -> Iterator[str]:
    leads = (lead for lead in outcome.store.leads() if lead.kind != "navigation" and origin_of(lead.url))
    for host, _ in Counter(scope_entry(lead.url) for lead in leads).most_common(_MOST_LISTED):
        yield f"Pages call an API on another host. If you may test it, add --scope {word(host)}"


def _short(path: Path) -> str:
    """From the current folder if it lies below, and never so that it could pass for a flag."""
    return f"./{path.relative_to(Path.cwd())}" if path.is_relative_to(Path.cwd()) else str(path)


def _next_step(outcome: ReportData) -> Iterator[str]:
    records = (entry.record for entry in outcome.entries)
    scanned = (record.url for record in records if not record.risky and record.method != WEBSOCKET)
    if origins := dict.fromkeys("/".join(url.split("/", 3)[:3]) for url in scanned):
        scope = f"^({'|'.join(map(re.escape, origins))})/"
        file = _short(outcome.store.folder / "requests.xml")
        yield "Next: " + " ".join(map(word, ["sqlmap", "-l", file, *SQLMAP_FLAGS, "--scope", scope]))


def summary(outcome: ReportData, pages: int, report: Path) -> Iterator[str]:
    yield f"{_counted(pages, 'page')}; {_counted(outcome.kept, 'request')} kept, {outcome.merged} merged."
    yield from _listing("Pages with the phrase", (f"{url}: {context}" for url, context in outcome.phrases()))
    yield from _risky(outcome)
    yield from _listing(
        f"Writes delivered (to clean up, search for '{outcome.store.get('marker')}')",
        (f"{method} {url}" for method, url, *_ in outcome.delivered_writes()),
    )
    for kind, title in GAP_NAMES.items():
        yield from _listing(title, (f"{page}: {detail}" for page, detail in outcome.gaps(kind)))
    yield from _login_hint(outcome)
    yield from _leads(outcome)
    yield from _findings(outcome)
    yield f"Results: {outcome.store.folder}"
    yield f"Report: {_short(report)}"
    yield from _next_step(outcome)


def print_summary(crawl: Crawl, reason: str) -> None:
    """Writes the report too, from the same figures."""
    print(f"The crawl ended after {monotonic() - crawl.started:.1f} s, because {reason}.")
    outcome = ReportData.of(crawl.checkpoint.store)
    lines = summary(outcome, crawl.frontier.progress.pages, write_report(outcome))
    print("\n".join(map(printable, lines)))
