"""Decides who is given the password, in which scheme, and how often."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from mitmproxy import http

from addon.protocol import limits
from addon.protocol.policy import HttpLogin, Policy, names_password_scheme
from addon.proxy.compat import send_again
from addon.proxy.http_auth.attempt import Attempt, Refused
from addon.proxy.http_auth.challenges import Challenge, challenges_in
from addon.proxy.http_auth.realms import ProtectedSites, Realm
from addon.proxy.http_auth.schemes import Unanswerable, basic
from addon.scope.rules import Scope, adoptable
from dedup.urls import origin, origin_of

SIGNED = "gillnet_signed"  # in a flow's metadata: its Authorization is good only once, and is not for the log
# Many APIs that take Basic answer 401 and name no scheme. The realm is one that no header can spell.
_UNSPOKEN = Challenge("Basic", {"realm": "\n"})
_OBSTACLES = {
    "Negotiate": "it takes only Kerberos, or does not keep its connections open",
    "NTLM": "it does not keep its connections open, or takes only weak keys",
    "Digest": "its algorithm or its qop is unknown, or every nonce is stale",
}
_BY_HAND = "To send the password as Basic all the same, give -H 'Authorization: Basic …'."


class Authenticator:
    def __init__(self, end_run: Callable[[str], None]) -> None:
        self._end_run = end_run
        self._attempts: WeakKeyDictionary[http.HTTPFlow, Attempt] = WeakKeyDictionary()
        self._trial: http.HTTPFlow | None = None  # the one request that may try the password somewhere new
        self._trial_ended = asyncio.Event()
        self.login: HttpLogin | None = None
        self.forget()

    def forget(self) -> None:
        self._sites = ProtectedSites()
        self._has_worked = self._has_failed = False

    def configure(self, policy: Policy) -> None:
        if policy.http_login != self.login:
            self.forget()
        self.login, self._scope = policy.http_login, Scope(policy)
        for url, scheme in policy.challenges:
            if scheme != "Basic" and (site := origin_of(url)):
                self._sites[site].strongest = scheme

    def basic_for(self, url: str) -> str:
        """The header for a URL below one that has asked for Basic, and has accepted it."""
        realm = self._open_realm_at(url) if self.login and self._is_entitled(url) else None
        return basic(self.login) if self.login and realm and realm.scheme == "Basic" else ""

    def add_basic(self, request: http.Request, url: str, own_client: bool) -> bool:
        """Ahead of the log, since this header is good for a scanner too. Returns whether it may have."""
        if not (self.login and self._is_entitled(url)):
            return False
        # A replayed request has the header of whoever was recorded.
        if own_client and names_password_scheme(request.headers.get("authorization", "")):
            del request.headers["authorization"]
        if header := self.basic_for(url):
            request.headers.setdefault("Authorization", header)
        return True

    def begin(self, flow: http.HTTPFlow, url: str) -> None:
        """For a request that is about to be sent for the first time."""
        if not (self.login and self._is_entitled(url) and (site := origin_of(url))):
            return
        self._attempts[flow] = Attempt(self.login, self._sites[site], url)
        if (
            (realm := self._open_realm_at(url))
            and realm.digest
            and "authorization" not in flow.request.headers
        ):
            _authorize(flow, realm.digest.sign(flow.request))

    def scheme_of(self, flow: http.HTTPFlow) -> str:
        """The one in which the request was challenged, if it was."""
        attempt = self._attempts.get(flow)
        return attempt.scheme if attempt else ""

    def takes_response(self, flow: http.HTTPFlow) -> bool:
        """Whether it is a challenge, which the client is not to see. `resume` is then called."""
        if not (self.login and flow.response and (attempt := self._attempts.get(flow))) or attempt.is_over:
            return False
        response = flow.response
        if response.status_code == 401 and self._offers(response):
            attempt.challenging = response
            send_again(flow)
            return True
        if (
            attempt.realm
            and attempt.has_proved
            and response.status_code < 500
            and response.status_code != 429
        ):
            self._accept(flow, attempt, attempt.realm)
        self._finish(flow, attempt, response)
        return False

    def is_resending(self, flow: http.HTTPFlow) -> bool:
        return bool(self.login and (attempt := self._attempts.get(flow)) and attempt.challenging)

    async def resume(self, flow: http.HTTPFlow) -> None:
        """Answers the challenge, or else gives the client the server's 401."""
        attempt = self._attempts[flow]
        response = flow.response = attempt.challenging  # so that a fault sends nothing more
        assert response
        attempt.is_over = True
        try:
            header = await self._answer(flow, attempt, self._offers(response))
        except Refused:
            self._refuse(flow, attempt)
        except Unanswerable:
            self._give_up(attempt)
        else:
            if header:
                attempt.take_cookies(flow.request, response)
                _authorize(flow, header)
                flow.response, attempt.is_over = None, False
                return
        self._finish(flow, attempt, response)

    def _is_entitled(self, url: str) -> bool:
        site = self.login and self.login.site
        return self._scope.contains(url) and (not site or origin(url) == site or adoptable(site, url))

    def _open_realm_at(self, url: str) -> Realm | None:
        site = origin_of(url)
        realm = site and self._sites[site].realm_at(url)
        return realm if realm and realm.verdict == "accepted" else None

    def _offers(self, response: http.Response) -> list[Challenge]:
        assert self.login
        if "www-authenticate" in response.headers:
            return challenges_in(response)
        return [] if self.login.from_form or "\\" in self.login.name else [_UNSPOKEN]

    async def _answer(self, flow: http.HTTPFlow, attempt: Attempt, offers: list[Challenge]) -> str | None:
        site = attempt.site
        if offers[0] is _UNSPOKEN and attempt.realm is not site.realm_of(_UNSPOKEN):
            if attempt.realm and attempt.has_proved:
                self._accept(flow, attempt, attempt.realm)
            if site.strongest or "authorization" in flow.request.headers:
                return None  # it is the application that says no
        attempt.scheme = offers[0].scheme
        if attempt.scheme != "Basic":
            site.strongest = attempt.scheme
        elif attempt.has_proved and attempt.realm and attempt.realm.scheme != "Basic":
            raise Refused
        while True:
            challenge = attempt.choose(offers)
            realm = site.realm_of(challenge)
            if not attempt.has_proved:
                attempt.realm = realm
                if challenge is not _UNSPOKEN:
                    site.note(attempt.url, realm)
            await self._wait_for_turn(flow, realm)
            if realm.verdict == "refused" or self._has_failed:
                return None
            attempt.choose(offers)  # the site may have asked for more than Basic meanwhile
            if header := attempt.answer(flow, challenge):
                attempt.scheme = challenge.scheme
                return header

    async def _wait_for_turn(self, flow: http.HTTPFlow, realm: Realm) -> None:
        """Sixteen requests that try a wrong password at once would lock the account."""
        while realm.verdict == "untried" and self._trial is not flow:
            if not (self._trial and self._trial.live):
                self._trial, self._trial_ended = flow, asyncio.Event()
                return
            with suppress(TimeoutError):  # a flow can end without a hook
                await asyncio.wait_for(self._trial_ended.wait(), limits.TICK_SECONDS)

    def _accept(self, flow: http.HTTPFlow, attempt: Attempt, realm: Realm) -> None:
        realm.verdict, realm.digest, self._has_worked = "accepted", attempt.digest, True
        attempt.site.note(attempt.url, realm)
        if _is_bare_read(flow.request):
            realm.proof = realm.proof or attempt.url

    def _refuse(self, flow: http.HTTPFlow, attempt: Attempt) -> None:
        """Where the password has worked, a 401 is only a page that is closed to this user."""
        realm = attempt.realm
        assert realm
        if realm.verdict == "untried":
            realm.verdict = "refused"
            if not self._has_worked and realm is not attempt.site.realm_of(_UNSPOKEN):
                self._fail(f"{attempt.url} refused the name and password ({attempt.scheme}).")
        elif attempt.url == realm.proof and flow.request.method == "GET":
            self._fail(f"{attempt.url} no longer accepts the name and password ({attempt.scheme}).")

    def _give_up(self, attempt: Attempt) -> None:
        if self._has_worked or self._has_failed or attempt.scheme == "Basic":
            return
        self._has_failed = True
        self._end_run(
            f"{attempt.url} asks for {attempt.scheme} in a way that Gillnet cannot answer:"
            f" {_OBSTACLES[attempt.scheme]}. {_BY_HAND}"
        )

    def _fail(self, reason: str) -> None:
        if not self._has_failed:
            self._has_failed = True
            self._end_run(f"{reason} They were not tried again, so that the account does not lock.")

    def _finish(self, flow: http.HTTPFlow, attempt: Attempt, response: http.Response) -> None:
        attempt.is_over, attempt.challenging = True, None
        if attempt.set_cookies:
            response.headers.set_all(
                "Set-Cookie", attempt.set_cookies + response.headers.get_all("set-cookie")
            )
        if flow.metadata.pop(SIGNED, False):
            del flow.request.headers["authorization"]
        if self._trial is flow:
            self._trial = None
            self._trial_ended.set()


def _authorize(flow: http.HTTPFlow, header: str) -> None:
    flow.request.headers["Authorization"] = header
    flow.metadata[SIGNED] = not header.startswith("Basic")


def _is_bare_read(request: http.Request) -> bool:
    return request.method == "GET" and "cookie" not in request.headers
