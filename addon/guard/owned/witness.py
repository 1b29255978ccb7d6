"""Follows each create to the record that it made, and that record to its end.

An id is proven ours when all of this holds:
- It is new: neither it nor a higher number was seen under its resource before the create.
- The application gave it for what we typed: in the create's answer, or beside that text in a list.
- It bears the marker as its name: in a row or a JSON object of the create's own resource, or else in the
  title or the form of its own page.
"""

import time
from collections.abc import Iterable
from typing import Any, Literal
from uuid import uuid4

from msgspec.structs import replace

from addon.guard.owned.creates import creation_in
from addon.guard.owned.dependents import HOLDS_OTHERS, Dependents, parts_of
from addon.guard.owned.documents import Item, decoded, is_json, items_in
from addon.guard.owned.ledger import Ledger, is_serial
from addon.guard.owned.naming import Naming, ids_in, is_kin, is_plain, naming_of, noun_of, record_ids
from addon.guard.owned.overwrites import outnumbered
from addon.guard.owned.pages import Page, was_typed
from addon.guard.owned.rows import calls_it_otherwise, only_shows
from addon.guard.owned.sweep import Sweep
from addon.protocol.creation import OWN, PROOF_SECONDS, Creation, RecordId
from addon.protocol.page_model import Hint
from addon.protocol.records import Record
from dedup import Request
from dedup.values import split_suffix

_MOST_CANDIDATES = 6
_MOST_MAKERS = 3

Role = Literal["page", "data"]


def _is_same_kind(alias: tuple[str, ...], resource: tuple[str, ...]) -> bool:
    """Neither that of one of its parents, nor under another parent."""
    noun, parents = noun_of(alias), {each for each in resource if "=" in each}
    is_parent = any(each.startswith(f"{noun}=") for each in parents)
    return noun in resource[1:] and not is_parent and all(each in parents for each in alias if "=" in each)


