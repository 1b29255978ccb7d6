"""Tells that a record which a blank form gave us was there before, though the crawl had not seen it."""

import time

from addon.guard.owned.documents import Item
from addon.guard.owned.ledger import Ledger, is_above
from addon.guard.owned.naming import ids_in
from addon.guard.owned.pages import Page
from addon.protocol.creation import Creation, RecordId

_SOON = 60  # seconds after a create. Later, somebody may well have added a record since.


def outnumbered(
    ledger: Ledger, resource: tuple[str, ...], page: Page | None, items: list[Item], marker: str
) -> list[Creation]:
    """The records that this list of their kind shows below one of somebody's that must be older."""
    alike = [each for each in ledger.creations.values() if each.resource == resource]
    proven = [each for each in alike if each.is_proven]
    recent = [each for each in proven if time.time() - each.time < _SOON]
    if not (recent or (proven and items)):
        return []
    old = {RecordId(resource, item.id) for item in items if item.is_old}
    others = {RecordId(resource, item.id) for item in items if marker not in str(item.fields).lower()}
    if page:
        others |= {id for id, _ in ids_in(page.other_links(), marker)}
        marked = (offer.request for offer in page.offers() if marker in offer.label.lower())
        others -= {id for id, _ in ids_in(marked, marker)}  # its create may not have been answered yet
    others -= {id for each in alike for id in each.ids}
    unplaced = sum(each.accepted and not each.ids for each in alike)  # these may show without the marker

    def above(creation: Creation, ids: set[RecordId]) -> int:
        return sum(any(is_above(id, own) for own in creation.ids) for id in ids)

    return [
        each for each in proven if above(each, old) or (each in recent and above(each, others) > unplaced)
    ]
