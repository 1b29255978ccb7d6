"""Reads the pages of a record that the crawl created, to see whether it is still there and still ours."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from addon.guard import Removal, Witness
from addon.protocol.cause import Cause, Control
from addon.protocol.creation import Creation
from addon.protocol.records import Record
from dedup import Request
from explorer.http.client import Answer
from explorer.relay.relay import Relay, as_logged

_MOST_LISTS = 3
_MOST_REDIRECTS = 3
_MOST_INNER_PAGES = 20

_Read = tuple[Request, Record | None]  # and the logged request that it was made from


class Sight(NamedTuple):
    is_shown: bool  # with the marker, under its id
    is_listed: bool  # by a page other than its own
    is_missing: bool  # its own address answers 404 or 410
    answers: list[Answer]  # of the pages that could be read


class OwnRecords:
    """What it sees renews the proof that the relay's guard goes by."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._witness = Witness(relay.memory.ledger, relay.policy.marker, sweeps=True)
        self.removal = Removal(relay.policy, relay.memory)

    async def search(self) -> None:
        """Looks for the records that the crawl left unproven, where their forms stood and in their lists."""
        ledger, read = self._relay.memory.ledger, set()
        for creation in ledger.waiting:
            for request, original in (*self._reads(creation), *self._around(creation)):
                if request.url not in read:
                    read.add(request.url)
                    await self._read(request, original)
                # These are the pages of records that may be ours.
                leads, self._witness.hints = self._witness.hints, []
                for url in {hint.url for hint in leads} - read:
                    read.add(url)
                    await self._read(self._relay.page_request(url), None)

    async def look_within(self, creation: Creation, sight: Sight) -> list[Answer]:
        """Reads what lies below its address. That may show others' records, or have its delete."""
        reads = {
            request.url.partition("?")[0]: (request, original)
            for request, original in self._inner(creation, sight)
        }
        return await self._read_all(islice(reads.values(), _MOST_INNER_PAGES))

    def _inner(self, creation: Creation, sight: Sight) -> Iterator[_Read]:
        """Its page's links, and what scripts read of it or a sibling."""
        for answer in sight.answers:
            if "html" in answer.exchange.content_type:
                for offer in self.removal.offers(answer.exchange.url, answer.content):
                    if offer.is_link and self.removal.reads_within(offer.request, creation):
                        request = self._relay.page_request(offer.request.url)
                        cause = Cause(
                            "link", answer.exchange.url, control=Control(offer.label, element="link")
                        )
                        yield request, Record.of(request, cause)  # so that the guard hears its label
        for record in self._logged_reads:
            if record.method == "GET" and "json" in record.content_type:
                for request in self.removal.aimed_at(creation, as_logged(record)):
                    if self.removal.reads_within(request, creation):
                        yield request, record

    async def look_at(self, creation: Creation) -> Sight:
        ledger, answers = self._relay.memory.ledger, []
        shown = listed = missing = denied = False
        for request, original in self._reads(creation):
            answer = await self._read(request, original)
            shows = creation.key in self._witness.shown
            shown |= shows
            listed |= shows and answer.exchange.url.partition("?")[0] != creation.address.partition("?")[0]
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
        return Sight(shown and not denied, listed, missing, answers)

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

    def _reads(self, creation: Creation) -> list[_Read]:
        """Its own page, the one that proved it, and the lists of its kind."""
        pages = self._pages(creation.address, creation.shown_at, creation.landing)
        urls = {request.url for request, _ in pages}
        return [*pages, *self._lists(creation, self.removal.reads_kind_of, but=urls)]

    def _around(self, creation: Creation) -> list[_Read]:
        """The page of its form, and the lists of kindred resources."""
        return [*self._pages(creation.page), *self._lists(creation, self.removal.may_list)]

    async def look_around(self, creation: Creation) -> list[Answer]:
        """Its delete may be in a list that its own page has no link to."""
        return await self._read_all(self._around(creation))

    async def _read_all(self, reads: Iterable[_Read]) -> list[Answer]:
        answers = [await self._read(*each) for each in reads]
        return [each for each in answers if each.status == 200]

    def _pages(self, *urls: str) -> list[_Read]:
        return [(self._relay.page_request(url), None) for url in dict.fromkeys(filter(None, urls))]

    def _lists(
        self, creation: Creation, fits: Callable[[Request, Creation], bool], but: Collection[str] = ()
    ) -> list[_Read]:
        lists = (each for each in self._logged_reads if each.url not in but and fits(each.request, creation))
        return [
            (as_logged(each), each) for each in sorted(lists, key=lambda each: len(each.url))[:_MOST_LISTS]
        ]

    @cached_property
    def _logged_reads(self) -> list[Record]:
        records = (entry.record for entry in self._relay.entries if entry.record.status == 200)
        return [each for each in records if not (each.risky or self._relay.clearance.may_create(each))]
