"""Finds the requests that Gillnet made up and the application did not bear out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from addon.protocol.records import Record
from dedup import alike
from dedup.traps import directory_of, higher_up
from dedup.urls import split_url

_REFUSALS = (400, 404, 405, 410, 422)
_DENIALS = (401, 403)
_LEAST_SIBLINGS = 3
_LEAST_ECHOES = 2
_PLACEHOLDER = re.compile(
    r"(?<=[/=])(?:[$#]?\{\{? *[A-Za-z_][\w.]* *\}\}?|<%=?[\w. ]+%>)(?![^/&.])|/:[a-z]\w*(?![^/?])"
)


def is_guess(record: Record) -> bool:
    """It was read out of code or an API description, and no control of a page stands behind it."""
    control = record.evidence and record.evidence.control
    return record.cause == "hint" or (record.cause == "link" and bool(control and not control.element))


def refusal(record: Record) -> str:
    """Why a request is unconfirmed, as far as it alone can tell."""
    if not _is_open_to_doubt(record):
        return ""
    if record.status in _REFUSALS and is_guess(record):
        return f"a guess that was answered {record.status}"
    return "it has a placeholder" if _PLACEHOLDER.search(unquote(record.url.partition("#")[0])) else ""


def find_unconfirmed(records: Sequence[Record]) -> dict[int, str]:
    """The reason, by id."""
    reasons = {record.id: reason for record in records if (reason := refusal(record))}
    reasons.update(
        (each.id, f"a guess that was answered {each.status}, like its siblings") for each in _denied(records)
    )
    reasons.update((each.id, "it echoes a relative link") for each in _echoes(records))
    return reasons


def _is_open_to_doubt(record: Record) -> bool:
    """What a control sent, what was held and what broke the server are logged whatever else is true."""
    found = record.cause == "hint" or (record.cause == "link" and bool(record.page))
    return found and record.outcome != "held" and record.status < 500


def _denied(records: Sequence[Record]) -> Iterator[Record]:
    """One 403 marks something that is guarded. Where nearly all get it, it says nothing about any."""
    sections = defaultdict(list)
    for record in records:
        if record.status and is_guess(record) and record.status not in _REFUSALS:
            origin, path, _, _ = split_url(record.url)
            sections[origin, *path.split("/")[:-1][:3]].append(record)
    for siblings in sections.values():
        denied = [each for each in siblings if each.status in _DENIALS]
        if len(denied) >= _LEAST_SIBLINGS and len(denied) * 10 >= len(siblings) * 9:
            yield from filter(_is_open_to_doubt, denied)


def _echoes(records: Sequence[Record]) -> Iterator[Record]:
    """A server that gives one page under any path makes each of its relative links a new URL."""
    by_url = {record.url: record for record in records if record.method == "GET"}
    below = [
        (record, page)
        for record in by_url.values()
        if (page := by_url.get(record.page))
        and record.url.startswith(directory_of(page.url))
        and _is_open_to_doubt(record)
    ]
    suspects = {record.url for record, page in below if _has_original(record, page, by_url)}
    counts = Counter(directory_of(by_url[url].page) for url in suspects)
    echoes = set()
    for record, page in sorted(below, key=lambda pair: pair[0].id):
        if record.url in suspects:
            is_echo = page.url in echoes or counts[directory_of(page.url)] >= _LEAST_ECHOES
        else:
            is_echo = page.url in echoes and alike(record.structure, page.structure)
        if is_echo or (record.status == 404 and (page.url in echoes or is_guess(page))):
            echoes.add(record.url)
            yield record


def _has_original(record: Record, page: Record, by_url: dict[str, Record]) -> bool:
    """Whether the same link was followed from a directory higher up."""
    originals = filter(None, map(by_url.get, higher_up(record.url, page.url)))
    return any(_repeats(record, page, first, by_url) for first in originals)


def _repeats(record: Record, page: Record, first: Record, by_url: dict[str, Record]) -> bool:
    if record.status in _REFUSALS:
        return first.status not in _REFUSALS
    source = by_url.get(first.page)
    same_link = source and source.structure == page.structure and _label(first) == _label(record)
    return bool(same_link) and any(alike(record.structure, each.structure) for each in (first, page))


def _label(record: Record) -> str:
    return record.evidence.control.label if record.evidence and record.evidence.control else ""
