"""Deletes the records that a crawl created, with the application's own requests and the guard's proof."""

from collections.abc import Iterable, Iterator
from dataclasses import replace as changed
from typing import NamedTuple
from urllib.parse import urlencode

from msgspec.structs import replace

from addon.protocol.cause import Cause, Control
from addon.protocol.creation import OVERWROTE, Creation
from addon.protocol.records import Record
from addon.storage.created_records import CreatedRecord, created_records, put_creation, stored_deletes
from addon.storage.store import Store
from dedup import Request
from dedup.urls import origin
from explorer.http.client import Answer
from explorer.relay.own_records import OwnRecords, Sight
from explorer.relay.relay import Relay, as_logged

_UNPROVEN = "nothing proves which record is ours"
_MOST_TRIES = 6
_MOST_QUESTIONS = 2  # pages that ask before they delete


class _Delete(NamedTuple):
    request: Request
    original: Record  # gives the guard its evidence, and the relay the tokens to renew
    kind: object  # the same in each reading of a page, whatever its tokens
    blank: str = ""  # a field in which its form may want the record's name


class Cleanup:
    def __init__(self, relay: Relay, store: Store, plan: "Cleanup | None" = None) -> None:
        """With a `plan` that was run, it deletes what that has listed. Without one, it only reads."""
        relay.policy = replace(relay.policy, cleans_up=True)
        self._relay, self._store = relay, store
        # The newest first, so that a child goes before its parent.
        self._records = created_records(store)[::-1]
        self._plan = plan
        self._deletes = list(store.records(stored_deletes(store)))
        self.planned: list[tuple[CreatedRecord, Request]] = []
        self.deleted: list[CreatedRecord] = []
        self.binned: list[CreatedRecord] = []  # those of them that have left their lists, but keep a page
        self.gone: list[CreatedRecord] = []
        self.left: list[tuple[CreatedRecord, str]] = []

    async def run(self) -> None:
        if not any(each.name for each in self._records):
            self.left = [(each, _UNPROVEN) for each in self._records]
            return
        # A delete that the crawl sent may have been refused, so such a record is looked at too.
        ledger = self._relay.memory.ledger
        for each in reversed(self._records):
            ledger.creations.pop(each.creation.key, None)
            ledger.enter(replace(each.creation, removed=False))
        async with self._relay.running():
            self._own = OwnRecords(self._relay)
            if plan := self._plan:
                records, self.gone, self.left = [each for each, _ in plan.planned], plan.gone, plan.left
            else:
                records = self._records = await self._with_found()
            for record in records:
                if problem := await self._clean(record):
                    self.left.append((record, problem))
        for child in self._left_within(self.deleted):
            self.left.remove(child)
            self._note_removed(child[0], self.deleted)

    async def _with_found(self) -> list[CreatedRecord]:
        """Adds the proofs that the crawl lacked. A form that seemed refused may have made a record too."""
        ledger = self._relay.memory.ledger
        proven = {each.key for each in ledger.creations.values() if each.ids}
        await self._own.search()
        with self._store.transaction():
            for each in ledger.creations.values():
                if each.ids and each.key not in proven:
                    put_creation(self._store, each)
        return created_records(self._store)[::-1]

    def _left_within(self, records: Iterable[CreatedRecord]) -> list[tuple[CreatedRecord, str]]:
        """What was made within these records, and so goes with them."""
        parents = [id for each in records for id in self._current(each).ids]
        return [each for each in self.left if any(id.holds(each[0].creation.resource) for id in parents)]

    async def _clean(self, record: CreatedRecord) -> str:
        """Returns why it is left, if it is."""
        if record.removed and not record.creation.ids:
            self.gone.append(record)
            return ""
        if not (record.name and record.creation.ids):
            return _UNPROVEN
        sight = await self._own.look_at(self._current(record))
        if self._current(record).overwrote:
            return OVERWROTE
        if not sight.is_shown:
            if not (record.removed or sight.is_missing):
                return "it no longer shows the marker, or is gone"
            self._note_removed(record, self.gone)
            return ""
        tried: set[object] = set()
        problem = "no request that deletes it alone was found, or the guard holds it"
        was_listed, is_binned = sight.is_listed, False
        while len(tried) < _MOST_TRIES and not self._current(record).shared:
            if not (delete := await self._next_delete(record, sight, tried)):
                break
            if not self._plan:
                self.planned.append((record, delete.request))
                return ""
            tried.add(delete.kind)
            answer = await self._send(delete, record)
            sight = await self._own.look_at(self._current(record))
            if not sight.is_shown and (sight.is_missing or sight.answers):
                self._note_removed(record, self.deleted)
                return ""
            problem = f"it is still there; the last delete got {answer.status or answer.exchange.reason}"
            if not sight.is_shown:
                return "a delete was sent, but its pages could not be read afterwards"
            is_binned |= was_listed and not sight.is_listed and 0 < answer.status < 400
        if is_binned:
            self._note_removed(record, self.deleted)
            self.binned.append(record)
            return ""
        return self._current(record).shared or problem

    async def _next_delete(self, record: CreatedRecord, sight: Sight, tried: set[object]) -> _Delete | None:
        answers = [*sight.answers, *await self._own.look_within(self._current(record), sight)]
        if not (deletes := self._deletes_of(record, answers, tried)):
            deletes = self._deletes_of(record, await self._own.look_around(self._current(record)), tried)
        return next(iter(deletes), None)

    def _current(self, record: CreatedRecord) -> Creation:
        return self._relay.memory.ledger.creations[record.creation.key]

    def _note_removed(self, record: CreatedRecord, among: list[CreatedRecord]) -> None:
        among.append(record)
        creation = replace(self._current(record), removed=True)
        self._relay.memory.ledger.enter(creation)
        with self._store.transaction():
            put_creation(self._store, creation)

    async def _send(self, delete: _Delete, record: CreatedRecord) -> Answer:
        for _ in range(_MOST_QUESTIONS + 1):
            answer = (await self._relay.send(delete.request, delete.original)).answer
            if answer.status != 200:
                break
            self._own.observe(delete.request, answer)  # the page that asks may list what else would go
            asked = (each for each in self._offered(answer, record, delete) if each.request.method == "POST")
            if not (following := next(self._proven(asked, record), None)):
                break
            delete = following
        return answer

    def _deletes_of(self, record: CreatedRecord, answers: list[Answer], tried: set[object]) -> list[_Delete]:
        """What its pages offer now, what the crawl saw for it or a sibling, and last an API's DELETE."""
        offered = (delete for answer in answers for delete in self._offered(answer, record))
        found = self._proven((*offered, *self._logged(record), *self._by_convention(record, answers)), record)
        found = (each for each in found if each.kind not in tried)
        return sorted(found, key=lambda each: self._own.removal.unlikelihood(each.request, bool(each.blank)))

    def _proven(self, deletes: Iterable[_Delete], record: CreatedRecord) -> Iterator[_Delete]:
        removal, creation = self._own.removal, self._current(record)
        for each in deletes:
            if removal.deletes(each.request, each.original.cause_again, creation):
                yield from _with_name(each, creation)

    def _offered(
        self, answer: Answer, record: CreatedRecord, before: _Delete | None = None
    ) -> Iterator[_Delete]:
        page = answer.exchange.url
        opener = before.original.cause_again.control if before else None
        headers = (*self._relay.page_request(page).headers, ("Referer", page))
        offers = (
            self._own.removal.offers(page, answer.content) if "html" in answer.exchange.content_type else ()
        )
        for request, label, _, blank, is_scripted in offers:
            if is_scripted and request.method == "POST" and not self._own.removal.token_in(request):
                yield from self._like_create(request, record)
                continue
            is_link = request.method == "GET"
            control = Control(label, element="link" if is_link else "button")
            cause = Cause("action", page, event="click", control=control, earlier=(opener,) if opener else ())
            sender = () if is_link else (("Origin", origin(page)),)
            # Its tokens are fresh, so the original has none to renew.
            original = Record.of(Request(request.method, request.url.partition("?")[0]), cause)
            sent = changed(request, headers=(*headers, *sender, *request.headers))
            yield _Delete(sent, original, (request.method, original.url, label), blank)

    def _logged(self, record: CreatedRecord) -> Iterator[_Delete]:
        creation = self._current(record)
        for stored in self._deletes:
            original = replace(stored, outcome="delivered", risk="", status=0)
            is_guess = original.cause == "hint"
            if is_guess:  # an API's description is the application's own word
                original = replace(original, evidence=None)
            for request in self._own.removal.aimed_at(creation, logged := as_logged(stored)):
                if is_guess and request.method != "GET":
                    yield from self._like_create(request, record)
                    continue
                page = stored.page if request == logged else creation.shown_at or creation.page
                yield _Delete(request, replace(original, page=page), (request.url, request.body))

    def _by_convention(self, record: CreatedRecord, answers: list[Answer]) -> Iterator[_Delete]:
        address = self._current(record).address
        if self._own.removal.has_own_path(self._current(record)) and any(
            each.exchange.url == address and "json" in each.exchange.content_type for each in answers
        ):
            yield from self._like_create(Request("DELETE", address), record)

    def _like_create(self, request: Request, record: CreatedRecord) -> Iterator[_Delete]:
        """No page has sent this one, so it takes its headers and their tokens from the record's create."""
        for create in self._store.records([record.request_id]):
            token = self._own.removal.token_in(create.request)
            if token and (request.method != "POST" or "urlencoded" not in request.header("content-type")):
                return  # some servers end the session of a write that lacks its token
            headers = [each for each in as_logged(create).headers if each[0].lower() != "content-type"]
            headers += [each for each in request.headers if each[0].lower() == "content-type"]
            sent = _with_fields(changed(request, headers=tuple(headers)), token)
            original = replace(create, evidence=None, risk="", status=0)
            yield _Delete(sent, original, (request.method, request.url, request.body))

    def plan(self) -> Iterator[str]:
        if not self._records:
            yield "The crawl created no record."
            return
        yield f"To delete: {len(self.planned)}"
        yield from (
            f"  {_name(record)}: {request.method} {request.url[:120]}" for record, request in self.planned
        )
        if within := self._left_within(record for record, _ in self.planned):
            yield f"To go with those, as they lie within them: {len(within)}"
        yield from self._rest("To leave", [each for each in self.left if each not in within])

    def summary(self) -> Iterator[str]:
        yield f"Deleted: {len(self.deleted)}"
        yield from (f"  {_name(record)}: the application keeps it out of its lists" for record in self.binned)
        yield from self._rest("Left", self.left)

    def _rest(self, title: str, left: list[tuple[CreatedRecord, str]]) -> Iterator[str]:
        if self.gone:
            yield f"Gone already: {len(self.gone)}"
        yield f"{title}: {len(left)}"
        yield from (f"  {_name(record)}: {problem}" for record, problem in left)


def _with_fields(request: Request, fields: list[tuple[str, str]]) -> Request:
    return changed(request, body=b"&".join(filter(None, (request.body, urlencode(fields).encode()))))


def _with_name(delete: _Delete, creation: Creation) -> Iterator[_Delete]:
    """A form may ask for the name of what it deletes, as it was typed or as its address has it."""
    for name in dict.fromkeys((creation.name, creation.name.lower())) if delete.blank else ():
        yield delete._replace(
            request=_with_fields(delete.request, [(delete.blank, name)]), kind=(delete.kind, name)
        )
    yield delete


def _name(record: CreatedRecord) -> str:
    return f"{record.name[:40]!r} at {record.address[:120]}" if record.name else record.address[:120]
