"""What a crawl says when it ends."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from addon.formats import word
from addon.scope import scope_entry
from addon.storage import queries
from addon.storage.store import Store
from dedup import WEBSOCKET
from dedup.urls import origin_of
from explorer.engine.outcome import CrawlOutcome
from explorer.errors import printable
from explorer.report.data import GAP_NAMES, ReportData
from explorer.report.leftovers import name_of
from explorer.report.overview import session_statement
from explorer.report.page import write_report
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


def _risky(data: ReportData) -> Iterator[str]:
    if held := data.held:
        yield f"Held, not sent: {', '.join(f'{count} {kind}' for kind, count in held.most_common())}."
    yield from _listing(
        "Routes held as unexplained (if one only reads, add its flag)",
        (flag for flag, *_ in data.unexplained()),
    )
    if risky := data.counts.risky:
        sent = risky - held.total()
        yield (
            f"risky.xml has {_counted(risky, 'request')} that can do harm"
            + (f" ({held.total()} held, {sent} sent)" if sent else "")
            + ". Give that file to sqlmap only on data you can lose."
        )


def _leftovers(data: ReportData) -> Iterator[str]:
    left = data.redacted((name_of(each), each.address) for each in data.created if not each.removed)
    yield from _listing("Records left on the target", (f"{name} at {address}" for name, address in left))
    if left:
        yield f"After scanning, remove them with: gillnet cleanup {word(_short(data.store.folder))}"
    writes = data.redacted(each[:2] for each in data.other_writes)
    yield from _listing("Other writes delivered", map(" ".join, writes))


def _login_hint(data: ReportData) -> Iterator[str]:
    settings = msgspec.convert(data.store.get("settings") or {}, Settings)
    if data.held["sign-in"] and not (settings.has_credentials or queries.has_manual_requests(data.store)):
        yield "The site has a login. To crawl behind it, give --username and --password, or --cookie."


def _findings(data: ReportData) -> Iterator[str]:
    counts = Counter[str](finding.kind for finding in queries.findings(data.store))
    if found := [_counted(counts[kind], *names) for kind, names in _FINDING_NAMES.items() if kind in counts]:
        yield f"Seen in responses: {', '.join(found)}."


def _leads(data: ReportData) -> Iterator[str]:
    leads = (lead for lead in data.store.leads() if lead.kind != "navigation" and origin_of(lead.url))
    for host, _ in Counter(scope_entry(lead.url) for lead in leads).most_common(_MOST_LISTED):
        yield f"Pages call an API on another host. If you may test it, add --scope {word(host)}"


def _short(path: Path) -> str:
    """From the current folder if it lies below, and never so that it could pass for a flag."""
    return f"./{path.relative_to(Path.cwd())}" if path.is_relative_to(Path.cwd()) else str(path)


def _next_step(data: ReportData) -> Iterator[str]:
    records = (entry.record for entry in data.entries)
    if any(not record.risky and record.method != WEBSOCKET for record in records):
        yield f"Next: gillnet scan {word(_short(data.store.folder))}"


def summary(data: ReportData, pages: int, report: Path) -> Iterator[str]:
    counts = data.counts
    yield f"{_counted(pages, 'page')}; {_counted(counts.kept, 'request')} kept, {counts.merged} merged."
    yield from _listing("Pages with the phrase", (f"{url}: {context}" for url, context in data.phrases()))
    yield from _risky(data)
    yield from _leftovers(data)
    for kind, title in GAP_NAMES.items():
        yield from _listing(title, (f"{page}: {detail}" for page, detail in data.gaps(kind)))
    if skipped := (data.store.get("ending") or {}).get("skipped"):
        yield "Left alone on purpose:"
        yield from (f"  {reason}: {count}" for reason, count in skipped.items())
    yield from _login_hint(data)
    yield from _leads(data)
    yield from _findings(data)
    yield f"Results: {data.store.folder}"
    yield f"Report: {_short(report)}"
    yield from _next_step(data)


def ending_lines(outcome: CrawlOutcome, command: str) -> Iterator[str]:
    """What the ending means, and the command that goes on. They come last, where they are seen."""
    if outcome.complete:
        yield "Ending: complete."
        return
    yield f"Ending: {outcome.ending}, because {outcome.reason}."
    resume = f"gillnet {command} --resume -o {word(_short(outcome.folder))}"
    if outcome.needs_session:
        yield f"To go on: {resume} --cookie '…', or with --username and --password"
    else:
        yield f"To go on: {resume}"


def print_summary(outcome: CrawlOutcome, store: Store) -> None:
    """Writes the report too, from the same figures."""
    data = ReportData.of(store)
    first = f"The crawl ended after {outcome.seconds:.1f} s, because {outcome.reason}."
    session = session_statement(data)
    first += data.redactor.text(f" {session.title}.")
    lines = (first, *summary(data, outcome.pages, write_report(data)), *ending_lines(outcome, "crawl"))
    print("\n".join(map(printable, lines)))