class Witness:
    """What it learns from traffic is in the ledger at once, and in `news` and `hints`."""

    def __init__(self, ledger: Ledger, marker: str, sweeps: bool = False) -> None:
        """`sweeps` also finds the records that only a delete names, which a crawl has no use for."""
        self._ledger, self._marker = ledger, marker.lower()
        self._sweep = Sweep(ledger, self._marker, self._is_new) if sweeps else None
        self._linked_at: dict[RecordId, str] = {}  # for each candidate that it has led to
        self._made: set[str] = set()  # the keys of the creates that it saw itself
        self._dependents = Dependents(ledger, self._marker)
        self.news: list[Creation] = []
        self.hints: list[Hint] = []
        self.shown: set[str] = set()  # the keys of the records that the last answer showed with the marker
        self.bare: set[str] = set()  # and of those whose own page it was, without the marker

    def observe(self, record: Record) -> None:
        self.shown, self.bare = set(), set()
        if not self._marker or record.outcome == "held":
            return
        body = record.response_body or b""
        if record.method == "GET" and not (is_json(body) or self._ledger.creations):
            return
        if not (naming := naming_of(record.request, self._marker)):
            return
        document = decoded(body) if is_json(body) and record.status < 300 else None
        items = list(items_in(document, noun_of(naming.resource)))
        is_page = "html" in record.content_type and not document
        page = Page(record.url, body, self._marker, scripted=bool(self._sweep)) if is_page else None
        if record.risk == "delete":
            self._note_delete(record, naming, page)
        if record.outcome != "delivered":
            return
        if creation := creation_in(record, naming, page or document, self._ledger, self._marker):
            self._note_create(creation, naming, items, record.status)
        elif record.method == "GET" or naming.call.is_query or naming.call.address.reads:
            self._read_items(record, naming, items)
        if record.status != 200:
            page = None
        if page and self._ledger.creations and self._marker.encode() in body.lower():
            self._read_page(record, naming, page)
        if page and record.method == "GET":
            self._note_refusal(page)
        if record.method == "GET" and not naming.subjects:
            for creation in outnumbered(self._ledger, naming.resource, page, items, self._marker):
                self._update(creation, overwrote=True)
        for id in naming.subjects:
            if owner := self._ledger.owner_of(id):
                self._check(owner, id, record, naming, page, items)

    def _note_refusal(self, page: Page) -> None:
        """A refused form may come back by way of a redirect."""
        sent = (each for each in self._ledger.creations.values() if each.landing == each.page == page.url)
        last = max(sent, key=lambda each: each.time, default=None)
        if last and last.accepted and last.typed and not last.ids and page.refuses:
            self._update(last, accepted=False)

    def _check(
        self,
        owner: Creation,
        id: RecordId,
        record: Record,
        naming: Naming,
        page: Page | None,
        items: list[Item],
    ) -> None:
        """Looks for what speaks against touching a record of ours."""
        if (record.method, record.url) == ("GET", owner.address):
            shows = (
                page.shows_marker if page else self._marker.encode() in (record.response_body or b"").lower()
            )
            if record.status == 200 and not shows:
                self.bare.add(owner.key)
            if owner.confirmed and (owner.key in self.bare or record.status in (404, 410)):
                self._update(owner, confirmed=0)
        asks_first = record.risk == "delete" or naming.call.address.says("delete")
        if not owner.shared and (
            self._dependents.on_page(id, naming, page, asks_first)
            if page
            else self._dependents.in_json(id, naming, items)
        ):
            self._update(owner, shared=HOLDS_OTHERS)

    def _update(self, creation: Creation, **changes: Any) -> Creation:
        creation = self._ledger.creations.get(creation.key, creation)
        creation = replace(creation, version=creation.version + 1, **changes)
        self._ledger.enter(creation)
        self.news.append(creation)
        return creation

    def _is_new(self, id: RecordId, creation: Creation) -> bool:
        if self._ledger.owner_of(id):
            return False
        referred = (each.rpartition("=") for each in creation.references)
        if any(value == id.value and noun_of(id.resource) in name.lower() for name, _, value in referred):
            return False
        # If another process saw what was there before, only the highest number has come down to us.
        is_witnessed = creation.key in self._made or id in creation.candidates or creation.ids
        if not (is_witnessed or is_serial(id.value) or self._marker in id.value):
            return False
        if id.resource == creation.resource and is_serial(id.value) and int(id.value) <= creation.highest:
            return False
        named = (each for url in (creation.url, creation.page) for each in record_ids(url, self._marker))
        return id not in named and self._ledger.is_new(id, creation, self._marker)

    def _note_create(self, creation: Creation, naming: Naming, items: list[Item], status: int) -> None:
        landings = (each.landing for each in self._ledger.creations.values())
        if not creation.typed and creation.landing and creation.landing in landings:
            return  # a script's way of following that create's redirect
        if any(map(self._ledger.owner_of, self._landing_ids(creation))):
            return  # a list showed its record before this answer came, and a refused try got the credit
        creation = self._update(creation, highest=self._ledger.highest_before(creation, self._marker))
        self._made.add(creation.key)
        if not creation.typed:
            return
        if creation.landing:
            landing = ids_in([Request("GET", creation.landing)], self._marker)
            self._propose(creation, landing, "data" if status == 201 else "page")
        if len(items) != 1 or items[0].is_old:
            return
        item, collection = items[0], creation.url.partition("?")[0]
        is_collection = not (naming.operations or any(map(is_plain, naming.call.address.last.words)))
        if parts := parts_of(item, naming):
            self._update(creation, parts=parts)
        for value in (item.id, *item.other_ids):
            id = RecordId(creation.resource, value)
            address = f"{collection}{value}/" if collection.endswith("/") else f"{collection}/{value}"
            address = address if is_collection else ""
            is_referred = any(each.endswith(f"={value}") for each in creation.references)  # so maybe a parent
            is_referred |= any(value == each.value for each in naming.in_path)
            is_sure = self._bears(item, creation) and not (item.other_ids or is_referred)
            if is_sure and self._is_new(id, creation):
                self._prove(creation, id, address, "", "data")
            else:
                self._propose(creation, [(id, Request("GET", address))], "data")

    def _landing_ids(self, creation: Creation) -> list[RecordId]:
        ids = record_ids(creation.landing, self._marker) if creation.landing else []
        return [id for id in ids if id.resource == creation.resource]

    def _bears(self, item: Item, creation: Creation) -> bool:
        """An edit may have changed what we typed, but not how it begins."""
        if item.is_named_without(self._marker):
            return False
        starts = (self._marker, *map(str.lower, creation.typed))
        return any(" ".join(text.lower().split()).startswith(starts) for text in item.texts)

    def _propose(
        self, creation: Creation, ids: Iterable[tuple[RecordId, Request]], role: Role = "page", at: str = ""
    ) -> None:
        for id, request in ids:
            known = self._ledger.creations[creation.key].candidates
            is_news = id not in known and len(known) < _MOST_CANDIDATES and self._is_new(id, creation)
            if is_news:
                self._update(creation, candidates=(*known, id))
            if is_news or (id in known and id not in self._linked_at):  # the crawl may have ended before
                self._linked_at[id] = at
                self._lead_to(request.url if request.method == "GET" else "", role)

    def _lead_to(self, url: str, role: Role) -> None:
        if url:
            self.hints.append(Hint(url, OWN, role))

    def _prove(
        self, creation: Creation, id: RecordId, address: str, shown_at: str, role: Role = "page"
    ) -> None:
        known = self._ledger.creations[creation.key]
        texts = tuple(each for each in known.typed if "@" in each or not split_suffix(each)[1])
        if () != texts != known.typed and not (known.ids or is_kin(id.resource, known.resource)):
            # This may be the form's file, and the record that has it is still to be found.
            self._update(replace(known, key=uuid4().hex), typed=texts, candidates=(), accepted=False)
        self._update(
            creation,
            ids=(*known.ids, id),
            accepted=True,
            address=known.address or address,
            shown_at=known.shown_at or shown_at,
            proven=known.proven or time.time(),
            confirmed=time.time(),
        )
        self.shown.add(creation.key)
        self._lead_to(address, role)

    def _confirm(self, creation: Creation) -> None:
        self.shown.add(creation.key)
        if not creation.is_fresh:  # a resumed crawl has yet to hear of it
            self._lead_to(creation.address, "page")
        if time.time() - creation.confirmed > PROOF_SECONDS / 10:
            self._update(creation, confirmed=time.time())

    def _shows(self, id: RecordId, url: str, role: Role = "page", as_name: bool = True) -> None:
        """The page or JSON of this id bears the marker. One of another resource must have it for its name."""
        if owner := self._ledger.owner_of(id):
            self._confirm(owner)
            if url and not owner.address:
                self._update(owner, address=url)
            return
        for creation in sorted(
            self._ledger.creations.values(), key=lambda each: not self._is_kind_of(id, each)
        ):
            is_given = (id in creation.candidates and not creation.ids) or self._is_alias(id, creation)
            if is_given and (as_name or id.resource == creation.resource) and self._is_new(id, creation):
                # Its delete may be beside that link. One that names no kind must be on its own page.
                linked_at = self._linked_at.get(id) if noun_of(id.resource) else ""
                self._prove(creation, id, url, linked_at or url, role)
                return

    def _is_kind_of(self, id: RecordId, creation: Creation) -> bool:
        return is_kin(id.resource, creation.resource)

    def _is_alias(self, id: RecordId, creation: Creation) -> bool:
        """As /api/notes/5 is of /notes/5."""
        return (
            creation.is_proven
            and not self._is_within_ours(id)
            and any(
                id.value == value and (self._marker in value or _is_same_kind(id.resource, resource))
                for resource, value in creation.ids
            )
        )

    def _is_within_ours(self, id: RecordId) -> bool:
        """Then its pages have the marker in their titles, whoever made it."""
        return any(self._marker in each for each in id.resource)

    def _lists(self, id: RecordId, address: str, url: str, role: Role, is_its_list: bool = True) -> None:
        """A list has this id beside what we typed. One of recent activity also has records that are gone."""
        if owner := self._ledger.owner_of(id):
            if is_its_list or (url == owner.shown_at and not owner.address):
                self._confirm(owner)
            return
        if creation := self._maker_of(id):
            is_next = url == creation.landing and not self._ledger.was_ours(id)
            if is_its_list or is_next:
                self._prove(creation, id, address, url, role)
            else:
                self._propose(creation, [(id, Request("GET", address))], role)

    def _maker_of(self, id: RecordId) -> Creation | None:
        waiting = [
            each for each in self._ledger.waiting if each.resource == id.resource and self._is_new(id, each)
        ]
        return min(waiting, key=lambda each: id not in each.candidates, default=None)

    def _read_items(self, record: Record, naming: Naming, items: list[Item]) -> None:
        url, now = record.url if record.method == "GET" else "", time.time()
        asked = naming.subjects if len(items) == 1 and not (naming.in_path and naming.tail) else []
        for item in items:
            is_ours = any(self._marker in text.lower() for text in item.texts) and not item.is_old
            is_ours = is_ours and any(self._bears(item, each) for each in self._ledger.creations.values())
            if id := next((id for id in asked if id.value in (item.id, *item.other_ids)), None):
                if is_ours:
                    self._shows(id, url, "data", self._marker in item.name.lower())
                continue
            id = RecordId(naming.resource, item.id)
            if is_ours and not item.other_ids:
                self._lists(id, "", url, "data")
            self._ledger.note_ids([id], now)

    def _read_page(self, record: Record, naming: Naming, page: Page) -> None:
        searched = any(self._marker in value.lower() for value in naming.call.parameters.values("view"))
        if record.method == "GET" and not searched:
            forms = (form for form in page.filled_forms() if not self._adds_within(form))
            edited = {id for id, _ in ids_in(forms, self._marker)}
            for id in naming.subjects:
                in_query = id not in naming.in_path or naming.selects_kind
                is_search = self._marker in id.value and in_query and not self._is_known(id)
                if (id in edited or page.is_titled) and not is_search:
                    self._shows(id, record.url)
        typed = {text for each in self._ledger.creations.values() for text in each.typed}
        shown_at = record.url if record.method == "GET" else record.page
        resources = {id.resource for each in self._ledger.creations.values() for id in each.ids}
        resources |= {each.resource for each in self._ledger.waiting}
        echoes = searched or (record.method == "GET" and bool(naming.marked))
        for around in page.rows(typed):
            for row in around[: 1 if searched else None]:
                requests = (offer.request for offer in row.offers)
                named = [pair for pair in ids_in(requests, self._marker) if pair[0].resource in resources]
                if len({id for id, _ in named}) == 1:
                    id, pages = named[0][0], (each.url for _, each in named if only_shows(each, self._marker))
                    is_ours = row.is_ours and not calls_it_otherwise(row, id, self._marker)
                    if is_ours and (row is around[0] or not echoes):
                        self._lists(id, next(pages, ""), shown_at, "page", naming.resource == id.resource)
                    elif creation := self._maker_of(id):
                        self._propose(creation, [(id, Request("GET", next(pages, "")))])
                if named:
                    break
        for label, link in page.named_links(typed) if self._ledger.waiting else ():
            ids = [pair for pair in ids_in([link], self._marker) if not self._is_filter(pair[0], link)]
            ids = [pair for pair in ids if not self._is_within_ours(pair[0])]
            for pair in ids if only_shows(link, self._marker) else ():
                for creation in self._makers_named(label, pair[0]):
                    self._propose(creation, [pair], at=shown_at)
        for creation, id in self._sweep.finds(page) if self._sweep and record.method == "GET" else ():
            if id in creation.ids:
                self._confirm(creation)
            else:
                self._prove(creation, id, "", shown_at)

    def _makers_named(self, label: str, id: RecordId) -> list[Creation]:
        """Those that typed just this text: of its own kind, or else any that were accepted."""
        typed = [each for each in self._ledger.waiting if was_typed(label, each.typed)]
        kin = [each for each in typed if self._is_kind_of(id, each) and self._is_new(id, each)]
        return kin[:_MOST_MAKERS] or [each for each in typed if each.accepted][-_MOST_MAKERS:]

    def _adds_within(self, form: Request) -> bool:
        """As a refused comment or its draft does, on somebody's page."""
        naming = naming_of(form, self._marker)
        parts = (each.words for each in naming.tail) if naming and naming.in_path else ()
        return any(words.says("create") or words.ends_with("plural") for words in parts)

    def _is_known(self, id: RecordId) -> bool:
        return any(id in (*each.ids, *each.candidates) for each in self._ledger.creations.values())

    def _is_filter(self, id: RecordId, link: Request) -> bool:
        """As in /products?category=5, which lists others' records under the name of ours."""
        naming = naming_of(link, self._marker)
        return (
            naming is not None
            and id not in naming.in_path
            and len(id.resource) > max(len(naming.resource), 1) > 1
        )

    def _note_delete(self, record: Record, naming: Naming, page: Page | None) -> None:
        """Its id may now be given to somebody else, so a delete ends the proof unless it only asks first."""
        if not (owner := self._ledger.subject_among(naming.subjects)):
            return
        if page and record.status == 200:
            forms = (offer.request for offer in page.offers() if offer.request.method == "POST")
            if any(id in owner.ids for id, _ in ids_in(forms, self._marker)):
                return
        self._update(owner, removed=0 < record.status < 400 and naming.deletes_whole, confirmed=0)
        for other in list(self._ledger.creations.values()):
            if other.is_proven and other.time > owner.time:  # it may have gone with this one
                self._update(other, confirmed=0)
