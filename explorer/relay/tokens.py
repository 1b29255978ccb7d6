"""Fetches anti-CSRF values afresh, from where the crawl saw them given."""

import re
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field

from addon.protocol.records import Headers, Record
from addon.storage.store import Store
from dedup import Request
from explorer.http.client import Answer
from explorer.relay.credentials import is_credential
from explorer.relay.refresh import FreshTokens, Token, tokens_in

# Reads a page, and gives the cookies that then go to the request's URL.
Fetch = Callable[[str], Awaitable[tuple[Answer, str]]]

_MOST_SOURCES = 3
_MOST_ENDPOINT_KEYS = 3
_REUSE_SECONDS = 60


def _with_headers(headers: Headers, body: bytes) -> bytes:
    """Some servers give the token in a header."""
    return body + "".join(f'\n{name}: "{value}"' for name, value in headers).encode(errors="replace")


def _lookalike(token: bytes, stored: bytes) -> bytes:
    """What a token endpoint gave under a name that says nothing: its one value of that length."""
    body = stored.partition(b"}")[0]
    values: list[bytes] = re.findall(rb':\s*"([\w+/=.-]{16,})"', body)
    is_sole = len(values) == 1 and body.count(b":") <= _MOST_ENDPOINT_KEYS
    return values[0] if is_sole and len(values[0]) == len(token) else b""


@dataclass
class _Supply:
    """What is known of one logged request's tokens."""

    sources: dict[Token, list[tuple[str, bytes]]]  # URLs, each with its stored answer
    values: dict[Token, str] = field(default_factory=dict)
    generation: int = -1
    good_until: float = 0
    is_reusable: bool = False  # a value was accepted twice, though each fetch may give another
    oddities: set[object] = field(
        default_factory=set
    )  # kinds of answer that the values were not to blame for


class TokenSupply:
    def __init__(self, store: Store, records: list[Record]) -> None:
        self._store = store
        self._pages = {
            record.url.partition("#")[0]: record
            for record in records
            if record.method == "GET" and record.status == 200 and not record.risky
        }
        self._supplies: dict[int, _Supply] = {}
        self._captured: dict[int, set[Token]] = {}

    def stale_in(self, request: Request, original: Record | None) -> list[Token]:
        """Those that are still as the crawl sent them. The scanner has changed any other on purpose."""
        if original and original.id not in self._captured:
            logged = tokens_in(original.request)
            self._captured[original.id] = {(place, name.lower(), value) for place, name, value in logged}
        if not (captured := original and self._captured[original.id]):
            return []
        return [
            (place, name, value)
            for place, name, value in tokens_in(request)
            if (place, name.lower(), value) in captured
        ]

    def lasting(self, original: Record, stale: list[Token], generation: int) -> dict[Token, str] | None:
        """The last values, if the server accepted or gave them again after they were used."""
        supply = self._supplies.get(original.id)
        if supply and supply.generation == generation and time.monotonic() < supply.good_until:
            return supply.values if supply.values.keys() >= set(stale) else None
        return None

    def distrust(self, original: Record) -> None:
        self._supplies[original.id].good_until = 0

    def doubt(self, original: Record, oddity: object) -> None:
        """Payloads get the same odd answers again and again, so each kind has the values checked once."""
        if oddity not in (oddities := self._supplies[original.id].oddities):
            oddities.add(oddity)
            self.distrust(original)

    def is_untried(self, original: Record) -> bool:
        return original.id not in self._supplies

    def allow_reuse(self, original: Record) -> None:
        self._supplies[original.id].is_reusable = True

    async def fetch(
        self, original: Record, stale: list[Token], generation: int, fetch: Fetch
    ) -> dict[Token, str]:
        """A token that no page gives has an empty value."""
        supply = self._supplies.setdefault(original.id, _Supply({}))
        values = dict.fromkeys(stale, "")
        fetched: dict[str, FreshTokens] = {}
        for token in stale:
            if token not in supply.sources:
                supply.sources[token] = list(self._sources(original, token))
            for url, stored in supply.sources[token]:
                if url not in fetched:
                    answer, cookies = await fetch(url)
                    text = _with_headers(answer.headers, answer.content)
                    fetched[url] = FreshTokens(original.url, url, text, cookies)
                if value := fetched[url].value_for(token[1], token[2], stored):
                    values[token] = value
                    break
        is_lasting = supply.is_reusable or (values, generation) == (supply.values, supply.generation)
        if not is_lasting:
            supply.oddities.clear()
        supply.good_until = time.monotonic() + _REUSE_SECONDS if is_lasting else 0
        supply.values, supply.generation = values, generation
        return values

    def _stored(self, url: str) -> bytes:
        record = self._pages.get(url)
        body = self._store.response_body(record) if record else None
        return _with_headers(record.response_headers, body) if record and body else b""

    def _sources(self, original: Record, token: Token) -> Iterator[tuple[str, bytes]]:
        place, name, value = token
        page, old = original.page.partition("#")[0], value.encode()
        own = [(page, self._stored(page))] if page.startswith("http") else []
        if own and old in own[0][1]:
            return iter(own)
        givers, offering, guessed = [], [], []
        for url, record in self._pages.items():
            if url == page or url == original.url or not (stored := self._stored(url)):
                continue
            if old in stored:
                givers.append((url, stored))
            # Only one answer of a token endpoint is stored, and it may have given another value.
            elif "json" in record.content_type and FreshTokens(url, url, stored, "").value_for(name):
                offering.append((url, stored))
            elif "json" in record.content_type and (other := _lookalike(old, stored)):
                guessed.append((url, stored.replace(other, old)))
            if len(givers) >= _MOST_SOURCES:
                break
        if place == "header" and is_credential(name):  # it is the session's, unless a page is seen to give it
            own = [each for each in own if FreshTokens(page, page, each[1], "").value_for(name)]
            guessed = []
        return iter([*own, *givers, *offering, *guessed][:_MOST_SOURCES])
