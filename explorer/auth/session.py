"""Keeps the crawl signed in."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, suppress
from time import monotonic

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.messages import SetAuthHeaders
from addon.protocol.policy import Policy
from addon.protocol.records import Gap
from addon.scope import Scope
from dedup import Request
from dedup.urls import origin
from explorer.auth.first_challenge import without_answered_form
from explorer.auth.member_page import MemberPage, Read
from explorer.auth.renewal import Renewal
from explorer.auth.turns import Turns
from explorer.browser.pool import BrowserPool
from explorer.errors import UserError
from explorer.http.client import Client
from explorer.http.session_check import Probe, SessionCheck, kind_of, sounds_like_login
from explorer.inputs import web_url
from explorer.settings import Settings
from explorer.tasks.task import SessionRenewed

log = logging.getLogger(__name__)

# Logins on suspicion alone, while no page is known that tells whether we are signed in.
_MOST_BLIND_LOGINS = 3


class LoginFailed(UserError):
    """The session was lost, and the login that had worked before does not."""


class Session:
    _drain_seconds: float | None = 5  # for which a login waits for the work under way

    def __init__(self, settings: Settings, policy: Policy, client: Client, browser: BrowserPool) -> None:
        """The proxy must be armed with `policy`."""
        self.generation = 0  # grows each time the session is found lost
        self.scope = Scope(policy)
        self.client = client
        self._settings = settings = without_answered_form(settings, policy)
        self.policy = policy
        self._browser = browser
        self._renewal = Renewal(client, browser)
        client.renew_token = lambda refused, sent: self._renewal.renew_token(refused, sent, self.scope)
        cookies = client.cookies
        self.watching = settings.has_credentials or bool(cookies.state["cookies"] or cookies.origins)
        self._lost = settings.signs_in and not self._check.logins
        self.doubted = False  # a start page asked for a login, and nothing showed that we have one
        self._ready = False
        self.member_page: MemberPage | None = None
        self._turns = Turns()
        self._confirming = asyncio.Lock()
        self._alive_at = 0.0  # when the last request left that showed the session to be alive
        self._harmless: set[object] = set()
        self._tried_blind: set[object] = set()
        self._gaps: list[Gap] = []

    @property
    def _check(self) -> SessionCheck:
        return self.client.cookies.session_check

    @property
    def busy(self) -> int:
        """The number of tasks under way."""
        return self._turns.under_way

    async def learn_member_page(self, read: Read) -> bool:
        """Whether this page tells us from a stranger. If so, it is the one to ask from now on."""
        self.member_page = await MemberPage.learn(read)
        return self.member_page is not None

    async def arm(self, policy: Policy) -> None:
        self.policy, self.scope, self._ready = policy, Scope(policy), False
        await self.client.proxy.arm(policy)

    async def sign_in(self) -> list[str]:
        """Logs in, if the settings say how. Returns the page that this leads to, if it is in scope."""
        if not self._settings.signs_in:
            return []
        from explorer.auth.login import log_in  # it imports Playwright

        await self.arm(self.policy)  # which opens the login page again
        start = self._check.start or web_url(self._settings.urls[0])
        landing = await log_in(self._settings, start, self._browser, self.client, self.scope)
        self._lost = False
        await self._resume_work()
        return [landing] if self.scope.contains(landing) else []

    async def take_over(self) -> None:
        """Goes on from a login that somebody else has made, and whose state the cookies now hold."""
        self.generation += 1  # what is under way was begun with the old session
        self._lost = False
        await self._resume_work()

    async def prepare(self) -> None:
        """For one task at a time. A login waits for those under way, which might bring back an old cookie."""
        if self._lost:
            await self._turns.drain(self._drain_seconds)
            await self._sign_in_again()
        elif not self._ready:
            await self._resume_work()

    async def _sign_in_again(self) -> None:
        try:
            await self.sign_in()
        except UserError as error:
            if not self._check.logins:
                raise
            start = await self.client.send(
                Request("GET", self._check.start), Cause(kind="probe"), anonymous=True
            )
            if start.worth_retrying:  # the credentials are not to blame, and the task will be tried again
                raise ConnectionError(str(error)) from None
            raise LoginFailed(str(error)) from None

    def working(self, *, alone: bool = False) -> AbstractAsyncContextManager[None]:
        """Around each task."""
        return (self._turns.alone if alone else self._turns.together)(self.prepare)

    async def check(self, exchanges: Sequence[Exchange], generation: int, url: str) -> None:
        """Raises SessionRenewed when the exchanges show that the session was lost."""
        if not self.watching:
            return
        exchanges = [each for each in exchanges if each.sign_on or self.scope.contains(each.url)]
        suspect = self._check.suspect(exchanges, url)
        if suspect and kind_of(suspect) not in self._harmless:
            refused_at = monotonic()
            async with self._confirming:
                if self.watching and generation == self.generation:
                    await self._judge(suspect, refused_at)
        if generation == self.generation:
            if not suspect:
                self._check.note_successes(exchanges)
            return
        writes = [each for each in exchanges if each.is_write]
        went_through = not suspect and any(each.outcome == "delivered" for each in writes)
        # A page may have taken our answer to its held login for a new token, and would do so again.
        own_doing = any(each.outcome == "held" and sounds_like_login(each.url) for each in writes)
        if not (went_through or own_doing):
            self._check.note_loss(exchanges)
            raise SessionRenewed

    def shuns(self, url: str) -> bool:
        """A single-page app's login route, which the proxy cannot see. Its form would replace our token."""
        return "#" in url and bool(self._check.logins) and self._check.is_login_page(url)

    def take_gaps(self) -> list[Gap]:
        gaps, self._gaps = self._gaps, []
        return gaps

    async def _judge(self, suspect: Exchange, refused_at: float) -> None:
        kind, asked_at = kind_of(suspect), monotonic()
        # One later sign of life answers all the refusals that waited for it.
        if self._alive_at > refused_at and not suspect.sign_on:
            alive: bool | None = True
        elif alive := await self._is_alive(suspect):
            self._alive_at = asked_at
        if alive is None and self._settings.signs_in and self._is_untried(suspect):
            alive = len(self._tried_blind) > _MOST_BLIND_LOGINS
        if alive is None and not self._settings.signs_in and suspect.url in map(web_url, self._settings.urls):
            moved = self.scope.contains(suspect.location) and not sounds_like_login(suspect.location)
            self.doubted |= not moved  # as to www.
        if alive is not False:
            # A form may be refused for its content now, and for the session later. A view tells neither.
            if suspect.status and not suspect.is_write:
                self._harmless.add(kind)
        else:
            self.note_loss(suspect.url)

    def _is_untried(self, refusal: Exchange) -> bool:
        """With no page to ask, a login is the only test, and is tried once for each kind of refusal."""
        is_new = kind_of(refusal) not in self._tried_blind
        self._tried_blind.add(kind_of(refusal))
        return is_new

    def note_loss(self, url: str) -> None:
        """The next task logs in again, if the settings say how."""
        log.debug("the session was lost at %s", url)
        if self._settings.signs_in:
            self.generation += 1
            self._lost = True
        else:
            self.watching = False
            self._gaps.append(Gap("session", url, "the session was lost here"))

    async def _is_alive(self, suspect: Exchange) -> bool | None:
        """Asks again for pages that we were given before. None when all of them are open to anybody."""
        check = self._check
        if suspect.sign_on == "provider":  # a token may outlive the provider's session
            return await self._renewal.renders(check.start, self.scope)
        proven = [probe for probe in check.probes if probe.private]
        for probe in proven[:1] or list(check.probes):
            # The proxy adds the user's headers to every request, so a page that needs them seems public.
            if probe.private is False and not (self._settings.has_token or self.policy.http_login):
                continue
            if check.refuses(probe, await self._ask(probe), suspect):
                probe.private = True
                return False
            if probe.private is None:
                probe.private = check.refuses(probe, await self._ask(probe, anonymous=True), suspect)
            if probe.private:
                return True
        return None

    async def _ask(self, probe: Probe, *, anonymous: bool = False) -> Exchange:
        request = self._request_for(probe, anonymous)
        answer = await self.client.send(
            request, Cause(kind="probe"), document=probe.document, anonymous=anonymous
        )
        if answer.worth_retrying:  # it says nothing about the session, so the task is tried again
            raise ConnectionError(answer.reason if answer.outcome == "failed" else f"status {answer.status}")
        return answer

    async def read(self, probe: Probe, anonymous: bool) -> tuple[int, str]:
        request = self._request_for(probe, anonymous)
        return await self.client.fetch_text(request, document=probe.document, anonymous=anonymous)

    def _request_for(self, probe: Probe, anonymous: bool) -> Request:
        # The proxy fills in the tokens that it has learnt, unless the request has its own.
        names = self._check.tokens.get(origin(probe.url), ()) if anonymous else ()
        return Request("GET", probe.url, tuple((name, "none") for name in names))

    async def _resume_work(self) -> None:
        """Has the proxy forget the last session's pages and tokens, and keep everybody off the login page."""
        check, self._ready = self._check, True
        if not check.logins and not check.tokens:
            return
        await self.client.proxy.arm(replace(self.policy, exclude=(*self.policy.exclude, *check.avoided)))
        for site, tokens in check.tokens.items():
            await self.client.proxy.ask(SetAuthHeaders(site, tokens))
        for probe in [probe for probe in check.probes if probe.private]:
            with suppress(ConnectionError):
                answer = await self._ask(probe)
                if self.generation and check.refuses(probe, answer, answer):
                    check.probes.remove(probe)  # it is refused for another reason
