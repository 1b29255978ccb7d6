"""Tells the login's own requests from those that its tab sends once it has landed in the application."""

import re

from addon.cause import Cause
from addon.guard.evidence import Evidence
from addon.guard.paths import path_of
from addon.scope import Scope
from dedup import Request

# Where a page trades a code or an assertion for its session.
_HANDSHAKE = re.compile(
    r"auth(?!or(?!i[sz]))|oidc|openid|saml|sso\b|\bidp\b|identity|token|callback|[2m]fa|otp", re.I
)


class Login:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._answered: Cause | None = None  # the last step whose form has been sent

    def needs(self, request: Request, cause: Cause, pieces: list[Evidence], navigation: bool) -> bool:
        risks = {piece.harm.risk for piece in pieces if piece.harm}
        if "sign-out" in risks:
            return False
        sends_form = self._takes_step(cause, navigation or changes_something(pieces))
        if any(piece.fields.passwords for piece in pieces):
            return True
        if risks & {"delete", "payment"}:
            return False
        if sends_form or navigation or self._comes_from_provider(request):
            return True
        if "edit" in risks or any(piece.intent == "save" for piece in pieces):
            return False
        return self._is_handshake(request, pieces) or not (cause.steps or risks)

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

    def _is_handshake(self, request: Request, pieces: list[Evidence]) -> bool:
        address = request.url.partition("?")[0] if self.leaves_scope(request) else path_of(request.url)
        names = (name for piece in pieces for name in piece.names)
        return any(map(_HANDSHAKE.search, (address, *names))) or any(
            piece.senses & {"sign_in", "session"} for piece in pieces
        )


def changes_something(pieces: list[Evidence]) -> bool:
    return any(piece.writes and piece.intent != "read" for piece in pieces)
