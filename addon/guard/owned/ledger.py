"""The crawl's creates and the ids that are proven ours, beside those that the application showed earlier."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from addon.guard.calls import Call, calls_of
from addon.guard.owned.homes import Homes
from addon.guard.owned.naming import noun_of, record_ids
from addon.protocol.creation import Creation, RecordId
from addon.protocol.records import Record


def is_serial(value: str) -> bool:
    """Whether it is a number that is likely to be given out in order. Longer ones may be random."""
    return value.isdecimal() and len(value) < 7


def is_above(id: RecordId, other: RecordId) -> bool:
    """Whether it was given out after the other."""
    are_serial = id.resource == other.resource and is_serial(id.value) and is_serial(other.value)
    return are_serial and int(id.value) > int(other.value)


def _fields_of(call: Call) -> frozenset[str]:
    given = call.parameters.of("data", "filter", "unset", "reference", "language")
    fields = {each.name for each in given if each.place != "query"}
    return frozenset(fields and (*fields, *call.names))


class Ledger:
    def __init__(self) -> None:
        self.creations: dict[str, Creation] = {}
        self._homes = Homes()
        self._owners: dict[RecordId, str] = {}
        self._site_wide: dict[frozenset[str], set[object]] = {}  # by its fields: the pages that sent it
        # When each was first seen. URLs are read only once a create needs them, so that a crawl pays little.
        self._unread: dict[str, float] = {}
        self._seen: dict[tuple[str, ...], dict[str, float]] = {}

    def enter(self, creation: Creation) -> bool:
        """Returns whether it was news. Of two workers' versions, a doubt or a removal is never lost."""
        if known := self.creations.get(creation.key):
            newer = creation if creation.version > known.version else known
            shared, removed = known.shared or creation.shared, known.removed or creation.removed
            overwrote = known.overwrote or creation.overwrote
            creation = replace(newer, shared=shared, removed=removed, overwrote=overwrote)
            if creation == known:
                return False
        self.creations[creation.key] = creation
        self._homes.note_record(creation)
        for id in creation.ids:
            if not (creation.removed and id in self._owners):
                self._owners[id] = creation.key
        return True

    @property
    def waiting(self) -> list[Creation]:
        """The creates that have no record yet; the likeliest to have made one first."""
        waiting = (each for each in self.creations.values() if each.typed and not each.ids)
        return sorted(waiting, key=lambda each: (not each.accepted, each.time))

    def was_given(self, value: str) -> bool:
        """Whether the application gave this id for a create of ours. A number may be any other kind's too."""
        given = (id.value for each in self.creations.values() for id in (*each.ids, *each.candidates))
        return not value.isdecimal() and value in given

    def owner_of(self, id: RecordId) -> Creation | None:
        """However long ago it was proven."""
        creation = self.creations.get(self._owners.get(id, ""))
        return creation if creation and creation.is_proven and id in creation.ids else None

    def subject_among(self, ids: Iterable[RecordId]) -> Creation | None:
        """Of two records of ours in one request, the older is the parent."""
        return max(filter(None, map(self.owner_of, ids)), key=lambda each: each.time, default=None)

    def is_spare(self, creation: Creation) -> bool:
        """Whether it is the second of its resource to be proven."""
        alike = (each for each in self.creations.values() if each.ids and each.resource == creation.resource)
        return [each.key for each in sorted(alike, key=lambda each: each.proven)][1:2] == [creation.key]

    def note_held(self, record: Record) -> None:
        """Learns the forms that go to their own page even where that is about no record, old or new."""
        is_filled = record.cause_again.form in ("filled", "partly")  # its record may go by a name
        if not is_filled and record.url.partition("?")[0] == record.page.partition("?")[0]:
            for call in calls_of(record.request):
                is_aimed = call.parameters.has("record", "rows") or record_ids(record.url, "")
                adds = call.address.says("create", "edit") or call.address.last.ends_with("plural")
                if not (is_aimed or adds):
                    self._site_wide.setdefault(_fields_of(call), set()).add(call.address.last)

    def is_site_wide(self, call: Call) -> bool:
        """The settings of somebody's project are the same page as those of ours, and do not count."""
        pages = self._site_wide.get(fields, set()) if (fields := _fields_of(call)) else set()
        return bool(pages - {call.address.last})

    def note_url(self, url: str, seen: float) -> None:
        self._unread.setdefault(url, seen)
        self._homes.note_url(url)

    def has_own_form(self, page: str, action: str, marker: str) -> bool:
        """Whether the crawl can send this form of somebody's record within a record of its own."""
        homes = (self.creations[key] for key in self._homes.with_form(page, action, marker))
        return any(each.is_proven and each.is_fresh for each in homes)

    def note_ids(self, ids: Iterable[RecordId], seen: float) -> None:
        for resource, value in ids:
            known = self._seen.setdefault(resource, {})
            known[value] = min(seen, known.get(value, seen))

    def is_new(self, id: RecordId, creation: Creation, marker: str) -> bool:
        """Whether nothing shows that it was there before the create: not itself, nor a higher number."""
        return not any(
            value == id.value or is_above(id._replace(value=value), id)
            for value in self._seen_before(id.resource, creation.time, marker)
        )

    def highest_before(self, creation: Creation, marker: str) -> int:
        seen = self._seen_before(creation.resource, creation.time, marker)
        return max(map(int, filter(is_serial, seen)), default=0)

    def was_ours(self, id: RecordId) -> bool:
        return id in self._owners and self.creations[self._owners[id]].removed

    def _seen_before(self, resource: tuple[str, ...], moment: float, marker: str) -> Iterator[str]:
        noun = noun_of(resource)
        for url in [url for url in self._unread if noun in url.lower()]:
            self.note_ids(record_ids(url, marker), self._unread.pop(url))
        for value, seen in self._seen.get(resource, {}).items():
            if seen < moment and not self.was_ours(RecordId(resource, value)):  # its id may be used again
                yield value
