"""Tells which URLs are pages of records that the crawl created. The guard decides what may be done there."""

import re
from collections import defaultdict

from addon.guard import record_ids
from addon.protocol.creation import OWN, RecordId
from addon.protocol.page_model import Hint
from dedup import url_shape

_RECORDS_OF_A_KIND = 2  # one to edit, and a spare one to delete
_PAGES_OF_A_RECORD = 30
_QUERY_VALUE = re.compile(r"=\{\w+\}")


class OwnPages:
    def __init__(self) -> None:
        self.marker = ""
        self._kinds: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        self._pages: dict[tuple[str, str], dict[str, str]] = {}  # by a record's noun and id, then by shape

    def claims(self, hint: Hint) -> bool:
        """Whether it leads to a kind of page that has not been seen for this record of ours."""
        is_given = hint.source == OWN
        if hint.method != "GET" or not (
            is_given or any(value in hint.url.lower() for _, value in self._pages)
        ):
            return False
        ids = record_ids(hint.url, self.marker)
        for id in ids if is_given else ():
            self._adopt(id)
        pages = next(
            (self._pages[key] for id in reversed(ids) if (key := self._key(id)) in self._pages), None
        )
        if pages is None or len(pages) >= _PAGES_OF_A_RECORD:
            return is_given and pages is not None
        # A list's orders and filters are all one page.
        selects = len(ids) > 0 and ids[-1].value not in hint.url.lower().partition("?")[0]
        shape = _QUERY_VALUE.sub("", url_shape(hint.url if selects else hint.url.partition("?")[0]))
        return pages.setdefault(shape, hint.url) == hint.url or is_given

    def _adopt(self, id: RecordId) -> None:
        known = self._kinds[id.resource]
        if len(known) < _RECORDS_OF_A_KIND:
            known.add(id.value)
            self._pages.setdefault(self._key(id), {})

    def _key(self, id: RecordId) -> tuple[str, str]:
        """The view /projects/5 shows what /api/projects/5 holds."""
        return "" if self.marker in id.value else id.resource[-1], id.value.lower()
