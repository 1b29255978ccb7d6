"""What the crawl left on the target."""

from collections import Counter

from addon.protocol.creation import OVERWROTE
from addon.storage.created_records import CreatedRecord
from addon.storage.scan_results import scanned_writes
from explorer.report.data import ReportData
from explorer.report.tables import Row, Section, filled, table

_REMOVABLE, _BY_HAND, _REMOVED = "cleanup", "by hand", "removed"
_FATES = {_REMOVABLE: "cleanup can remove", _BY_HAND: "To remove by hand", _REMOVED: "Already removed"}


def name_of(record: CreatedRecord) -> str:
    return record.name or "(no text of ours)"


def _fate(record: CreatedRecord) -> tuple[str, str]:
    if record.removed:
        return _REMOVED, "It has been deleted."
    if record.removable:
        return _REMOVABLE, "gillnet cleanup can remove it."
    if record.creation.overwrote:
        return _BY_HAND, f"{OVERWROTE.capitalize()}."
    if not record.creation.is_proven:
        return _BY_HAND, "The form was accepted, but nothing proves which record is ours."
    if record.creation.shared:
        return _BY_HAND, f"It is ours, but {record.creation.shared}."
    return _BY_HAND, "The crawl saw no way to delete it. gillnet cleanup will look for one."


def leftovers(data: ReportData) -> Section:
    rows = []
    for record in data.created:
        fate, why = _fate(record)
        rows.append(Row((name_of(record), record.address, fate, why), record.request_id))
    rows.sort(key=lambda row: row.cells[2] == _REMOVED)
    fates = Counter(row.cells[2] for row in rows)
    left = len(rows) - fates[_REMOVED]
    records = table(
        "Records that the crawl created",
        "Name:code|Address:code|Removal:badge|Why",
        rows,
        "Scan first, since the log's requests name these records. Then:" if left else "",
        f"gillnet cleanup {data.folder}" if left else "",
    )
    writes = table(
        "Other writes",
        "Request:code|Times:number|Note",
        (
            Row((f"{each.method} {each.url}", str(each.times), each.reason), each.id)
            for each in data.other_writes
        ),
        "Gillnet can name no record that these created, but they may have had an effect. Check them by hand.",
    )
    scanned = table(
        "Writes that a scan repeated",
        "Request:code",
        (Row((each,)) for each in scanned_writes(data.store)),
        "Each may have created hundreds of records. Remove them by hand, since cleanup cannot.",
    )
    lines = [f"{words}: {fates[fate]:,}" for fate, words in _FATES.items() if fates[fate]]
    lines += [f"Other writes: {writes.total:,}"] if writes.total else []
    lines += [f"Writes that a scan repeated: {scanned.total:,}"] if scanned.total else []
    answer = "\n".join(lines) or "Gillnet created and changed nothing."
    question = "What did the crawl leave on the target?"
    return Section(
        "left", "Left behind", filled((records, writes, scanned)), left, "record", question, answer
    )
