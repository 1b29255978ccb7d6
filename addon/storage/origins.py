"""Reads from the stored answers what dedup can learn about values and pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from addon.protocol.records import Record
from addon.storage.store import Store
from dedup.origins import Origins, link_names, record_names
from dedup.siblings import DOZEN
from dedup.structure import fields_of, is_rich, page_outline

MARKER = "gillnet"  # begins each run's marker, and is the sample for text in a guess
_LARGEST_LIST = (
    50_000  # compressed. Larger answers are descriptions and translations more often than records.
)
_MOST_ANSWERS = 2000
_MOST_PAGES = 300
_LOADS_SCRIPT = re.compile(rb"<script[^<>]+src", re.I)


def origins_of(store: Store, records: Sequence[Record]) -> Origins:
    sizes = dict(store.db.execute("SELECT id, length(content) FROM bodies"))
    answered = [record for record in records if 200 <= record.status < 300]
    data = [
        each for each in answered if "json" in each.content_type and 0 < sizes.get(each.id, 0) < _LARGEST_LIST
    ]
    given: set[str] = set()
    for record in data[:_MOST_ANSWERS]:
        with suppress(ValueError, RecursionError):
            given.update(record_names(msgspec.json.decode(store.response_body(record) or b"")))
    pages = [each for each in answered if each.method == "GET" and each.structure and each.id in sizes]
    for record in _one_of_each_structure(pages)[:_MOST_PAGES]:
        given.update(link_names((store.response_body(record) or b"").decode(errors="replace")))
    return Origins(given, MARKER, set(_shells(store, answered, sizes)), dict(_outlines(store, pages)))


def _one_of_each_structure(pages: Sequence[Record]) -> list[Record]:
    return list({each.structure: each for each in pages if "html" in each.content_type}.values())


def _outlines(store: Store, pages: Sequence[Record]) -> Iterator[tuple[str, int]]:
    """Only pages with one structure can have one outline, and it takes many parts for that to mean much."""
    counts = Counter(each.structure for each in pages)
    similar = [each for each in pages if counts[each.structure] > 1 and is_rich(each.structure or 0)]
    for record in similar[:_MOST_ANSWERS]:
        yield record.url, page_outline(store.response_body(record) or b"", record.content_type)


def _shells(store: Store, records: Sequence[Record], sizes: dict[int, int]) -> Iterator[str]:
    """The URLs whose answer is one page of script, byte for byte the same under many paths."""
    pages = defaultdict(list)
    for record in records:
        if record.content_type == "text/html" and record.structure and not fields_of(record.structure):
            pages[record.structure].append(record)
    for similar in pages.values():
        stored = [each for each in similar if each.id in sizes]
        if len({each.url.partition("#")[0].partition("?")[0] for each in stored}) <= DOZEN:
            continue
        if len({sizes[each.id] for each in stored}) == 1:
            body, *others = {store.response_body(each) or b"" for each in stored}
            if not others and _LOADS_SCRIPT.search(body):
                yield from (each.url for each in similar)
