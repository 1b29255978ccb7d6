"""Reads from the stored answers what dedup can learn about values and pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from addon.protocol.records import Record
from addon.storage.store import Store
from dedup.origins import Origins, record_names
from dedup.siblings import DOZEN
from dedup.structure import fields_of

MARKER = "gillnet"  # begins each run's marker, and is the sample for text in a guess
_LARGEST_LIST = (
    50_000  # compressed. Larger answers are descriptions and translations more often than records.
)
_MOST_ANSWERS = 2000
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
    return Origins(given, MARKER, set(_shells(store, answered, sizes)))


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
