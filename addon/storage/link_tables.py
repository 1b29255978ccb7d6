"""The tables of `gillnet links`: links and domains. schema.sql explains their columns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from addon.storage.store import Store

LinkVerdict = Literal["dead", "error", "blocked", "ok", "skipped"]  # worst first
DomainVerdict = Literal["unregistered", "expiring", "dangling", "parked", "unknown", "registered"]


class LinkRow(NamedTuple):
    url: str
    referrer: str
    kind: str
    domain: str
    status: str
    verdict: LinkVerdict
    target: str


class DomainRow(NamedTuple):
    domain: str
    verdict: DomainVerdict
    kind: str
    danger: int
    evidence: str
    registrar: str
    expires: str


def links(store: Store) -> Iterator[LinkRow]:
    return map(LinkRow._make, store.db.execute("SELECT * FROM links ORDER BY url, referrer"))


def broken_links(store: Store) -> list[tuple[LinkVerdict, str, str, str, int, str]]:
    """Verdict, status, kind, URL, the number of pages that hold it, and one of them; worst first."""
    query = """
        SELECT verdict, status, kind, url, count(*), min(referrer) FROM links
        WHERE verdict NOT IN ('ok', 'skipped') GROUP BY url, kind
        ORDER BY instr('dead error blocked', verdict),
            instr('script frame stylesheet image resource link', kind), count(*) DESC, url"""
    return list(store.db.execute(query))


def dead_links(store: Store, most: int) -> list[tuple[str, str, str]]:
    """Status, URL, and one page that holds it."""
    query = "SELECT status, url, min(referrer) FROM links WHERE verdict = 'dead' GROUP BY url LIMIT ?"
    return list(store.db.execute(query, (most,)))


def domains(store: Store) -> list[DomainRow]:
    """The most dangerous first."""
    return [DomainRow(*row) for row in store.db.execute("SELECT * FROM domains ORDER BY danger DESC, domain")]


def referrers_by_domain(store: Store) -> defaultdict[str, list[str]]:
    """For each row of domains, the sorted pages whose link to it is not ok."""
    query = """SELECT DISTINCT domain, referrer FROM links JOIN domains USING (domain)
        WHERE links.verdict != 'ok' ORDER BY referrer"""
    referrers = defaultdict(list)
    for domain, referrer in store.db.execute(query):
        referrers[domain].append(referrer)
    return referrers


def verdict_counts(store: Store) -> Counter[str]:
    """How many distinct links, and how many domains, have each verdict."""
    query = """SELECT verdict, count(DISTINCT url) FROM links GROUP BY verdict
        UNION ALL SELECT verdict, count(*) FROM domains GROUP BY verdict"""
    return Counter(dict(store.db.execute(query).fetchall()))


def put_links(store: Store, rows: Iterable[LinkRow]) -> None:
    with store.transaction() as db:
        db.executemany("REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def put_domain(store: Store, row: DomainRow) -> None:
    with store.transaction() as db:
        db.execute("REPLACE INTO domains VALUES (?, ?, ?, ?, ?, ?, ?)", row)
