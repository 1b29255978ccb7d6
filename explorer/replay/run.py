"""Chooses what to replay, sends it, and stores what came of it."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from addon.exports import risk_kind
from addon.guard import Memory
from addon.protocol.messages import Teach
from addon.protocol.records import Gap, Record
from addon.storage.queries import put_replay
from addon.storage.regroup import kept
from addon.storage.store import Store
from dedup.urls import origin
from explorer.auth.captured import stored_session
from explorer.auth.given_cookies import GivenCookies
from explorer.auth.session import Session
from explorer.engine.connection import Connection
from explorer.engine.preflight import Preflight
from explorer.errors import UserError, printable
from explorer.http.cookies import Cookies
from explorer.replay.refresh import tokens_in
from explorer.replay.sender import Replayed, Sender
from explorer.settings import Settings

_READERS = 8
_MOST_LISTED = 5


class Replay:
    def __init__(self, settings: Settings, store: Store, risks: Collection[str], new_cookies: bool) -> None:
        self._store = store
        self._results: list[Replayed] = []
        self._gaps: list[Gap] = []
        self._left_out = Counter[str]()
        self._records = list(self._choose(risks))
        if not self._records:
            raise UserError(f"{store.folder} holds no request to replay. --risky KIND adds the risky ones.")
        origins = store.get("origins") or dict.fromkeys(origin(record.url) for record in self._records)
        self._settings = replace(settings, mode="static", urls=settings.urls or tuple(origins))
        # The proxy passes on a response's body only when it is to be stored.
        policy = settings.policy(tuple(origins), store.get("marker") or "")
        self._policy = replace(policy, store_pages=True, risks=tuple(risks))
        self._cookies = Cookies()
        self._cookies.add(stored_session(store))
        self._given = GivenCookies(settings if new_cookies else Settings(), policy)
        self._given.add_to(self._cookies)

    async def run(self) -> None:
        settings = self._settings
        connection = await Connection.open(settings, self._cookies, None)
        try:
            await connection.proxy.ask(Teach(tuple(Memory.of(self._store.records()).lessons)))
            preflight = Preflight(settings, self._policy, connection.client, signs_in=True)
            self._cookies.session_check.start = (await preflight.start_urls())[0]
            self._given.check_settled(preflight.policy)
            session = Session(settings, preflight.policy, connection.client, connection.browser)
            await session.sign_in()
            sender = Sender(session)
            # The others go one by one: a token may be good for one use, and a deletion spoils a read.
            reads = (record for record in self._records if _is_plain_read(record))
            await asyncio.gather(*(self._send_all(sender, reads) for _ in range(_READERS)))
            others = [record for record in self._records if not _is_plain_read(record)]
            await self._send_all(
                sender, sorted(others, key=lambda record: (record.risk == "delete", record.risky))
            )
            self._gaps = session.take_gaps()
        finally:
            await connection.close()

    def summary(self) -> Iterator[str]:
        sent = [each for each in self._results if each.status]
        changed = [each for each in sent if not each.matches]
        yield f"Replayed: {len(sent)}. Answered as before: {len(sent) - len(changed)}."
        yield from _listing(
            "Answered differently",
            [f"{_name(each)}: {each.stored.status} then, {each.status} now" for each in changed],
        )
        unsent = (each for each in self._results if not each.status)
        yield from _listing("Not delivered", [f"{_name(each)}: {each.answer.reason}" for each in unsent])
        yield from _listing("Session", [f"{gap.page}: {gap.detail}" for gap in self._gaps])
        if self._left_out:
            listing = ", ".join(f"{count} {kind}" for kind, count in self._left_out.most_common())
            yield f"Left out: {listing}. --risky KIND adds a risky kind."

    def _choose(self, risks: Collection[str]) -> Iterator[Record]:
        for entry in kept(self._store):
            record = entry.record
            if not record.url.startswith("http") or record.request.header("upgrade"):
                self._left_out["WebSocket"] += 1
            elif (kind := risk_kind(record)) and kind not in risks:
                self._left_out[kind] += 1
            else:
                yield record

    async def _send_all(self, sender: Sender, records: Iterable[Record]) -> None:
        for record in records:
            self._results.append(result := await sender.replay(record))
            put_replay(self._store, record.id, result.sent, result.status, result.matches)


def _is_plain_read(record: Record) -> bool:
    return record.method == "GET" and not record.risky and not tokens_in(record.request)


def _name(result: Replayed) -> str:
    return f"{result.stored.method} {result.stored.url[:120]}"


def _listing(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"{title}: {len(lines)}"
        yield from (f"  {printable(line)}" for line in lines[:_MOST_LISTED])
