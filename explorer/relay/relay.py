"""Sends a request like one in the log, with a live session and fresh tokens, and all else as it came."""

from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple, Self

from msgspec.structs import replace

from addon.guard import Memory
from addon.protocol.events import Exchange, Outcome
from addon.protocol.records import Entry, Record
from addon.scope import Patterns
from addon.storage.created_records import stored_creations
from addon.storage.queries import has_manual_requests
from addon.storage.regroup import kept
from addon.storage.store import Store
from addon.system.collector import settle_gc
from dedup import Request
from dedup.urls import origin
from dedup.vocabulary import NAMES
from explorer.auth.captured import stored_session
from explorer.auth.given_cookies import GivenCookies, not_yet_taken
from explorer.engine.connection import Connection
from explorer.engine.preflight import Preflight
from explorer.errors import UserError
from explorer.http.client import Answer
from explorer.http.cookies import Cookies
from explorer.http.session_check import kind_of
from explorer.http.user_agent import user_agent_for
from explorer.relay.content import content_of
from explorer.relay.credentials import LiveCredentials, cookie_pairs
from explorer.relay.identity import Identity
from explorer.relay.originals import Clearance, Originals
from explorer.relay.refresh import Token, refreshed
from explorer.relay.session import NoSession, RelaySession, is_as_before
from explorer.relay.tokens import TokenSupply
from explorer.settings import settings_from

_MOST_TRIES = 6
_MOST_PAGES_TRIED = 12
_MOST_REDIRECTS = 3
_PAGE_TYPES = "text/html,application/json;q=0.9,*/*;q=0.8"
# These describe one connection, or ask for an answer that could not be compared.
_DROPPED = frozenset(
    {"host", "content-length", "transfer-encoding", "connection", "keep-alive", "te", "expect", "range"}
)


class Relayed(NamedTuple):
    sent: Request
    answer: Answer
    risk: str = ""  # for which it was held


def as_logged(record: Record) -> Request:
    headers = tuple(header for header in record.headers if header[0].lower() not in _DROPPED)
    return Request(record.method, record.url.partition("#")[0], headers, record.body)


def _unsent(request: Request, outcome: Outcome, reason: str) -> Answer:
    return Answer(Exchange(0, request.method, request.url, outcome, reason))


