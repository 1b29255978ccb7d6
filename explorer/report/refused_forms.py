"""The forms that the site never accepted, each with what it said."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from addon.exports import complaints_in, readable_text
from addon.protocol.records import NEVER_ACCEPTED, Record
from addon.storage import frontier_tables, queries
from addon.storage.store import Store
from dedup import url_shape
from dedup.bodies import body_parameters
from dedup.urls import path_of
from explorer.report.tables import capitalised
from explorer.tasks.words import says

_BAD_VALUES = (400, 409, 422)
_BUTTON_NAMES = 2  # by which two submissions of one form may differ
_READ = 256 * 1024
_LONGEST_MESSAGE = 2000


def _names(record: Record) -> set[str]:
    return {each.name for each in body_parameters(record.request)}


def _got_through(refused: Record, others: Iterable[Record]) -> bool:
    """Whether the same form was answered better at another time. A 200 may be the form coming back."""
    better = (201, 302, 303) if refused.status < 400 else range(200, 400)
    names = _names(refused)
    return refused.status not in better and any(
        names & (other := _names(each)) and len(names ^ other) <= _BUTTON_NAMES
        for each in others
        if each.status in better
    )


def _complaints(store: Store, record: Record) -> list[str]:
    found = complaints_in(record, (store.response_body(record) or b"")[:_READ])
    return [text for text in found if says("complains", text)]


def new_complaint(store: Store, record: Record) -> str:
    """An error in a 200 to a form, which the form's own page did not have."""
    if record.status != 200 or "html" not in record.content_type or not (found := _complaints(store, record)):
        return ""
    for page in store.records([queries.stored_page_id(store, record.page)]):
        before = _complaints(store, page)
        return next((text for text in found if text not in before), "")
    return ""


def _message(store: Store, record: Record) -> str:
    lines = (readable_text(record, (store.response_body(record) or b"")[:_READ]) or "").splitlines()
    complaints = (line for line in lines if len(line) <= _LONGEST_MESSAGE and says("complains", line))
    return next(complaints, f"status {record.status}")


def _refusals(store: Store, writes: list[Record]) -> Iterator[tuple[str, str, str, Record | None]]:
    """The page, the step, the message and the request."""
    last_sent = {(record.page, record.steps[-1]): record for record in writes}
    for page, detail in frontier_tables.gaps(store, "form"):
        step, _, message = detail.partition(NEVER_ACCEPTED)
        yield page, step, message, last_sent.pop((page, step), None)
    # No gap is noted where the run ended, or the guard held the next attempt.
    for (page, step), record in last_sent.items():
        if record.status in _BAD_VALUES:
            yield page, step, _message(store, record), record
        elif complaint := new_complaint(store, record):
            yield page, step, complaint, record


def refused_forms(store: Store) -> list[tuple[str, str, int]]:
    """The page, what happened there, and the id of the request if the form sent one."""
    writes, by_path = list(store.records(queries.ids_of_submissions(store))), defaultdict(list)
    for record in writes:
        by_path[path_of(record.url)].append(record)
    found: dict[tuple[str, str], tuple[str, str, int]] = {}
    for page, step, message, sent in _refusals(store, writes):
        if not (sent and _got_through(sent, by_path[path_of(sent.url)])):
            why = capitalised(step) + (message and f": “{message}”")
            found.setdefault((url_shape(page), why), (page, why, sent.id if sent else 0))
    return list(found.values())
