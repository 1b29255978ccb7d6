"""Finds the requests that Gillnet made up and the application did not bear out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from urllib.parse import unquote

from addon.protocol.page_model import SAMPLE
from addon.protocol.records import Record
from dedup import alike
from dedup.request import header_value
from dedup.structure import fields_of, is_rich
from dedup.traps import directory_of, higher_up
from dedup.urls import split_url
from dedup.values import value_type

_REFUSALS = (400, 404, 405, 410, 422)
_DENIALS = (401, 403)
_LEAST_SIBLINGS = 3
_LEAST_MISSING = 20
_LEAST_FALLBACKS = 4
_LEAST_ECHOES = 2
_PLACEHOLDER = re.compile(
    r"(?<=[/=])(?:[$#]?\{\{? *[A-Za-z_][\w.]* *\}\}?|<%=?[\w. ]+%>)(?![^/&.])|/:[a-z]\w*(?![^/?])"
    r"|/(?:__(?:fk|id|pk|prefix)__|undefined|\[object \w+\])(?![^/?&])"
)


def is_guess(record: Record) -> bool:
    """It was read out of code or an API description, and no control of a page stands behind it."""
    control = record.evidence and record.evidence.control
    return record.cause == "hint" or (record.cause == "link" and bool(control and not control.element))


def refusal(record: Record) -> str:
    """Why a request is unconfirmed, as far as it alone can tell."""
    if not _is_open_to_doubt(record) and not _is_held_guess(record):
        return ""
    if record.status in _REFUSALS and is_guess(record):
        return f"a guess that was answered {record.status}"
    if record.status == 404 and not (record.evidence and record.evidence.control):
        return "no control leads to it, and it was answered 404"
    return "it has a placeholder" if _PLACEHOLDER.search(unquote(record.url.partition("#")[0])) else ""


def find_unconfirmed(records: Sequence[Record]) -> dict[int, str]:
    """The reason, by id."""
    reasons = {record.id: reason for record in records if (reason := refusal(record))}
    reasons.update(_like_their_siblings(records))
    for find, reason in (
        (_superseded, "a held guess that was made again with real values"),
        (_about_nothing, "a held guess at a record that was not found"),
        (_with_sample_ids, "a held guess that still has a sample in place of an id"),
        (_not_allowed, "a held guess whose method the server does not allow there"),
        (_fallen_back, "a guess that gave the page above it"),
        (_echoes, "it echoes a relative link"),
    ):
        reasons.update((each.id, reason) for each in find(records))
    return reasons


def _is_open_to_doubt(record: Record) -> bool:
    """What a control sent and what broke the server are logged whatever else is true."""
    found = record.cause == "hint" or (record.cause == "link" and bool(record.page))
    return found and record.outcome != "held" and record.status < 500


def _is_held_guess(record: Record) -> bool:
    return record.outcome == "held" and is_guess(record)


def _like_their_siblings(records: Sequence[Record]) -> Iterator[tuple[int, str]]:
    """One 403 marks something that is guarded. Where nearly all get it, it says nothing about any.

    A held read gets no answer of its own, so it shares the fate of those beside it.
    """
    sections = defaultdict(list)
    for record in filter(is_guess, records):
        origin, path, _, _ = split_url(record.url)
        sections[origin, *path.split("/")[:-1][:3]].append(record)
    for siblings in sections.values():
        held = [each for each in siblings if each.outcome == "held" and each.method == "GET"]
        existing = [each for each in siblings if each.status and each.status not in _REFUSALS]
        if denied := _nearly_all(existing, _DENIALS, _LEAST_SIBLINGS):
            for each in filter(_is_open_to_doubt, denied):
                yield each.id, f"a guess that was answered {each.status}, like its siblings"
            yield from ((each.id, "a held guess whose siblings were denied") for each in held)
        for source in {each.page for each in held}:
            answered = [each for each in siblings if each.status and each.page == source]
            if _nearly_all(answered, (404,), _LEAST_MISSING):
                reason = "a held guess whose siblings were not found"
                yield from ((each.id, reason) for each in held if each.page == source)


def _nearly_all(records: list[Record], statuses: tuple[int, ...], least: int) -> list[Record]:
    found = [each for each in records if each.status in statuses]
    return found if len(found) >= least and len(found) * 10 >= len(records) * 9 else []


def _address(record: Record) -> str:
    origin, path, _, _ = split_url(record.url)
    return origin + path.rstrip("/")


def _upwards(address: str) -> Iterator[str]:
    """The address, and each directory above it."""
    while address.count("/") >= 2:
        yield address
        address = address.rpartition("/")[0]


def _about_nothing(records: Sequence[Record]) -> Iterator[Record]:
    """Held guesses at or below /users/1, where the server lists /users and says that it has no such one."""
    reads = [record for record in records if record.method == "GET"]
    working = {_address(each) for each in records if 200 <= each.status < 300}
    lists = {_address(each) for each in reads if each.status == 200 and "json" in each.content_type}
    missing = {
        address
        for each in reads
        if each.status == 404
        and (address := _address(each)).rpartition("/")[0] in lists
        and (SAMPLE.fullmatch(last := address.rpartition("/")[2]) or value_type(last))
    }
    missing.difference_update(*map(_upwards, working))
    for record in filter(_is_held_guess, records) if missing else ():
        if not missing.isdisjoint(_upwards(_address(record))):
            yield record


def _with_sample_ids(records: Sequence[Record]) -> Iterator[Record]:
    """Record 1 may well exist, but not where its list is empty, nor on a site that numbers no record."""
    working = [each for each in records if 200 <= each.status < 300 and "html" not in each.content_type]
    known = {above for each in working for above in _upwards(_address(each))}
    numbers_records = any(
        segment.isdecimal() and not (is_guess(each) and SAMPLE.fullmatch(segment))
        for each in working
        for segment in _address(each).split("/")
    )
    empty_lists = {_address(each) for each in working if each.method == "GET" and each.structure == 0}
    for record in filter(_is_held_guess, records):
        if record.evidence and record.evidence.guess:
            parts = (
                address.rpartition("/") for address in _upwards(_address(record)) if address not in known
            )
            parents = {parent for parent, _, last in parts if SAMPLE.fullmatch(last)}
            if parents and not (numbers_records and empty_lists.isdisjoint(parents)):
                yield record


def _not_allowed(records: Sequence[Record]) -> Iterator[Record]:
    allowed = {
        _address(each): methods.upper()
        for each in records
        if each.status == 200 and (methods := header_value(each.response_headers, "allow"))
    }
    for record in filter(_is_held_guess, records) if allowed else ():
        if record.method not in allowed.get(_address(record), record.method):
            yield record


def _superseded(records: Sequence[Record]) -> Iterator[Record]:
    """Held guesses that were made again, once more was known of their ids, their base or their body."""
    tries = defaultdict(list)
    for record in records:
        if record.evidence and record.evidence.guess:
            tries[record.evidence.guess].append((record.evidence.known, record))
    for made in tries.values():
        most, best = max(made, key=itemgetter(0))
        if best.outcome == "held" or 0 < best.status < 400:
            yield from (record for known, record in made if known < most and _is_held_guess(record))


def _fallen_back(records: Sequence[Record]) -> Iterator[Record]:
    """Guesses that the server answered with a directory's own page, and the forms of those copies."""
    pages = [each for each in records if each.method == "GET" and each.status == 200 and each.structure]
    real = {
        (_address(each), each.structure)
        for each in pages
        if not is_guess(each) and is_rich(each.structure or 0) and fields_of(each.structure or 0)
    }
    copies: dict[str, dict[str, Record]] = defaultdict(dict)
    for each in filter(is_guess, pages):
        own, *above = ((address, each.structure) for address in _upwards(_address(each)))
        if own not in real and (original := next(filter(real.__contains__, above), None)):
            copies[original[0]][each.url] = each
    originals = {
        url: original
        for original, by_url in copies.items()
        if len(set(map(_address, by_url.values()))) >= _LEAST_FALLBACKS
        for url in by_url
    }
    held = [each for each in records if each.outcome == "held" and each.method != "GET"]
    forms = {(_address(each), each.body) for each in held}
    yield from (copies[original][url] for url, original in originals.items())
    yield from (each for each in held if (originals.get(each.url), each.body) in forms)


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
