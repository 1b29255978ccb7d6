"""Sends one stored request through our own proxy, so that scope, rate and guard hold as in a crawl."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.records import Record
from dedup import Request, alike, url_shape
from dedup.request import header_value
from dedup.urls import origin
from explorer.auth.session import Session
from explorer.replay.refresh import FreshTokens, refreshed, tokens_in
from explorer.tasks.task import SessionRenewed

_MOST_TRIES = 10
# These describe one connection, or ask for an answer that could not be compared.
_DROPPED = frozenset(
    {"host", "content-length", "transfer-encoding", "connection", "keep-alive", "te", "expect", "range"}
)


class Replayed(NamedTuple):
    stored: Record
    sent: Request
    answer: Exchange

    @property
    def status(self) -> int:
        return self.answer.status if self.answer.outcome == "delivered" else 0

    @property
    def matches(self) -> bool:
        stored, answer = self.stored, self.answer
        if stored.outcome != "delivered" or not stored.status:  # there is nothing to compare with
            return 0 < self.status < 400
        if self.status != stored.status:
            return False
        if answer.location:
            return url_shape(answer.location) == url_shape(_location(stored))
        return (
            stored.structure is None or answer.structure is None or alike(stored.structure, answer.structure)
        )


def _location(record: Record) -> str:
    return urljoin(record.url, header_value(record.response_headers, "location"))


class Sender:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._cookies = session.client.cookies
        session.client.proxy.events.subscribe(self._receive)
        self._wire: dict[tuple[str, str], Record | None] = {}

    def _receive(self, event: object, _: object) -> None:
        """The proxy's record has the request as it left, and the body of the answer."""
        if isinstance(event, Record) and (event.method, event.url) in self._wire:
            self._wire[event.method, event.url] = event

    async def replay(self, record: Record) -> Replayed:
        session = self._session
        for _ in range(_MOST_TRIES):
            async with session.working():
                generation = session.generation
                with suppress(SessionRenewed):
                    request = await self._refresh(record, generation)
                    answer, wire = await self._send(request, record.cause_again, generation)
                    return Replayed(record, wire.request if wire else request, answer)
        lost = Exchange(0, record.method, record.url, "failed", "the session was lost every time")
        return Replayed(record, record.request, lost)

    async def _refresh(self, record: Record, generation: int) -> Request:
        tokens = self._cookies.session_check.tokens.get(origin(record.url), {})
        headers = tuple(
            (name, tokens.get(name.lower(), value))
            for name, value in record.headers
            if name.lower() not in _DROPPED
        )
        request = Request(record.method, record.url, headers, record.body)
        if not tokens_in(request):
            return request
        page, wire = record.page.partition("#")[0], None
        if page.startswith("http") and self._session.scope.contains(page):
            cookie = tuple(header for header in headers if header[0].lower() == "cookie")
            _, wire = await self._send(Request("GET", page, cookie), Cause(kind="link"), generation)
        body = (wire and wire.response_body) or b""
        return refreshed(
            request, FreshTokens(record.url, page, body, await self._cookies.header_for(record.url))
        )

    async def _send(self, request: Request, cause: Cause, generation: int) -> tuple[Exchange, Record | None]:
        key = request.method, request.url
        self._wire[key] = None
        answer = await self._session.client.send(request, cause)
        wire = self._wire.pop(key, None)
        await self._session.check([answer], generation, request.url)
        return answer, wire
