"""Tells a live session from a lost one by a page that looks different to a stranger.

Some sites refuse nothing to a lost session: they only show it what anybody may see.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Self

# Gives a page's status and text, for us or for a stranger. The status is 0 if there was no answer.
Read = Callable[[bool], Awaitable[tuple[int, str]]]

_TOKEN = re.compile(r"[\w-]+")
_WORD = re.compile(r"[^\W\d]{1,20}(-[^\W\d]{1,20}){0,3}")  # and so no id, time or nonce
_STILL_DIFFERENT = 0.2  # of the words that told us apart


async def _words(read: Read, anonymous: bool) -> frozenset[str] | None:
    """None if the host is in trouble."""
    status, text = await read(anonymous)
    if not 0 < status < 500 or status == 429:
        return None
    return frozenset((str(status), *filter(_WORD.fullmatch, set(_TOKEN.findall(text)))))


@dataclass(frozen=True)
class MemberPage:
    read: Read
    for_members: frozenset[str]  # the words that only we were shown
    for_strangers: frozenset[str]

    @classmethod
    async def learn(cls, read: Read) -> Self | None:
        """None if strangers see the same. Each side is asked twice, to leave out what changes by itself."""
        ours, theirs = await asyncio.gather(_words(read, False), _words(read, True))
        if not (ours and theirs) or ours == theirs or "200" not in ours:
            return None
        ours_again, theirs_again = await asyncio.gather(_words(read, False), _words(read, True))
        if not (ours_again and theirs_again):
            return None
        page = cls(
            read, (ours & ours_again) - theirs - theirs_again, (theirs & theirs_again) - ours - ours_again
        )
        return page if page.for_members or page.for_strangers else None

    @property
    def is_public(self) -> bool:
        """Whether strangers get a page too, and no login form, so that no refusal will show a loss."""
        return "200" not in self.for_members and "password" not in self.for_strangers

    async def knows_us(self) -> bool | None:
        """None if that cannot be told now."""
        if (ours := await _words(self.read, False)) is None:
            return None
        if 2 * len(ours & self.for_members) > len(self.for_members) or not (
            self.for_members or ours & self.for_strangers
        ):
            return True
        # The page may just have changed, for everybody or for us.
        if (theirs := await _words(self.read, True)) is None:
            return None
        telling = self.for_members | self.for_strangers
        return len((ours ^ theirs) & telling) > _STILL_DIFFERENT * len(telling)
