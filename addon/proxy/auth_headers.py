"""Lends the HTTP client the tokens that pages send from script, so that it can call the same API."""

from dedup import Request
from dedup.urls import Origin, origin_of
from dedup.vocabulary import NAMES


class AuthHeaders:
    def __init__(self) -> None:
        self._last: dict[Origin | None, dict[str, tuple[str, str]]] = {}

    def learn(self, request: Request) -> None:
        for name, value in request.headers:
            if NAMES.says("auth_header", name):
                self._last.setdefault(origin_of(request.url), {})[name.lower()] = name, value

    def missing_from(self, request: Request) -> list[tuple[str, str]]:
        known = self._last.get(origin_of(request.url), {})
        return [header for name, header in known.items() if not request.header(name)]
