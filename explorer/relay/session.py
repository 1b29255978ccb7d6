"""The session as the relay keeps it: each answer is judged, and a loss that no login mends is an error."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any
from urllib.parse import urljoin

from addon.protocol.events import Exchange
from addon.protocol.records import Record
from dedup import alike, url_shape
from dedup.request import header_value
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


class RelaySession(Session):
    """Unlike a crawl, a scan provokes refusals, so no kind of refusal is ever taken for harmless."""

    _drain_seconds = None  # an answer to the old session would be judged by the new one

    def __init__(self, read: ReadPage, *parts: Any) -> None:
        super().__init__(*parts)
        self.watching |= bool(self._check.tokens)
        self.proof = ""  # the URL of the member page
        self.logins = 0
        self.landing: list[str] = []
        self._read = read
        self._lost = self._may_sign_in = self._settings.signs_in
        self._lost_at = ""
        self._odd = Counter[object]()

    async def start(self, pages: Iterable[str], expected: bool) -> None:
        """`pages` were open to the crawl. `expected`: the user gave a session, so it must work."""
        await self.prepare()
        if not self.watching:
            return
        refused = ""
        for url in dict.fromkeys((*self.landing, *pages)):
            if await self.learn_member_page(partial(self._text, url)):
                self.proof = url
                return
            if expected and not refused and self.is_refusal((await self._read(url, False)).exchange):
                refused = url
        if refused and not self._may_sign_in:
            raise NoSession(f"The session has expired: {refused} now refuses it. {_REMEDY}")

    def is_refusal(self, answer: Exchange) -> bool:
        return self._check.suspect([answer], answer.url) is not None

    @property
    def state(self) -> str:
        if self.proof:
            page = printable(self.proof.partition("?")[0])
            return f"The session works: a stranger gets another answer from {page}"
        return "No page was found that tells this session from a stranger's, so it may be none."

    async def sign_in(self) -> list[str]:
        self.landing = await super().sign_in()
        self.logins += 1
        return self.landing

    async def prepare(self) -> None:
        if not self._lost:
            return
        if not self._may_sign_in:
            raise NoSession(f"The session was lost at {self._lost_at}. {_REMEDY}")
        try:
            await super().prepare()
        except Exception as error:  # the browser's too
            self._may_sign_in = not isinstance(error, UserError)  # another try might lock the account
            raise NoSession(f"Cannot get a session. {str(error).partition(chr(10))[0]}") from None

    def note_loss(self, url: str) -> None:
        self._lost, self._lost_at = True, url.partition("?")[0]

    async def spoiled(self, answer: Exchange, original: Record | None) -> bool:
        """Whether the answer is one to a lost session."""
        if answer.outcome != "delivered" or not self.watching:
            return False
        as_before = original is not None and is_as_before(original, answer)
        if not self.is_refusal(answer):
            if as_before and original and original.status:
                # Where strangers get pages too, theirs may be built just as ours are.
                if not (self.member_page and self.member_page.is_public):
                    return False
            elif self._lost:
                return True
            if self._odd[kind_of(answer)] % _RECHECK:
                self._odd[kind_of(answer)] += 1
                return False
        async with self._confirming:
            if not self._lost and await self._shows_loss(answer, as_before):
                self.note_loss(answer.url)
        self._odd[kind_of(answer)] += not self._lost
        return self._lost

    async def _shows_loss(self, answer: Exchange, as_before: bool) -> bool:
        if self.member_page:
            return await self.member_page.knows_us() is False
        return self._may_sign_in and not as_before and self.is_refusal(answer) and self._is_untried(answer)

    async def _text(self, url: str, anonymous: bool) -> tuple[int, str]:
        answer = await self._read(url, anonymous)
        return answer.status, answer.exchange.location or answer.content.decode(errors="replace")
