"""Lets a scan test the edits of records that the crawl created, for as long as those stay proven ours."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import NoReturn

from addon.exports import Selection, Target
from addon.protocol.creation import OWN_RECORD, PROOF_SECONDS
from addon.protocol.records import Record
from dedup import parameters
from explorer.relay.own_records import OwnRecords
from explorer.relay.relay import Relay, as_logged


class OwnEdits:
    def __init__(self, relay: Relay, selection: Selection) -> None:
        self._relay, self._records = relay, OwnRecords(relay)
        records = (entry.record for entry in filter(selection.passes_filters, relay.entries))
        self._owners = {
            record.id: owner
            for record in records
            if (record.rule, record.risk) == (OWN_RECORD, "edit") and "edit" not in relay.policy.risks
            if (owner := self._records.removal.owner_of(record.request))
        }
        relay.clearance.own_edits = frozenset(self._owners)

    def __contains__(self, record: Record) -> bool:
        return record.id in self._owners

    async def prove(self) -> None:
        for creation in {each.key: each for each in self._owners.values()}.values():
            await self._records.look_at(creation)

    async def keep_proven(self) -> NoReturn:
        while True:
            await asyncio.sleep(PROOF_SECONDS / 5)
            await self.prove()

    def without_ids(self, targets: Iterable[Target]) -> Iterator[Target]:
        """With a payload in its id, a request would be about another record, and be held."""
        for target in targets:
            if not (owner := self._owners.get(target.entry.record.id)):
                yield target
            elif target.ending != "-path":
                values = {id.value for id in owner.ids}
                names = (each.name for each in parameters(target.request) if each.value in values)
                ids = {part for name in names for part in (name, name.rpartition(".")[2].removesuffix("[]"))}
                if inputs := tuple(name for name in target.inputs if name not in ids):
                    yield target._replace(inputs=inputs, skipped=target.skipped | ids)

    async def restore(self, record: Record) -> None:
        """The last payload may have taken the marker's place, and then cleanup would leave the record."""
        if record in self:
            await self._relay.send(as_logged(record), record)
