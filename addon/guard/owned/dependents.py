"""Others' records that would go with a record of ours, as far as its pages show them."""

import re
from collections.abc import Iterable

from addon.guard.owned.documents import Item
from addon.guard.owned.ledger import Ledger
from addon.guard.owned.naming import (
    Naming,
    ids_in,
    is_access,
    is_one_of,
    naming_of,
    noun_of,
    nouns,
    record_ids,
)
from addon.guard.owned.pages import Page
from addon.guard.parameters import leaf
from addon.protocol.creation import RecordId
from dedup import Request

HOLDS_OTHERS = "it holds others' records, which a delete may take along"
_NUMBER_OR_KEY = re.compile(r"(?![0-9a-f]{40,}$).*\d.*")  # and not a commit's hash


def names_child(field: str) -> bool:
    return any(is_one_of(noun, "child") for noun in nouns(leaf(field))[-1:])


def _part(child: Item) -> str:
    """Its id alone may be that of another kind of child too."""
    return " ".join((child.id, *child.texts))


def parts_of(item: Item, create: Naming) -> tuple[str, ...]:
    """The children in a create's answer that it described in full, and did not name by an id."""
    sent, named = {each.value for each in create.parameters}, {id.value for id in create.ids}
    described = (child for child in item.children() if any(child.texts) and {*child.texts} <= {"", *sent})
    return tuple(_part(child) for child in described if child.id not in named)


class Dependents:
    def __init__(self, ledger: Ledger, marker: str) -> None:
        self._ledger, self._marker = ledger, marker

    def on_page(self, own: RecordId, naming: Naming, page: Page, asks_first: bool) -> bool:
        """They lie below its address, or its page offers to delete them, or the one that asks lists them."""
        records = (id for id, link in ids_in(page.other_links(), self._marker) if self._leads_to(id, link))
        if self._any_below(own, records) or self._offers_to_delete_child(own, page):
            return True
        listed = ids_in(page.other_links("li"), self._marker) if asks_first else ()
        return any(id not in naming.ids and self._is_foreign(id) for id, _ in listed)

    def in_json(self, own: RecordId, naming: Naming, items: list[Item]) -> bool:
        """They are listed at an address below its own, or within it."""
        parts = owner.parts if (owner := self._ledger.owner_of(own)) else ()

        def is_others(item: Item) -> bool:
            return self._marker not in str(item.fields).lower() and _part(item) not in parts

        if naming.in_path and naming.tail:
            return self._any_below(
                own, (RecordId(naming.resource, each.id) for each in items if is_others(each))
            )
        return any(is_others(child) for item in items if item.id == own.value for child in item.children())

    def _offers_to_delete_child(self, own: RecordId, page: Page) -> bool:
        """A child's address need not lie below its parent's. Those of a kind that we added to it are ours."""
        namings = (naming_of(each, self._marker) for each in (*page.other_links(), *page.other_forms()))
        deletes = (each for each in namings if each and each.deletes_whole and own not in each.ids)
        kinds = {noun_of(id.resource) for each in deletes for id in each.objects[:1] if self._is_foreign(id)}
        kinds -= {"", *own.resource}
        for each in self._ledger.creations.values() if kinds else ():
            if own in (*record_ids(each.url, self._marker), *record_ids(each.page, self._marker)):
                kinds -= {*each.resource}
        return bool(kinds)

    def _leads_to(self, id: RecordId, link: Request) -> bool:
        """As /files/7, /files?id=7 and /files/report.pdf do, but not /files?author=7 or /archive/main.zip."""
        naming = naming_of(link, self._marker)
        if naming and id not in naming.in_path and id.value in (each.value for each in naming.in_path):
            return False  # a filter that repeats the parent's id
        if naming is None or (
            id not in naming.in_path and all(each.value != id.value for each in naming.call.own_ids)
        ):
            return False
        return bool(_NUMBER_OR_KEY.fullmatch(id.value)) or f"s/{id.value}" in link.url

    def _any_below(self, parent: RecordId, ids: Iterable[RecordId]) -> bool:
        def is_below(id: RecordId) -> bool:
            return parent.holds(id.resource)

        if not (values := {id.value for id in ids if is_below(id) and self._is_foreign(id)}):
            return False
        # What our own creates led to within it is ours as well, even if it never showed the marker.
        creations = self._ledger.creations.values()
        made = (
            id for each in creations for id in (*each.candidates, *record_ids(each.landing, self._marker))
        )
        return not values <= {id.value for id in made if is_below(id)}

    def _is_foreign(self, id: RecordId) -> bool:
        """A new record may get its creator for a member, and a history."""
        noun = noun_of(id.resource)
        is_ours = self._ledger.owner_of(id) or self._marker in id.value
        return not (is_ours or is_access(noun) or is_one_of(noun, "history"))
