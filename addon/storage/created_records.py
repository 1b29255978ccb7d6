"""The records that a crawl created in the application."""

from typing import NamedTuple

import msgspec

from addon.guard.owned.ledger import Ledger
from addon.guard.owned.naming import naming_of
from addon.guard.owned.witness import Witness
from addon.protocol.creation import Creation, RecordId
from addon.protocol.records import Record
from addon.storage.store import Store, encode_json

_PREFIX = "created "  # of their names in the meta table


class CreatedRecord(NamedTuple):
    name: str  # what was typed into its first field; empty if the form had no room for the marker
    address: str  # its own page, or else the page that lists it, or where its create led or went
    request_id: int  # of the create
    removable: bool  # it is proven ours, and the crawl has seen how such a record is deleted
    removed: bool
    creation: Creation


def put_creation(store: Store, creation: Creation) -> None:
    """Leaves the transaction to its caller."""
    store.db.execute("REPLACE INTO meta VALUES (?, ?)", (_PREFIX + creation.key, encode_json(creation)))


def stored_creations(store: Store) -> list[Creation]:
    """The application may have changed since, so each must show its marker again before it is touched."""
    rows = store.db.execute("SELECT value FROM meta WHERE name GLOB ?", (f"{_PREFIX}*",))
    creations = (msgspec.json.decode(value, type=Creation) for (value,) in rows)
    return sorted(
        (msgspec.structs.replace(each, confirmed=0) for each in creations), key=lambda each: each.time
    )


def created_records(store: Store) -> list[CreatedRecord]:
    """Every accepted create, proven or not, and no search or refused form; the oldest first."""
    marker = store.get("marker") or ""
    query = "SELECT id FROM requests WHERE outcome = 'delivered' AND cause IN ('action', 'hint')"
    sent = list(store.records([id for (id,) in store.db.execute(query)]))
    deletable = {id.resource for ids in stored_deletes(store).values() for id in ids}
    found = []
    for each in stored_creations(store) or _read_from(store, sent, marker):
        alike = (record for record in sent if (record.method, record.url) == (each.method, each.url))
        create = min(alike, key=lambda record: abs(record.time - each.time), default=None)
        if each.accepted:
            address = each.address or each.shown_at or each.landing or each.url
            removable = (
                each.is_proven and not each.shared and any(id.resource in deletable for id in each.ids)
            )
            found.append(
                CreatedRecord(each.name, address, create.id if create else 0, removable, each.removed, each)
            )
    return found


def stored_deletes(store: Store) -> dict[int, list[RecordId]]:
    """By the id of each request that deletes, held or not: the records that it may be about."""
    marker = store.get("marker") or ""
    query = "SELECT id FROM requests WHERE risk = 'delete' AND status < 400 AND method != 'WS'"
    records = store.records([id for (id,) in store.db.execute(query)])
    return {each.id: naming.subjects for each in records if (naming := naming_of(each.request, marker))}


def _read_from(store: Store, sent: list[Record], marker: str) -> list[Creation]:
    """For a folder from before creates were stored. It lacks what would prove a record ours."""
    witness = Witness(ledger := Ledger(), marker)
    for record in sent:
        body = store.response_body(record) if record.method != "GET" else None
        # Without its page, a 200 may as well be the form coming back.
        is_unknown = body is None and record.status == 200 and "html" in record.content_type
        if record.method != "GET" and not is_unknown:
            witness.observe(msgspec.structs.replace(record, response_body=body))
    return [msgspec.structs.replace(each, ids=()) for each in ledger.creations.values()]
