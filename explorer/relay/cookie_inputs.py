"""Finds the cookies that are inputs, and the requests that read them: each request carries them all."""

import re
from collections import Counter
from collections.abc import Iterable

from addon.exports import Target, cookie_target
from addon.protocol.records import Entry
from dedup import Request
from dedup.vocabulary import NAMES
from explorer.http.client import Answer
from explorer.http.cookie import split_cookie
from explorer.relay.content import content_of
from explorer.relay.credentials import cookie_pairs
from explorer.relay.relay import Relay, as_logged

_MOST_READERS = 3  # of one cookie: one that the layout reads shows on every page
_PLAIN_NAME = re.compile(r"\w[\w.-]*", re.ASCII)


def _altered(request: Request, names: Iterable[str]) -> Request:
    pairs = (pair + "0" * (split_cookie(pair)[0] in names) for pair in cookie_pairs(request))
    others = (header for header in request.headers if header[0].lower() != "cookie")
    return Request(request.method, request.url, (*others, ("Cookie", "; ".join(pairs))), request.body)


class _CookieSearch:
    def __init__(self, relay: Relay) -> None:
        self.targets: list[Target] = []
        self._relay = relay
        self._readers = Counter[str]()

    async def look_at(self, entry: Entry) -> None:
        names = [
            name
            for name, _ in map(split_cookie, cookie_pairs(entry.record.request))
            if self._readers[name] < _MOST_READERS
            and _PLAIN_NAME.fullmatch(name)
            and not NAMES.says("anti_csrf", name)
        ]
        if not names:
            return
        usual = await self._ask(entry, ())
        steady = content_of(usual)
        if not (await self._changes(entry, names, usual, steady)):
            return
        steady &= content_of(await self._ask(entry, ()))
        for name in names:
            if answer := await self._changes(entry, [name], usual, steady):
                if self._relay.session.is_refusal(answer.exchange):  # it is the session's
                    self._readers[name] = _MOST_READERS
                else:
                    self._readers[name] += 1
                    self.targets.append(cookie_target(entry, name))

    async def _changes(
        self, entry: Entry, names: list[str], usual: Answer, steady: frozenset[str]
    ) -> Answer | None:
        answer = await self._ask(entry, names)
        return answer if answer.status != usual.status or not steady <= content_of(answer) else None

    async def _ask(self, entry: Entry, altered: Iterable[str]) -> Answer:
        return (await self._relay.send(_altered(as_logged(entry.record), altered), entry.record)).answer


async def cookie_targets(relay: Relay, entries: Iterable[Entry]) -> list[Target]:
    search = _CookieSearch(relay)
    for entry in entries:
        if (entry.record.method, entry.record.status) == ("GET", 200) and not entry.record.risky:
            await search.look_at(entry)
    return search.targets
