"""Lets many tabs share a refresh token that works once.

Each tab may hold its own copy, and a provider that sees a spent one ends the session.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote_plus

import msgspec
from mitmproxy import http

from addon.protocol import limits
from addon.proxy.explorer_flow import ExplorerFlow
from addon.proxy.flow_state import FlowResult
from addon.proxy.provider import refresh_token_in
from addon.scope.sign_on import address_of, fields_of
from dedup import Request

_MOST_TOKENS = 10_000
_PURPOSE = frozenset({"client_id", "scope", "resource", "audience"})
_UNKNOWN_LIFETIME = 2  # seconds


@dataclass
class _Family:
    """A refresh token, and those that have replaced it."""

    newest: str
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    asked: dict[str, str] = field(default_factory=dict)  # what the last renewal was for
    response: http.Response | None = None
    grant: dict[str, Any] = field(default_factory=dict)  # its body
    granted: float = 0

    def answer_again(self) -> http.Response | None:
        """The last answer, while its access token is young. A new one might revoke another tab's."""
        age, lifetime = time.monotonic() - self.granted, self.grant.get("expires_in")
        known = isinstance(lifetime, int)
        if self.response is None or age > (self.grant["expires_in"] if known else _UNKNOWN_LIFETIME) / 4:
            return None
        response = self.response.copy()
        response.headers.pop("set-cookie", None)
        if known:
            response.content = msgspec.json.encode(
                self.grant | {"expires_in": int(self.grant["expires_in"] - age)}
            )
        return response


class RefreshTokens:
    def __init__(self) -> None:
        self._families: dict[tuple[str, str], _Family] = {}  # by endpoint and token
        self._renewing: dict[str, tuple[_Family, dict[str, str]]] = {}  # by flow

    async def prepare(self, state: ExplorerFlow) -> None:
        """Waits for the family's turn. A spent token is replaced, or its request is answered here."""
        flow, fields = state.flow, fields_of(state.request)
        if not (token := refresh_token_in(fields)):
            return
        family = self._families.setdefault((address_of(state.request.url), token), _Family(token))
        with suppress(TimeoutError):
            await asyncio.wait_for(family.turn.acquire(), limits.RESPONSE_SECONDS)
        asked = {name: value for name, value in fields.items() if name in _PURPOSE}
        self._renewing[flow.id] = family, asked
        if token == family.newest:
            return
        if asked == family.asked and (response := family.answer_again()):
            flow.response = response
            self.conclude(state, FlowResult("held"))
            return
        spell = str if "json" in state.request.header("content-type") else quote_plus
        flow.request.content = state.request.body.replace(
            spell(token).encode(), spell(family.newest).encode()
        )
        flow.request.path = flow.request.path.replace(quote_plus(token), quote_plus(family.newest))

    def conclude(self, state: ExplorerFlow, answer: FlowResult) -> None:
        if not (renewal := self._renewing.pop(state.flow.id, None)):
            return
        family, asked = renewal
        if family.turn.locked():
            family.turn.release()
        if answer.status != 200 or not state.flow.response:
            return
        as_sent = Request("POST", "/", (("content-type", "application/json"),), answer.body)
        if successor := refresh_token_in(fields_of(as_sent)):
            with suppress(ValueError):
                family.grant = msgspec.json.decode(answer.body, type=dict[str, Any])
                family.response, family.granted = state.flow.response.copy(), time.monotonic()
            family.newest, family.asked = successor, asked
            self._families[address_of(state.request.url), successor] = family
        if len(self._families) > _MOST_TOKENS:
            del self._families[next(iter(self._families))]
