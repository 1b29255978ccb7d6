"""Gives each link its verdict, with as few requests as it can."""

import asyncio
import secrets
from collections import defaultdict
from contextlib import nullcontext, suppress

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.scope import Pins
from dedup import Request
from dedup.urls import host_of, origin, path_of
from explorer.auth.session import Session
from explorer.frontier.link_filter import patterns
from explorer.links import classify, verdicts
from explorer.links.names import Names
from explorer.links.verdicts import LinkStatus
from explorer.settings import Settings
from explorer.tasks.task import SessionRenewed

_MOST_REDIRECTS = 20
_RETRY_PAUSES = (0.5, 1.5)
_AT_ONCE = 48
_AT_ONCE_OWN, _AT_ONCE_FOREIGN = 8, 2
_SILENCES = 4  # after this many timeouts in a row, a foreign host's other links are not waited for


def _is_silent(exchange: Exchange) -> bool:
    return exchange.failure == "timeout"


class Checker:
    def __init__(
        self, settings: Settings, session: Session, answers: dict[str, LinkStatus], names: Names
    ) -> None:
        """`answers` holds what is known of each URL, and gains what is learnt."""
        self._settings = settings
        self._session = session
        self._answers = answers
        self._names = names
        self._pinned = Pins(settings.resolve).by_host
        self._allowed = patterns(settings.allow_link)
        self._blocked = patterns(settings.block_link)
        self._asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._missing: dict[str, Exchange] = {}
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._host_turns: dict[str, asyncio.Semaphore] = {}
        self._silences: defaultdict[str, int] = defaultdict(int)

    async def check(self, url: str, kind: str) -> tuple[LinkStatus, str]:
        """Follows redirects. Returns the last answer, and the URL that gave it."""
        url = url.partition("#")[0]
        chain: dict[str, LinkStatus] = {}
        while url not in chain and len(chain) <= _MOST_REDIRECTS:
            async with self._asking[url]:
                if url not in self._answers:
                    self._answers[url] = await self._ask(url, kind)
            answer = chain[url] = self._answers[url]
            if not answer.location:
                return answer, url
            url = answer.location
        # Foreign hosts get no cookies back from us, which may be all that keeps them redirecting.
        if any(answer.sets_cookie and not self._session.scope.contains(hop) for hop, answer in chain.items()):
            return LinkStatus("blocked", "redirect loop that wants cookies"), url
        return LinkStatus("dead", "redirect loop"), url

    async def judge(self, exchange: Exchange) -> LinkStatus:
        """Looks past a status that says all is well."""
        answer = verdicts.judge(exchange)
        if answer.verdict != "ok" or exchange.method == "HEAD":
            return answer
        if not self._session.scope.contains(exchange.url) and verdicts.is_parked(exchange):
            return LinkStatus("dead", verdicts.PARKED)
        if (not exchange.location and classify.is_titled_not_found(exchange.found.text)) or (
            verdicts.could_be_soft_404(exchange)
            and verdicts.is_like_missing(exchange, await self._missing_page(exchange.url))
        ):
            return LinkStatus("dead", "soft 404")
        return answer

    async def _ask(self, url: str, kind: str) -> LinkStatus:
        foreign = not self._session.scope.contains(url)
        if foreign and (reason := self._reason_to_skip(url)):
            return LinkStatus("skipped", reason)
        site = origin(url)
        turns = asyncio.Semaphore(_AT_ONCE_FOREIGN if foreign else _AT_ONCE_OWN)
        async with self._host_turns.setdefault(site, turns), self._turns:
            host = host_of(url)
            if foreign and host not in self._pinned and (failure := await self._names.failure(host)):
                return LinkStatus(*verdicts.FAILURES[failure])
            if foreign and self._silences[site] >= _SILENCES:
                return LinkStatus("error", "timeout")
            if self._settings.obey_robots:
                obstacle = await self._session.client.read_robots(url, foreign=foreign)
                if obstacle and obstacle.outcome == "failed" and origin(obstacle.url) == site:
                    return verdicts.judge(obstacle)  # the host is down, which is the link's verdict too
            if kind not in ("link", "frame") or classify.is_file(url):
                head = await self._send("HEAD", url)
                # Many servers get HEAD wrong, and a page in place of a file may be an error page.
                if verdicts.judge(head).verdict in ("ok", "skipped") and "html" not in head.content_type:
                    return await self.judge(head)
            return await self.judge(await self._get(url))

    def _reason_to_skip(self, url: str) -> str:
        if self._settings.no_foreign:
            return "foreign"
        texts = (url, host_of(url))
        if self._blocked.find(*texts):
            return "on the block list"
        return "not on the allow list" if self._allowed and not self._allowed.find(*texts) else ""

    async def _get(self, url: str) -> Exchange:
        exchange = await self._send("GET", url)
        for pause in _RETRY_PAUSES:
            if exchange.outcome != "failed" and exchange.status not in (408, 429, *range(500, 600)):
                break
            await asyncio.sleep(pause)
            earlier, exchange = exchange, await self._send("GET", url)
            if _is_silent(exchange):  # after a 429, the proxy may have held it back for Retry-After
                return earlier if earlier.status == 429 else exchange
        return exchange

    async def _send(self, method: str, url: str) -> Exchange:
        session = self._session
        own = session.scope.contains(url)
        cause = Cause(kind="probe" if own else "external")
        while True:
            async with session.working() if own else nullcontext():
                generation = session.generation
                exchange = await session.client.send(Request(method, url), cause)
            self._silences[origin(url)] = self._silences[origin(url)] + 1 if _is_silent(exchange) else 0
            with suppress(SessionRenewed):
                if own:
                    await session.check([exchange], generation, url)
                return exchange

    async def _missing_page(self, url: str) -> Exchange:
        """The answer to a URL that cannot exist, in the same part of the site."""
        folder, slash, _ = path_of(url).removeprefix("/").partition("/")
        section = f"{origin(url)}/{folder + slash if slash else ''}"
        async with self._asking[f"missing {section}"]:
            if section not in self._missing:
                self._missing[section] = await self._send("GET", section + secrets.token_hex(8))
        return self._missing[section]
