"""Chooses what to replay, sends it, and stores what came of it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from addon.exports import Selection, risk_kind
from addon.protocol.records import Record
from addon.storage.queries import put_replay
from addon.storage.store import Store
from dedup.request import header_value
from dedup.structure import fields_of
from explorer.errors import UserError, printable
from explorer.http.client import Answer
from explorer.relay.refresh import tokens_in
from explorer.relay.relay import Relay, as_logged
from explorer.relay.session import is_as_before
from explorer.system.concurrency import run_all

_READERS = 8


class Replayed(NamedTuple):
    stored: Record
    answer: Answer

    @property
    def matches(self) -> bool:
        return is_as_before(self.stored, self.answer.exchange)


class Replay:
    def __init__(self, relay: Relay, store: Store, selection: Selection) -> None:
        self._relay, self._store = relay, store
        self._results: list[Replayed] = []
        self._left_out = Counter[str]()
        self._records = list(self._choose(selection))
        if not self._records:
            raise UserError(f"{store.folder} holds no request to replay. --risky KIND adds the risky ones.")

    async def run(self) -> None:
        async with self._relay.running():
            # The others go one by one: a token may be good for one use, and a deletion spoils a read.
            reads = (record for record in self._records if _is_plain_read(record))
            await run_all(*(self._send_all(reads) for _ in range(_READERS)))
            others = [record for record in self._records if not _is_plain_read(record)]
            await self._send_all(sorted(others, key=lambda record: (record.risk == "delete", record.risky)))

    def summary(self) -> Iterator[str]:
        sent = [each for each in self._results if each.answer.status]
        changed = [each for each in sent if not each.matches]
        yield f"Replayed: {len(sent)}. Answered as before: {len(sent) - len(changed)}."
        yield from _listing(
            "Answered differently", [f"{_name(each)}: {_difference(each)}" for each in changed]
        )
        unsent = (each for each in self._results if not each.answer.status)
        yield from _listing(
            "Not delivered", [f"{_name(each)}: {each.answer.exchange.reason}" for each in unsent]
        )
        if self._left_out:
            listing = ", ".join(f"{count} {kind}" for kind, count in self._left_out.most_common())
            yield f"Left out: {listing}. --risky KIND adds a risky kind."

    def _choose(self, selection: Selection) -> Iterator[Record]:
        for entry in filter(selection.passes_filters, self._relay.entries):
            record = entry.record
            if not record.url.startswith("http") or record.request.header("upgrade"):
                self._left_out["WebSocket"] += 1
            elif (kind := risk_kind(record)) and kind not in self._relay.policy.risks:
                self._left_out[kind] += 1
            else:
                yield record

    async def _send_all(self, records: Iterable[Record]) -> None:
        for record in records:
            sent, answer, _ = await self._relay.send(as_logged(record), record)
            self._results.append(result := Replayed(record, answer._replace(body=b"")))
            put_replay(self._store, record.id, sent, answer.status, result.matches)


def _difference(result: Replayed) -> str:
    stored, now = result.stored, result.answer.exchange
    if stored.status != now.status:
        return f"{stored.status or 'no answer'} then, {now.status} now"
    if now.location:
        return f"it led to {header_value(stored.response_headers, 'location')} then, to {now.location} now"
    if stored.content_type != now.content_type:
        return f"{stored.content_type} then, {now.content_type} now"
    if now.has_login_form and not stored.asks_password:
        return "it asks for a password now"
    if fields_of(stored.structure or 0) != fields_of(now.structure or 0):
        return "it has other form fields now"
    return "it has other keys now" if "json" in now.content_type else "it has another layout now"


def _is_plain_read(record: Record) -> bool:
    return record.method == "GET" and not record.risky and not tokens_in(record.request)


def _name(result: Replayed) -> str:
    return f"{result.stored.method} {result.stored.url[:120]}"


def _listing(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"{title}: {len(lines)}"
        yield from (f"  {printable(line)}" for line in lines)
