"""One request's way through a server's challenges."""

from mitmproxy import http

from addon.protocol.policy import HttpLogin
from addon.proxy.http_auth.challenges import Challenge
from addon.proxy.http_auth.realms import ProtectedSite, Realm
from addon.proxy.http_auth.schemes import Digest, Handshake, Unanswerable, basic

_MOST_SENDS = 8


class Refused(Exception):
    """The server has judged the password, and does not let it in."""


class Attempt:
    def __init__(self, login: HttpLogin, site: ProtectedSite, url: str) -> None:
        self.site, self.url = site, url
        self.realm: Realm | None = None  # whose challenge is being answered
        self.scheme = ""
        self.has_proved = False  # the last send showed that we know the password
        self.is_over = False
        self.challenging: http.Response | None = None  # the last 401
        self.set_cookies: list[str] = []  # of the 401s, which the client never sees
        self.digest: Digest | None = None
        self._login = login
        self._handshake: Handshake | None = None
        self._connection = ""  # the one that the handshake is on
        self._failed: set[tuple[str, str]] = set()  # the variants that led nowhere, by scheme and algorithm
        self._sends = 0

    def choose(self, offers: list[Challenge]) -> Challenge:
        """The strongest that may yet work. Basic is never a way out of a stronger one."""
        for offer in offers:
            usable = offer.scheme != "Basic" or (offer is offers[0] and self.site.may_get_basic)
            if usable and (offer.scheme, offer.algorithm) not in self._failed:
                return offer
        raise Unanswerable

    def answer(self, flow: http.HTTPFlow, challenge: Challenge) -> str | None:
        """The next Authorization header; None if this challenge leads nowhere, but another may."""
        self._sends += 1
        if self._sends > _MOST_SENDS:
            raise Unanswerable
        try:
            if challenge.scheme == "Basic":
                header = self._basic(flow.request)
            elif challenge.scheme == "Digest":
                header = self._digest(flow.request, challenge)
            else:
                header = self._step(flow, challenge)
        except Unanswerable:
            self._failed.add((challenge.scheme, challenge.algorithm))
            self._handshake = None
            return None
        return header

    def _basic(self, request: http.Request) -> str:
        if self.has_proved or request.headers.get("authorization") == basic(self._login):
            raise Refused
        self.has_proved = True
        return basic(self._login)

    def _digest(self, request: http.Request, challenge: Challenge) -> str:
        if self.has_proved and challenge.parameters.get("stale", "").lower() != "true":
            raise Refused
        self.digest = Digest(self._login, challenge)
        self.has_proved = True
        return self.digest.sign(request)

    def _step(self, flow: http.HTTPFlow, challenge: Challenge) -> str:
        server, token = flow.server_conn, challenge.token
        same_connection = server.id == self._connection
        if self.has_proved and (same_connection or not self._handshake):
            raise Refused
        if self._handshake and not self.has_proved and not token:
            raise Unanswerable  # it wants Kerberos
        if self._handshake and not self.has_proved and server.connected:
            self.has_proved, self._connection = True, server.id
            try:
                return self._handshake.step(token, server)
            except Unanswerable:
                self.has_proved = False
                raise
        # Also when the server hung up halfway, and has forgotten its challenge.
        self._handshake, self.has_proved = Handshake(self._login, challenge.scheme, flow.request.host), False
        return self._handshake.step("", server)

    def take_cookies(self, request: http.Request, response: http.Response) -> None:
        """A server may keep its nonce in a session, and a load balancer its choice of server."""
        if not (lines := response.headers.get_all("set-cookie")):
            return
        self.set_cookies += lines
        new = {pair.partition("=")[0]: pair for pair in (line.partition(";")[0].strip() for line in lines)}
        old = [pair for line in request.headers.get_all("cookie") for pair in line.split("; ")]
        kept = [pair for pair in old if pair.partition("=")[0] not in new]
        request.headers["Cookie"] = "; ".join((*kept, *new.values()))
