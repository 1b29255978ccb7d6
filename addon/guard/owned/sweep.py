"""Finds a record that has no page of its own, such as a comment, by the delete beside our text."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from addon.guard.owned.containers import is_elsewhere
from addon.guard.owned.ledger import Ledger, is_above, is_serial
from addon.guard.owned.naming import ids_in, is_kin, naming_of, record_ids
from addon.guard.owned.pages import Offer, Page, Row, was_typed
from addon.guard.owned.rows import calls_it_otherwise
from addon.protocol.creation import Creation, RecordId


class Find(NamedTuple):
    creation: Creation
    id: RecordId


class Sweep:
    def __init__(self, ledger: Ledger, marker: str, is_new: Callable[[RecordId, Creation], bool]) -> None:
        self._ledger, self._marker, self._is_new = ledger, marker, is_new

    def finds(self, page: Page) -> Iterator[Find]:
        """The caller proves each before it asks for the next, so that no create gets two records."""
        typed = {text for each in self._ledger.creations.values() for text in each.typed}
        named = record_ids(page.url, self._marker)
        for around in page.rows(typed):
            for row in around:
                if deletes := self._deletes_in(row):
                    if row.is_content and deletes.keys().isdisjoint(named):
                        yield from self._in_row(row, deletes, page)
                    break

    def _deletes_in(self, row: Row) -> dict[RecordId, Offer]:
        """By the record that each is about. One that might be about either of two counts for both."""
        return {
            id: offer
            for offer in row.offers
            if (naming := naming_of(offer.request, self._marker)) and naming.deletes_whole
            for id in naming.objects
        }

    def _in_row(self, row: Row, deletes: dict[RecordId, Offer], page: Page) -> Iterator[Find]:
        is_alone = len({id.value for id in deletes}) == 1
        deletes = {id: each for id, each in deletes.items() if not calls_it_otherwise(row, id, self._marker)}
        owned = [Find(owner, id) for id in deletes if (owner := self._ledger.owner_of(id))]
        if is_alone and owned:
            yield from owned
            return
        if is_alone and (alias := self._alias_in(row, deletes)):
            yield alias
            return
        # Some pages put all comments side by side. Each of ours must then still have its text there.
        if len(owned) <= row.marks:
            yield from (each for each in owned if self._shows_all(each, deletes, page))
        makers = [each for each in reversed(self._ledger.waiting) if was_typed(row.text, each.typed)]
        for creation in sorted(
            makers, key=lambda each: (not each.accepted, not was_typed(row.text, [each.name]))
        ):
            kin = (id for id, offer in deletes.items() if self._may_have_made(creation, id, offer))
            new = [Find(creation, id) for id in kin if self._is_new(id, creation)]
            if len({each.id.value for each in new}) != 1 or len(owned) >= row.marks:
                continue
            is_tied = is_alone and self._is_tied(new[0], row, page)
            if is_tied or (creation.accepted and self._shows_all(new[0], deletes, page)):
                yield new[0]
                return

    def _may_have_made(self, creation: Creation, id: RecordId, delete: Offer) -> bool:
        naming = naming_of(delete.request, self._marker)
        return is_kin(id.resource, creation.resource) and not (
            naming and is_elsewhere(naming, creation, False)
        )

    def _alias_in(self, row: Row, deletes: dict[RecordId, Offer]) -> Find | None:
        """Its page and its delete may be two scripts, which give one number under different nouns."""
        links = (each.request for each in row.offers if row.is_ours and self._marker in each.label.lower())
        for shown, _ in ids_in(links, self._marker):
            for id in deletes if (owner := self._ledger.owner_of(shown)) else ():
                is_same = id.value == shown.value and is_kin(id.resource, shown.resource)
                if owner and is_same and self._is_new(id, owner):
                    return Find(owner, id)
        return None

    def _is_tied(self, find: Find, row: Row, page: Page) -> bool:
        """Whether more than our text nearby says that the create made this record."""
        creation, id = find
        if id.value == creation.anchor:
            return True
        if self._is_outnumbered(id, page):
            return False
        is_above_all = creation.highest > 0 and id.resource == creation.resource and is_serial(id.value)
        return row.is_whole and (row.is_ours or (creation.accepted and is_above_all))

    def _shows_all(self, find: Find, deletes: dict[RecordId, Offer], page: Page) -> bool:
        """The crawl noted each link of the form's page, so a record that it then lacked came afterwards."""
        is_same_list = page.url == find.creation.page and find.id.resource == find.creation.resource
        return is_same_list and deletes[find.id].is_link

    def _is_outnumbered(self, id: RecordId, page: Page) -> bool:
        """Whether the page has a later record of somebody's, so that this one may be old too."""
        others = (naming_of(each, self._marker) for each in (*page.other_links(), *page.other_forms()))
        ids = (other for each in others if each for other in each.objects)
        return any(is_above(other, id) and not self._ledger.owner_of(other) for other in ids)
