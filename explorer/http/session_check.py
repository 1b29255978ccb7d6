"""What a lost session looks like, and the requests by which we tell it from a page that is always refused."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

import msgspec

from addon.protocol.events import Exchange
from addon.scope import Patterns
from dedup import alike, url_shape
from dedup.urls import after_origin
from explorer.http.login_words import LOGIN_WORDS, says

# 419 and 440 are Laravel's and IIS's words for an expired session.
_REFUSALS = (401, 403, 419, 440)
_FIRST_PROBES = 4
_LATEST_PROBES = 2


def place_of(url: str) -> str:
    """The address without what a login page is told about where to return to."""
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0].strip("!/")
    selectors = sorted(
        f"{name}={value}"
        for name, value in parse_qsl(parts.query)
        if not says("returns", name) and not value.startswith(("/", "http"))
    )
    return f"{parts.netloc}{parts.path.rstrip('/')}?{'&'.join(selectors)}#{route}"


def page_pattern(url: str) -> str:
    """An --exclude entry for a login page, wherever it is told to return to."""
    parts = urlsplit(url)
    address = re.escape(f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}") + "/?(;[^?]*)?"
    for pair in parts.query.split("&") if not says("login_address", parts.path) else ():
        if says("login_address", pair) and not says("returns", pair):
            return rf"re:^{address}\?(.*&)?{re.escape(pair)}(&|$)"
    return rf"re:^{address}(\?(?!(.*&)?({LOGIN_WORDS.sources['selects']})=).*)?$"


class Probe(msgspec.Struct):
    """A read that succeeded while we were signed in."""

    url: str
    document: bool
    structure: int | None
    private: bool | None = None  # whether it is refused without a session; None until that was tried


class SessionCheck(msgspec.Struct):
    """It is saved with the cookies, for a resumed crawl and for fleet workers."""

    start: str = ""  # the first start URL, once its scheme is settled
    logins: int = 0
    last_code: str = ""
    pages: list[str] = []  # where the login showed its forms
    avoided: list[str] = []  # patterns for the pages that serve nothing but the login
    blamed: list[str] = []
    structures: list[int] = []  # of the login's pages
    probes: list[Probe] = msgspec.field(default=[], name="witnesses")
    tokens: dict[str, dict[str, str]] = {}  # for each origin, the headers by which its pages authorise

    def avoid(self, pattern: str, unless: str) -> None:
        if pattern not in self.avoided and not Patterns([pattern]).find(unless.partition("#")[0]):
            self.avoided.append(pattern)

    def note_loss(self, exchanges: Sequence[Exchange]) -> None:
        """A login page that has twice come with a lost session may be what ends it."""
        for exchange in exchanges[:1]:
            if exchange.found.asks_password and self.is_login_page(exchange.url):
                if (pattern := f"re:^{re.escape(exchange.url)}$") in self.blamed:
                    self.avoided.append(pattern)
                self.blamed.append(pattern)

    def suspect(self, exchanges: Sequence[Exchange], url: str) -> Exchange | None:
        """The first exchange that may mean a lost session. `url` is where a tab has ended up."""
        if refused := next(filter(self._is_suspicious, exchanges), None):
            return refused
        routed = self.is_login_page(url) and all(exchange.url != url for exchange in exchanges)
        return Exchange(0, "GET", url, "delivered") if routed else None

    def refuses(self, probe: Probe, answer: Exchange, suspect: Exchange) -> bool:
        if answer.status in _REFUSALS or answer.location:
            return True
        now, before = answer.structure, probe.structure
        if now is None or before is None or now == before:
            return False
        forms = [*self.structures, *([suspect.structure] if suspect.found.asks_password else ())]
        # A small login page may be much like a small page of the site.
        return any(form == now or (alike(form, now) and not alike(form, before)) for form in forms if form)

    def note_successes(self, exchanges: Sequence[Exchange]) -> None:
        if any(probe.private for probe in self.probes):
            return
        for exchange in filter(_could_be_probe, exchanges):
            if all(probe.url != exchange.url for probe in self.probes):
                self.probes.append(Probe(exchange.url, exchange.navigation, exchange.structure))
        del self.probes[_FIRST_PROBES:-_LATEST_PROBES]

    def _is_suspicious(self, exchange: Exchange) -> bool:
        if exchange.sign_on == "provider":  # a tab reports it only if the provider would not send it back
            return True
        if exchange.location:
            target = exchange.location
            leaves = urlsplit(target).netloc != urlsplit(exchange.url).netloc
            return leaves or self.is_login_page(target) or sounds_like_login(target)
        return exchange.status in _REFUSALS or exchange.found.asks_password

    def is_login_page(self, url: str) -> bool:
        return place_of(url) in map(place_of, self.pages) if self.logins else sounds_like_login(url)


def sounds_like_login(url: str) -> bool:
    return says("login_address", after_origin(url))


def kind_of(suspect: Exchange) -> tuple[object, ...]:
    return (
        suspect.method,
        url_shape(suspect.url),
        suspect.status,
        url_shape(suspect.location),
        suspect.structure,
    )


def _could_be_probe(exchange: Exchange) -> bool:
    return (
        exchange.method == "GET"
        and exchange.status == 200
        and exchange.outcome == "delivered"
        and exchange.content_type.endswith(("html", "json"))
        and not (exchange.found.asks_password or exchange.sign_on)
    )
