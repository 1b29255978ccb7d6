"""Reads the pages of a record that the crawl created, to see whether it is still there and still ours."""

from typing import NamedTuple

from msgspec.structs import replace

from addon.guard import Removal, Witness
from addon.protocol.cause import Cause
from addon.protocol.creation import Creation
from addon.protocol.records import Record
from dedup import Request
from explorer.http.client import Answer
from explorer.relay.relay import Relay, as_logged

_MOST_LISTS = 3
_MOST_REDIRECTS = 3


class Sight(NamedTuple):
    is_shown: bool  # with the marker, under its id
    is_missing: bool  # its own address answers 404 or 410
    answers: list[Answer]  # of the pages that could be read


class OwnRecords:
    """What it sees renews the proof that the relay's guard goes by."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._witness = Witness(relay.memory.ledger, relay.policy.marker)
        self.removal = Removal(relay.policy, relay.memory)

    async def look_at(self, creation: Creation) -> Sight:
        ledger, shown, missing, denied, answers = self._relay.memory.ledger, False, False, False, []
        for request, original in self._reads(creation):
            answer = await self._read(request, original)
            shows = creation.key in self._witness.shown
            shown |= shows
            if request.url == creation.address and not shows:
                # Its own page outweighs a list, whose messages may be old.
                missing = answer.status in (404, 410)
                is_there = answer.status == 200 and answer.exchange.url == request.url
                denied = not (is_there and creation.key not in self._witness.bare)
            if answer.status == 200:
                answers.append(answer)
        known = ledger.creations[creation.key]
        if known.address != creation.address:  # it has only now been proven
            return await self.look_at(known)
        if denied or not shown:
            ledger.enter(replace(known, version=known.version + 1, confirmed=0))
        return Sight(shown and not denied, missing, answers)

    async def _read(self, request: Request, original: Record | None) -> Answer:
        for _ in range(_MOST_REDIRECTS):
            answer = (await self._relay.send(request, original)).answer
            self.observe(request, answer)
            if not answer.exchange.location:
                break
            request, original = self._relay.page_request(answer.exchange.location), None
        return answer

    def observe(self, request: Request, answer: Answer) -> None:
        exchange = answer.exchange
        record = Record.of(request, Cause("replay"), outcome=exchange.outcome, status=answer.status)
        self._witness.observe(
            replace(record, content_type=exchange.content_type, response_body=answer.content)
        )

    def _reads(self, creation: Creation) -> list[tuple[Request, Record | None]]:
        """Its own page, the one that proved it, and the lists of its kind."""
        lists = (
            record
            for record in (entry.record for entry in self._relay.entries)
            if record.status == 200
            and not (record.risky or self._relay.clearance.may_create(record))
            and self.removal.reads_kind_of(record.request, creation)
        )
        urls = dict.fromkeys(filter(None, (creation.address, creation.shown_at, creation.landing)))
        others = sorted((each for each in lists if each.url not in urls), key=lambda each: len(each.url))
        pages = [(self._relay.page_request(url), None) for url in urls]
        return [*pages, *((as_logged(each), each) for each in others[:_MOST_LISTS])]
