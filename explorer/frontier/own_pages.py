"""Tells which URLs are pages of records that the crawl created. The guard decides what may be done there."""

from collections import defaultdict

from addon.guard import record_ids
from addon.protocol.creation import OWN, RecordId
from addon.protocol.page_model import Hint
from dedup.urls import query_pairs, split_url
from dedup.values import path_shape, value_type

PROOF = "proof"  # for a further record, whose page is only read to show that it is ours
_RECORDS_OF_A_KIND = 2  # one to edit, and a spare one to delete
_PAGES_OF_A_RECORD = 30


class OwnPages:
    def __init__(self, marker: str) -> None:
        self._marker = marker
        self._kinds: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        # By a record's noun and id: the first URL of each kind of page.
        self._pages: dict[tuple[str, str], dict[object, str]] = {}

    def record_of(self, hint: Hint) -> str:
        """The noun and id of a record of ours, if this is the first way to one kind of its pages."""
        is_given, url = hint.source == OWN, hint.url.lower()
        if hint.method != "GET" or not (is_given or any(value in url for _, value in self._pages)):
            return ""
        ids = record_ids(hint.url, self._marker)
        if is_given and (subjects := record_ids(hint.url, self._marker, parents=False)):
            self._adopt(subjects[0])
        for id in reversed(ids):
            if (pages := self._pages.get(self._key(id))) is not None:
                kind = (hint.role, _kind_of_page(url, id.value.lower()))
                if len(pages) < _PAGES_OF_A_RECORD:
                    pages.setdefault(kind, hint.url)
                return " ".join(self._key(id)) if is_given or pages.get(kind) == hint.url else ""
        return PROOF if is_given else ""

    def _adopt(self, id: RecordId) -> None:
        known = self._kinds[id.resource]
        if len(known) < _RECORDS_OF_A_KIND:
            known.add(id.value)
            self._pages.setdefault(self._key(id), {})

    def _key(self, id: RecordId) -> tuple[str, str]:
        """The view /projects/5 shows what /api/projects/5 holds."""
        return "" if self._marker in id.value else id.resource[-1], id.value.lower()


def _kind_of_page(url: str, id: str) -> object:
    """Translations, orders, filters and messages make no other page."""
    _, path, query, fragment = split_url(url)
    route = f"{path}/{fragment.partition('?')[0]}"
    if id in route:
        return path_shape(route.rpartition(id)[2])
    return path, frozenset(value for _, value in query_pairs(query) if value and not value_type(value))