class Relay:
    def __init__(self, store: Store, identity: Identity, risks: Collection[str] = ()) -> None:
        self.entries: list[Entry] = kept(store)
        records = list(store.records())
        if not (
            origins := store.get("origins") or [origin(each.url) for each in records if each.url[0] == "h"]
        ):
            raise UserError(f"{store.folder} holds no request. Crawl into it first.")
        origins = tuple(dict.fromkeys(origins))
        settings = identity.settings
        self.settings = settings = replace(settings, mode="static", urls=settings.urls or origins)
        self.policy = replace(settings.policy(origins, store.get("marker") or ""), risks=tuple(risks))
        self.memory = Memory.of(records)
        for creation in stored_creations(store):
            self.memory.note_creation(creation)
        self.originals = Originals(self.entries)
        self._cookies = Cookies()
        if identity.is_crawls:
            self._cookies.add(stored_session(store))
            settings = not_yet_taken(settings, settings_from(store.get("settings") or {}), self._cookies)
        self._given = GivenCookies(settings, self.policy)
        self._given.add_to(self._cookies)
        self._expects_session = self.settings.has_credentials or has_manual_requests(store)
        self._credentials = LiveCredentials(records, self.policy.headers, identity.is_crawls)
        self._tokens = TokenSupply(store, records)
        self._user_agent = user_agent_for(self.settings)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """Raises NoSession unless the session works."""
        connection = await Connection.open(self.settings, self._cookies, None)
        try:
            self.client = connection.client
            preflight = Preflight(self.settings, self.policy, self.client, signs_in=True)
            self.start_urls = await preflight.start_urls()
            self._cookies.session_check.start = self.start_urls[0]
            self.policy = preflight.policy
            self._given.check_settled(self.policy)
            self.session = RelaySession(
                self.read, self.settings, self.policy, self.client, connection.browser
            )
            self.scope = self.session.scope
            self.clearance = Clearance(self.policy, self.memory)
            await self.session.start(islice(self._known_pages(), _MOST_PAGES_TRIED), self._expects_session)
            self._login_pages = Patterns(self._cookies.session_check.avoided)
            settle_gc()
            yield self
        finally:
            await connection.close()

    async def send(self, request: Request, original: Record | None) -> Relayed:
        """`original` is the logged request that it was made from. Raises NoSession."""
        if not self.scope.contains(request.url):
            return Relayed(request, _unsent(request, "lead", "it is out of scope, or excluded"))
        if risk := self.clearance.risk_in(request, original):
            return Relayed(request, _unsent(request, "held", f"it is held as {risk}"), risk)
        stale = self._tokens.stale_in(request, original)
        if (original and original.risk == "sign-in") or self._login_pages.find(request.url):
            return await self._send_as_guest(request, original, stale)
        for attempt in range(_MOST_TRIES):
            # A request that has met several lost sessions goes alone, so that others cannot use up the next.
            if relayed := await self._attempt(request, original, stale, alone=attempt > 1):
                return relayed
        raise NoSession(f"The session was lost every time that {request.url.partition('?')[0]} was sent.")

    async def _attempt(
        self, request: Request, original: Record | None, stale: list[Token], alone: bool
    ) -> Relayed | None:
        """None if it has to be sent again."""
        session, logins = self.session, self.session.logins
        lasting = self._tokens.lasting(original, stale, logins) if original and stale else {}
        async with session.working(alone=alone or lasting is None):
            if lasting and not alone and logins != session.logins:
                return None
            values = lasting or {}
            if original and stale and (lasting is None or logins != session.logins):
                values = await self._fresh_tokens(original, stale)
            relayed = await self._forward(refreshed(request, values), original, self._cookies)
            answer = relayed.answer.exchange
            if await session.spoiled(answer, original):
                return None
            if original and lasting and any(lasting.values()) and not is_as_before(original, answer):
                if 400 <= answer.status < 500 or session.is_refusal(answer):
                    self._tokens.distrust(original)
                    return None
                self._tokens.doubt(original, kind_of(answer))
            return relayed

    async def _fresh_tokens(self, original: Record, stale: list[Token]) -> dict[Token, str]:
        """Pages put their token on reads too, where few servers use it up. A harmless read can tell."""
        source = partial(self._fetch_source, self._cookies, original.url)
        fetch = partial(self._tokens.fetch, original, stale, self.session.logins, source)
        if (
            self._tokens.is_untried(original)
            and (original.method, original.status) == ("GET", 200)
            and not (original.risky or self.clearance.may_create(original))
        ):
            request = refreshed(as_logged(original), await fetch())
            first, again = [(await self._forward(request, original, self._cookies)).answer for _ in range(2)]
            if is_as_before(original, again.exchange) and content_of(first) == content_of(again):
                self._tokens.allow_reuse(original)
        return await fetch()

    async def _send_as_guest(self, request: Request, original: Record | None, stale: list[Token]) -> Relayed:
        """A login would replace the session or end it, so it gets cookies of its own."""
        jar, values = Cookies(), {}
        if original and stale:
            values = await self._tokens.fetch(
                original, stale, -1, partial(self._fetch_source, jar, original.url)
            )
        request = refreshed(request, values)
        headers = tuple(header for header in request.headers if header[0].lower() != "cookie")
        return await self._forward(Request(request.method, request.url, headers, request.body), None, jar)

    async def _forward(self, request: Request, original: Record | None, jar: Cookies) -> Relayed:
        sent = await self._credentials.put_into(request, original, jar)
        # What the server says to the scanner's own cookies is not for our session.
        is_ours = set((await jar.header_for(sent.url)).split("; ")) <= {"", *cookie_pairs(sent)}
        answer = await self.client.forward(sent)
        if lines := [value for name, value in answer.headers if name.lower() == "set-cookie"]:
            self._credentials.note(lines)
            if is_ours:
                await jar.take(sent.url, lines, sent.header("cookie"))
        return Relayed(sent, answer)

    def page_request(self, url: str) -> Request:
        return Request(
            "GET", url.partition("#")[0], (("User-Agent", self._user_agent), ("Accept", _PAGE_TYPES))
        )

    async def read(self, url: str, anonymous: bool = False) -> Answer:
        request = self.page_request(url)
        if anonymous:
            # A header such as the tester's name belongs on every request.
            given = (each for each in self.policy.headers if not NAMES.says("auth_header", each[0]))
            headers = tuple((dict(request.headers) | {name.title(): value for name, value in given}).items())
            return await self.client.forward(Request("GET", request.url, headers), anonymous=True)
        return (await self._forward(request, None, self._cookies)).answer

    async def _fetch_source(self, jar: Cookies, target: str, url: str) -> tuple[Answer, str]:
        answer = _unsent(self.page_request(url), "held", "")
        for _ in range(_MOST_REDIRECTS):
            request = self.page_request(url)
            ends_session = jar is self._cookies and self._login_pages.find(url)
            if ends_session or not self.scope.contains(url) or self.clearance.risk_in(request, None):
                break
            answer = (await self._forward(request, None, jar)).answer
            if not (url := answer.exchange.location):
                break
        return answer, await jar.header_for(target)

    def _known_pages(self) -> Iterator[str]:
        """Reads that the crawl was given, the likeliest to need a session first."""
        probes = self._cookies.session_check.probes
        records = [
            record
            for record in (entry.record for entry in self.entries)
            if (record.method, record.status) == ("GET", 200)
            and record.content_type.endswith(("html", "json"))
            and not (record.risky or record.asks_password or record.cause == "login")
        ]
        spread = records[:: max(1, len(records) // _MOST_PAGES_TRIED)]
        urls = (*(each.url for each in probes if each.private), *(each.url for each in spread))
        for url in dict.fromkeys(urls):
            if self.scope.contains(url) and not self.clearance.risk_in(self.page_request(url), None):
                yield url
