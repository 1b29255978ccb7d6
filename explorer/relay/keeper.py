"""Tells whether an answer came from a live session, and logs in again when it did not."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from urllib.parse import urljoin

from addon.protocol.events import Exchange
from addon.protocol.records import Record
from dedup import alike, url_shape
from dedup.request import header_value
from explorer.auth.member_page import MemberPage
from explorer.auth.session import Session
from explorer.errors import UserError, printable
from explorer.http.client import Answer
from explorer.http.session_check import kind_of

# Reads a URL with the session, or as a stranger.
ReadPage = Callable[[str, bool], Awaitable[Answer]]

_RECHECK = 20  # an odd answer that is no refusal is looked into once in so many times
_REMEDY = "Give a new --cookie, or --username and --password."


class NoSession(UserError):
    pass


def is_as_before(stored: Record, answer: Exchange) -> bool:
    if answer.outcome != "delivered":
        return False
    if stored.outcome != "delivered" or not stored.status:  # there is nothing to compare with
        return answer.status < 400
    if answer.status != stored.status:
        return False
    if answer.location:
        before = urljoin(stored.url, header_value(stored.response_headers, "location"))
        return url_shape(answer.location) == url_shape(before)
    return stored.structure is None or answer.structure is None or alike(stored.structure, answer.structure)


class Keeper:
    """Unlike a crawl, a scan provokes refusals, so no kind of refusal is ever taken for harmless."""

    def __init__(self, session: Session, read: ReadPage, signs_in: bool) -> None:
        self.proof = ""  # a page that the session is shown otherwise than a stranger
        self.logins = 0
        self.landing: list[str] = []
        self._session, self._read, self._signs_in = session, read, signs_in
        self._page: MemberPage | None = None
        self._lost = ""
        self._odd = Counter[object]()
        self._confirming = asyncio.Lock()

    async def start(self, pages: Iterable[str], expected: bool) -> None:
        """`pages` were open to the crawl. `expected`: the user gave a session, so it must work."""
        if self._signs_in:
            await self._sign_in()
        if not self._session.watching:
            return
        refused = ""
        for url in dict.fromkeys((*self.landing, *pages)):
            if page := await MemberPage.learn(partial(self._text, url)):
                self._page, self.proof = page, url
                return
            if expected and not refused and self.is_refusal((await self._read(url, False)).exchange):
                refused = url
        if refused and not self._signs_in:
            raise NoSession(f"The session has expired: {refused} now refuses it. {_REMEDY}")

    def is_refusal(self, answer: Exchange) -> bool:
        return self._session.client.cookies.session_check.suspect([answer], answer.url) is not None

    @property
    def state(self) -> str:
        if self.proof:
            page = printable(self.proof.partition("?")[0])
            return f"The session works: a stranger gets another answer from {page}"
        return "No page was found that tells this session from a stranger's, so it may be none."

    @property
    def is_lost(self) -> bool:
        return bool(self._lost)

    async def renew(self) -> None:
        """Nothing else may be under way, since its answer could bring back an old cookie."""
        if not self._lost:
            return
        if not self._signs_in:
            raise NoSession(f"The session was lost at {self._lost}. {_REMEDY}")
        await self._sign_in()
        self._lost = ""

    async def spoiled(self, answer: Exchange, original: Record | None) -> bool:
        """Whether the answer is one to a lost session."""
        if answer.outcome != "delivered" or not self._session.watching:
            return False
        as_before = original is not None and is_as_before(original, answer)
        if not self.is_refusal(answer):
            if as_before and original and original.status:
                # Where strangers get pages too, theirs may be built just as ours are.
                if not (self._page and self._page.is_public):
                    return False
            elif self._lost:
                return True
            if self._odd[kind_of(answer)] % _RECHECK:
                self._odd[kind_of(answer)] += 1
                return False
        async with self._confirming:
            if not self._lost and not await self._is_alive(answer, as_before):
                self._lost = answer.url.partition("?")[0]
        self._odd[kind_of(answer)] += not self._lost
        return self.is_lost

    async def _is_alive(self, answer: Exchange, as_before: bool) -> bool:
        if self._page:
            return await self._page.knows_us() is not False
        # With no page to ask, a login is the only test, and is tried once for each kind of refusal.
        if not self._signs_in or as_before or not self.is_refusal(answer) or self._odd[kind_of(answer)]:
            return True
        self._odd[kind_of(answer)] += 1
        return False

    async def _sign_in(self) -> None:
        try:
            self.landing = await self._session.sign_in()
        except Exception as error:  # the browser's too
            self._signs_in = self._signs_in and not isinstance(error, UserError)  # or it locks the account
            raise NoSession(f"Cannot get a session. {str(error).partition(chr(10))[0]}") from None
        self.logins += 1

    async def _text(self, url: str, anonymous: bool) -> tuple[int, str]:
        answer = await self._read(url, anonymous)
        return answer.status, answer.exchange.location or answer.content.decode(errors="replace")
