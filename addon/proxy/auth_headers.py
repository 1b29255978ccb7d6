"""Lends the HTTP client the tokens that pages send from script, so that it can call the same API."""

import base64
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec

from addon.protocol.events import Lender
from dedup import Request
from dedup.urls import Origin, area_of, origin_of
from dedup.vocabulary import NAMES

_Headers = dict[str, tuple[str, str]]  # by lower-case name


@dataclass
class _Loan:
    headers: _Headers = field(default_factory=dict)
    lender: Lender | None = None


class _Claims(msgspec.Struct):
    aud: object = None
    azp: object = None


def tokens_in(request: Request) -> _Headers:
    return {pair[0].lower(): pair for pair in request.headers if NAMES.says("auth_header", pair[0])}


@lru_cache(maxsize=64)
def _audience_of(authorization: str) -> str:
    """Whom a JWT is for. All other tokens count as one kind."""
    try:
        claims = base64.urlsafe_b64decode(authorization.split(".")[1] + "==")
        return repr(msgspec.json.decode(claims, type=_Claims))
    except (IndexError, ValueError, RecursionError):
        return ""


class AuthHeaders:
    """One origin may serve several APIs, each with a token of its own. A path's first segment names one."""

    def __init__(self) -> None:
        self._loans: dict[tuple[Origin | None, str], _Loan] = defaultdict(_Loan)  # by audience
        self._by_area: dict[str, _Loan] = {}
        self._latest: dict[Origin | None, _Loan] = {}

    def learn(self, request: Request, lender: Lender | None = None) -> None:
        if not (tokens := tokens_in(request)):
            return
        origin = origin_of(request.url)
        loan = self._latest.get(origin)
        if loan is None or "authorization" in tokens:
            loan = self._loans[origin, _audience_of(request.header("authorization"))]
        self._latest[origin] = self._by_area[area_of(request.url)] = loan
        loan.headers |= tokens
        loan.lender = lender or loan.lender

    def missing_from(self, request: Request) -> list[tuple[str, str]]:
        return [pair for name, pair in self._loan_for(request).headers.items() if not request.header(name)]

    def lender_for(self, request: Request) -> Lender | None:
        return self._loan_for(request).lender

    def _loan_for(self, request: Request) -> _Loan:
        if not self._latest:
            return _Loan()
        return self._by_area.get(area_of(request.url)) or self._latest.get(origin_of(request.url)) or _Loan()
