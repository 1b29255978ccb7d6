"""Tells which of the explorer's requests belong to single sign-on, and follows each trip to the provider."""

import re
from dataclasses import dataclass, field
from typing import TypeVar

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, SignOnRole
from addon.proxy.explorer_flow import ExplorerFlow
from addon.scope.rules import Scope
from addon.scope.sign_on import address_of, fields_of, is_authorization, return_address, supports_sign_on
from dedup.urls import origin, path_of

T = TypeVar("T")

_MOST_TASKS = 256
_GRANTS = {"authorization_code": "code", "refresh_token": "refresh_token"}  # each with what it spends
_ASSERTIONS = frozenset({"SAMLResponse", "wresult"})
_TOKEN_PATH = re.compile(r"(token|refresh|renew)[\w.]*/?$", re.IGNORECASE)
_REFRESH_PATH = re.compile(
    r"/((auth\w*|oauth2?|session|jwt|token)[/_-](refresh|renew)|(refresh|renew)[_-]?(token|session))/?$",
    re.IGNORECASE,
)
_REFRESH_FIELD = re.compile(r"(.*\.)?refresh(_?token)?", re.IGNORECASE)


def refresh_token_in(fields: dict[str, str]) -> str:
    return next((value for name, value in fields.items() if _REFRESH_FIELD.fullmatch(name)), "")


@dataclass
class _Trip:
    """From the authorization request, through the provider's redirects and pages, to the callback."""

    cause: Cause
    callback: str  # empty if the request does not name it
    origins: set[str] = field(default_factory=set)  # those passed that are out of scope
    redirects: set[str] = field(default_factory=set)


class Provider:
    def __init__(self) -> None:
        self._trips: dict[int, _Trip] = {}  # by traffic
        self._endpoints: set[str] = set()  # for authorization and for tokens
        self._renewers: set[str] = set()  # the application's own endpoints for new tokens
        self._refused: dict[int, Cause] = {}  # by traffic, the last action that was answered with 401

    def role_of(self, state: ExplorerFlow, scope: Scope, marker: str) -> SignOnRole:
        request = state.request
        if not state.by_browser:
            return ""
        if role := self._on_trip(state, scope):
            return role
        if state.navigation and (request.body or "?" in request.url) and self._sets_out(state, scope):
            return "provider"
        if request.method == "GET":
            return "provider" if supports_sign_on(request.url) and not _is_page(state) else ""
        typed = bool(marker) and marker.lower().encode() in request.body.lower()
        if request.method != "POST" or state.navigation or typed:
            return ""
        return self._token_role(state, scope)

    def owns(self, url: str) -> bool:
        return bool(self._endpoints) and address_of(url) in self._endpoints

    def note(self, state: ExplorerFlow, exchange: Exchange) -> None:
        trip = self._trips.get(state.traffic_id)
        if trip and state.sign_on == "provider" and exchange.location:
            trip.redirects.add(exchange.location.partition("#")[0])
        if exchange.status == 401:
            _remember(self._refused, state.traffic_id, state.cause)

    def _sets_out(self, state: ExplorerFlow, scope: Scope) -> bool:
        """A control may link an account, so only a page that goes by itself may go, or one that just asks."""
        request, cause = state.request, state.cause
        if not is_authorization(request, scope):
            return False
        silent = fields_of(request).get("prompt") == "none"
        has_session = bool(request.header("cookie")) or self.owns(request.url)
        if not (silent or cause.kind == "login" or (cause.kind == "load" and has_session)):
            return False
        self._endpoints.add(address_of(request.url))
        trip = _Trip(cause, address_of(return_address(request)))
        if not scope.contains(request.url):
            trip.origins.add(origin(request.url))
        _remember(self._trips, state.traffic_id, trip)
        return True

    def _on_trip(self, state: ExplorerFlow, scope: Scope) -> SignOnRole:
        trip, request = self._trips.get(state.traffic_id), state.request
        if trip is None or not (state.cause == trip.cause or state.cause.kind == trip.cause.kind == "login"):
            return ""
        redirected = request.url in trip.redirects
        sent_by_provider = request.header("origin") in (*trip.origins, "null")
        if not scope.contains(request.url):
            at_provider = origin(request.url) in trip.origins
            if state.navigation and (redirected or sent_by_provider or (at_provider and not request.body)):
                trip.origins.add(origin(request.url))
                return "provider"
            return "provider" if at_provider and sent_by_provider else ""
        if not state.navigation:
            return ""
        from_outside = bool(trip.origins) and (redirected or sent_by_provider)
        if (
            from_outside
            or address_of(request.url) == trip.callback
            or _ASSERTIONS & fields_of(request).keys()
        ):
            del self._trips[state.traffic_id]
            return "callback"
        return "provider" if redirected or (state.cause.kind == "login" and not trip.origins) else ""

    def _token_role(self, state: ExplorerFlow, scope: Scope) -> SignOnRole:
        url = state.request.url
        inside, address = scope.contains(url), address_of(url)
        if inside and not _TOKEN_PATH.search(path_of(url)):
            return ""
        fields = fields_of(state.request)
        if (grant := fields.get("grant_type")) in _GRANTS and fields.get(_GRANTS[grant]):
            if inside and grant == "refresh_token" and not self.owns(url):
                return "renewal"
            self._endpoints.add(address)
            return "provider"
        if not inside:
            return ""
        # With no token in it, a button that replaces an API key would look the same.
        unasked = state.cause.kind == "load" or state.cause.event == "timer"
        needed = unasked or self._refused.get(state.traffic_id) == state.cause or address in self._renewers
        if refresh_token_in(fields) or (needed and not fields and _REFRESH_PATH.search(path_of(url))):
            self._renewers.add(address)
            return "renewal"
        return ""


def _is_page(state: ExplorerFlow) -> bool:
    return state.request.header("sec-fetch-dest") == "document"


def _remember(by_traffic: dict[int, T], traffic_id: int, value: T) -> None:
    by_traffic[traffic_id] = value
    if len(by_traffic) > _MOST_TASKS:
        del by_traffic[min(by_traffic)]
