"""Writes links.csv and domains.csv from the store, and sums them up."""

import csv
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from addon.storage.store import Store, writing_to
from explorer.errors import printable

# Worst first.
LINK_VERDICTS = ("dead", "error", "blocked", "ok", "skipped")
LAPSED = ("unregistered", "expiring", "dangling", "parked")
DOMAIN_VERDICTS = (*LAPSED, "unknown", "registered")

_LINK_COLUMNS = ("domain", "referrer", "response", "status", "verdict", "kind", "target")
_DOMAIN_COLUMNS = ("domain", "verdict", "kind", "evidence", "registrar", "expires", "pages", "referrers")
_MOST_REFERRERS = 20
_MOST_LISTED = 10


def _cell(value: object) -> str:
    """A spreadsheet runs what starts like a formula. Some also end a cell at a semicolon."""
    parts = printable(str(value)).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(tuple("=+-@")) else part for part in parts)


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    draft = path.with_name(f".{path.name}")
    draft.touch(0o600)
    with draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(map(_cell, row) for row in rows)
    os.replace(draft, path)


def _link_rows(store: Store) -> Iterator[Sequence[object]]:
    for verdict in LINK_VERDICTS:
        yield from store.db.execute(
            "SELECT domain, referrer, url, status, verdict, kind, target FROM links WHERE verdict = ?"
            " ORDER BY url, referrer",
            (verdict,),
        )


def _domain_rows(store: Store) -> Iterator[Sequence[object]]:
    referrers: dict[str, list[str]] = {}
    for domain, referrer in store.db.execute(
        "SELECT DISTINCT domain, referrer FROM links JOIN domains USING (domain)"
        " WHERE links.verdict != 'ok' ORDER BY referrer"
    ):
        referrers.setdefault(domain, []).append(referrer)
    for row in store.db.execute(
        "SELECT domain, verdict, kind, evidence, registrar, expires FROM domains ORDER BY danger DESC, domain"
    ):
        pages = referrers.get(row[0], [])
        yield (*row, len(pages), " ".join(pages[:_MOST_REFERRERS]))


def write_tables(store: Store) -> None:
    with writing_to(store.folder):
        _write(store.folder / "links.csv", _LINK_COLUMNS, _link_rows(store))
        _write(store.folder / "domains.csv", _DOMAIN_COLUMNS, _domain_rows(store))


def verdict_counts(store: Store) -> Counter[str]:
    """Of distinct links, and of domains."""
    links = store.db.execute("SELECT verdict, count(DISTINCT url) FROM links GROUP BY verdict")
    domains = store.db.execute("SELECT verdict, count(*) FROM domains GROUP BY verdict")
    return Counter(dict((*links, *domains)))


def summary(store: Store) -> Iterator[str]:
    counts = verdict_counts(store)

    def tally(verdicts: Sequence[str]) -> str:
        return ", ".join(f"{counts[verdict]} {verdict}" for verdict in verdicts if counts[verdict])

    yield f"Links: {tally(LINK_VERDICTS) or 'none'}."
    for status, url, referrer in store.db.execute(
        "SELECT status, url, min(referrer) FROM links WHERE verdict = 'dead' GROUP BY url LIMIT ?",
        (_MOST_LISTED,),
    ):
        yield printable(f"  {status}: {url} on {referrer}")
    if domains := tally(DOMAIN_VERDICTS):
        yield f"Domains that fail or look parked: {domains}."
    for verdict, domain, kind in store.db.execute(
        "SELECT verdict, domain, kind FROM domains ORDER BY danger DESC, domain LIMIT ?", (_MOST_LISTED,)
    ):
        if verdict in LAPSED:
            yield printable(f"  {verdict}: {domain} ({kind})")
    yield f"Results: {store.folder / 'links.csv'}, {store.folder / 'domains.csv'}"
