"""What the guard held, by route, with the flag that releases each."""

from collections import defaultdict
from collections.abc import Iterator

from addon.formats import word
from addon.protocol.records import Record
from addon.protocol.risks import rank
from addon.storage.guard_queries import releasing_pattern
from explorer.report.data import ReportData
from explorer.report.tables import Item, Row, Section, Table, filled, table

_COLUMNS = "Risk:badge|Route:code|Rule and reason|Requests:number|Flag:copy"
_UNEXPLAINED = "unexplained"
_NO_FLAG = {"--hold": "Take away your --hold to release it.", "fault": "No flag releases it."}


def _item(record: Record) -> Item:
    return Item(f"{record.method} {record.url}", " › ".join(record.steps), record.id)


def _row(pattern: str, records: list[Record]) -> Row:
    worst = min(records, key=lambda each: rank(each.risk))
    route = " ".join(pattern.removeprefix("route:").split(" ")[:2]) or f"{worst.method} {worst.url}"
    why = f"{worst.rule}: " * bool(worst.rule) + f"{worst.reason}. {_NO_FLAG.get(worst.rule, '')}".strip()
    flag = f"--allow {word(pattern)}" if pattern and worst.rule not in _NO_FLAG else ""
    items = list(map(_item, records)) if len(records) > 1 else []
    return Row((worst.risk or _UNEXPLAINED, route, why, str(len(records)), flag), worst.id, items=items)


def _routes(data: ReportData, title: str, rows: list[Row], advice: str) -> Table:
    note = f"{advice} To send one, add its flag to:"
    found = table(title, _COLUMNS, rows, note, data.resume)
    found.count = sum(len(row.items) or 1 for row in rows)
    return found


def _tables(data: ReportData) -> Iterator[Table]:
    risky = [entry.record for entry in data.entries if entry.record.risky]
    routes = defaultdict(list)
    for record in risky:
        if record.outcome == "held":
            routes[releasing_pattern(record), record.rule in _NO_FLAG].append(record)
    rows = [_row(pattern, records) for (pattern, _), records in routes.items()]
    rows.sort(key=lambda row: (rank(row.cells[0]), row.cells[1]))
    advice = "Nothing shows whether these read or write, and many only look something up."
    yield _routes(
        data, "Held for want of evidence", [row for row in rows if row.cells[0] == _UNEXPLAINED], advice
    )
    advice = "Release these only on data that you can lose."
    yield _routes(data, "Held as harmful", [row for row in rows if row.cells[0] != _UNEXPLAINED], advice)
    yield table(
        "Sent, but kept from scanners",
        "Risk:badge|Request:code|Why",
        (
            Row((each.risk, f"{each.method} {each.url}", each.reason), each.id)
            for each in risky
            if each.outcome != "held"
        ),
        "These are in risky.jsonl, not in requests.jsonl.",
    )


def held(data: ReportData) -> Section:
    kinds = ", ".join(f"{count:,} {kind or _UNEXPLAINED}" for kind, count in data.held.most_common())
    answer = f"{kinds}.\nEach route has its --allow flag." if kinds else "Nothing was held."
    question = "What was held, and how do I release it?"
    return Section("held", "Held", filled(_tables(data)), data.held.total(), "request", question, answer)
