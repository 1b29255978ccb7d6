"""Tells the login's own requests from those that its tab sends once it has landed in the application."""

import re

from addon.guard.facts import Facts
from addon.protocol.cause import Cause
from addon.scope.rules import Scope
from dedup import Request
from dedup.urls import split_url

# Where a page trades a code or an assertion for its session.
_HANDSHAKE = re.compile(
    r"auth(?!or(?!i[sz]))|oidc|openid|saml|sso\b|\bidp\b|identity|token|callback|[2m]fa|otp|session", re.I
)


class Login:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._answered: Cause | None = None  # the last step whose form has been sent

    def needs(self, facts: Facts, cause: Cause, risks: set[str]) -> bool:
        """`risks` are those that the request's own words speak of."""
        if "sign-out" in risks:
            return False
        request, navigation = facts.request, facts.navigation
        sends_form = self._takes_step(cause, navigation or not facts.reads)
        if facts.parameters.has("password"):
            return True
        if risks & {"delete", "payment"}:
            return False
        if sends_form or navigation or self._comes_from_provider(request):
            return True
        if "edit" in risks:
            return False
        return "sign-in" in risks or self._is_handshake(facts) or not (cause.steps or risks)

    def leaves_scope(self, request: Request) -> bool:
        return not self._scope.contains(request.url)

    def _takes_step(self, cause: Cause, could_be_form: bool) -> bool:
        """A step's first write is its form, whatever it looks like."""
        if first := could_be_form and bool(cause.steps) and cause != self._answered:
            self._answered = cause
        return first

    def _comes_from_provider(self, request: Request) -> bool:
        sender = request.header("origin")
        return bool(sender) and request.url.startswith(f"{sender}/") and self.leaves_scope(request)

    def _is_handshake(self, facts: Facts) -> bool:
        origin, path, _, _ = split_url(facts.request.url)
        address = origin + path if self.leaves_scope(facts.request) else path
        return any(map(_HANDSHAKE.search, (address, *facts.call.names)))
