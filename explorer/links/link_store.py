"""Every link, the pages that hold it, and its verdict. Changes go to the `links` table at each checkpoint."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from addon.storage.link_tables import LinkRow, links, put_links
from addon.storage.store import Store
from explorer.links.classify import KINDS
from explorer.links.verdicts import NO_SUCH_HOST, PARKED, LinkStatus, domain_of

UNCHECKED = LinkStatus("skipped", "not checked")


@dataclass(slots=True)
class Link:
    url: str
    answer: LinkStatus = UNCHECKED
    target: str = ""  # where its redirects end
    referrers: dict[str, str] = field(default_factory=dict)  # each with the kind of link that it holds

    @property
    def kind(self) -> str:
        return max(set(self.referrers.values()), key=KINDS.index)

    @property
    def domain(self) -> str:
        """When a link redirects to a lapsed domain, that is the one that matters."""
        return domain_of(self.target if self.answer.status in (NO_SUCH_HOST, PARKED) else self.url)

    def rows(self, referrers: list[str]) -> list[LinkRow]:
        shared = (self.domain, self.answer.status, self.answer.verdict, self.target)
        return [LinkRow(self.url, referrer, self.referrers[referrer], *shared) for referrer in referrers]


class LinkStore:
    def __init__(self, store: Store) -> None:
        self.answers: dict[str, LinkStatus] = {}  # of single URLs, before redirects are followed
        self._on_link: Callable[[Link], object] = lambda _: None
        self._store = store
        self._links: dict[str, Link] = {}
        self._unwritten: dict[str, list[str]] = {}  # referrers, by URL
        for row in links(store):
            link = Link(row.url, LinkStatus(row.verdict, row.status), row.target)
            self._links.setdefault(row.url, link).referrers[row.referrer] = row.kind

    @contextmanager
    def listening(self, on_link: Callable[[Link], object]) -> Iterator[None]:
        """`on_link` gets each link that is unchecked, and then each new one."""
        self._on_link = on_link
        try:
            for link in self.unchecked():
                on_link(link)
            yield
        finally:
            self._on_link = lambda _: None

    def add(self, url: str, referrer: str, kind: str) -> bool:
        """Returns whether the page was not known to hold this link."""
        link = self._links.get(url) or self._links.setdefault(url, Link(url))
        if referrer in link.referrers:
            return False
        link.referrers[referrer] = kind
        self._unwritten.setdefault(url, []).append(referrer)
        if len(link.referrers) == 1:
            self._on_link(link)
        return True

    def note_answer(self, url: str, answer: LinkStatus) -> None:
        self.answers[url] = answer
        if url in self._links:
            self.settle(url, UNCHECKED if answer.location else answer, url)

    def settle(self, url: str, answer: LinkStatus, target: str) -> None:
        link = self._links[url]
        link.answer, link.target = answer, target
        self._unwritten[url] = list(link.referrers)

    def is_unknown(self, url: str) -> bool:
        return url not in self.answers and self._links[url].answer == UNCHECKED

    def unchecked(self) -> list[Link]:
        return [link for link in self._links.values() if link.answer == UNCHECKED]

    def write(self) -> None:
        rows = (row for url, referrers in self._unwritten.items() for row in self._links[url].rows(referrers))
        put_links(self._store, rows)
        self._unwritten = {}
