"""Writes links.csv and domains.csv from the store, and sums them up."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import get_args

from addon.formats import replace_file
from addon.storage import link_tables
from addon.storage.link_tables import DomainVerdict, LinkVerdict
from addon.storage.link_tables import verdict_counts as verdict_counts
from addon.storage.store import Store, writing_to
from explorer.errors import printable

# Worst first.
LINK_VERDICTS: tuple[str, ...] = get_args(LinkVerdict)
DOMAIN_VERDICTS: tuple[str, ...] = get_args(DomainVerdict)
LAPSED = ("unregistered", "expiring", "dangling", "parked")

_LINK_COLUMNS = ("domain", "referrer", "response", "status", "verdict", "kind", "target")
_DOMAIN_COLUMNS = ("domain", "verdict", "kind", "evidence", "registrar", "expires", "pages", "referrers")
_MOST_REFERRERS = 20
_MOST_LISTED = 10


def _cell(value: object) -> str:
    """Quotes what a spreadsheet would run as a formula, also after a semicolon, where some end a cell."""
    parts = printable(str(value)).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(tuple("=+-@")) else part for part in parts)


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in chain([columns], rows))
    replace_file(path, [text.getvalue().encode()])


def _link_rows(store: Store) -> Iterator[Sequence[object]]:
    for row in sorted(link_tables.links(store), key=lambda row: LINK_VERDICTS.index(row.verdict)):
        yield row.domain, row.referrer, row.url, row.status, row.verdict, row.kind, row.target


def _domain_rows(store: Store) -> Iterator[Sequence[object]]:
    referrers = link_tables.referrers_by_domain(store)
    for domain, verdict, kind, _, *details in link_tables.domains(store):
        pages = referrers[domain]
        yield domain, verdict, kind, *details, len(pages), " ".join(pages[:_MOST_REFERRERS])


def write_tables(store: Store) -> None:
    with writing_to(store.folder):
        _write(store.folder / "links.csv", _LINK_COLUMNS, _link_rows(store))
        _write(store.folder / "domains.csv", _DOMAIN_COLUMNS, _domain_rows(store))


def summary(store: Store) -> Iterator[str]:
    counts = verdict_counts(store)

    def tally(verdicts: Sequence[str]) -> str:
        return ", ".join(f"{counts[verdict]} {verdict}" for verdict in verdicts if counts[verdict])

    yield f"Links: {tally(LINK_VERDICTS) or 'none'}."
    for status, url, referrer in link_tables.dead_links(store, _MOST_LISTED):
        yield printable(f"  {status}: {url} on {referrer}")
    if domains := tally(DOMAIN_VERDICTS):
        yield f"Domains that fail or look parked: {domains}."
    for domain, verdict, kind, *_ in link_tables.domains(store)[:_MOST_LISTED]:
        if verdict in LAPSED:
            yield printable(f"  {verdict}: {domain} ({kind})")
    yield f"Results: {store.folder / 'links.csv'}, {store.folder / 'domains.csv'}"
