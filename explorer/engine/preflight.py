"""The first request to each site, which settles its address or names what is wrong."""

import asyncio
from collections.abc import Iterable
from urllib.parse import urlsplit

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.policy import Policy
from addon.scope import Scope, adoptable, scope_entry
from dedup import Request
from dedup.urls import after_origin, host_of, origin, origin_of
from explorer.auth.first_challenge import FirstChallenge
from explorer.auth.given_cookies import typed_cookies
from explorer.errors import UserError
from explorer.http.client import Client, robots_problem
from explorer.http.cookie import is_trustworthy
from explorer.inputs import has_scheme, web_url
from explorer.settings import Settings

_MOST_REDIRECTS = 5
_AT_ONCE = 8
_SECONDS = 20
_ROBOTS_PAUSES = (1, 2)


def _explain(url: str, exchange: Exchange, chained: bool) -> str:
    if exchange.failure == "certificate":
        return f"The certificate of {origin(url)} is not trusted. Use --ca-file, or --insecure to accept any."
    if exchange.failure == "old TLS":
        return (
            f"{origin(url)} offers only outdated TLS, or wants a --client-cert. --insecure accepts old TLS."
        )
    if exchange.reason == "connection closed" and url.startswith("https"):  # in the handshake
        return f"{origin(url)} hangs up on TLS. If it speaks only old TLS, --insecure accepts that."
    if exchange.failure == "proxy":
        return f"The upstream proxy refuses us. Check the name and password in --proxy ({exchange.reason})."
    return f"Cannot reach {origin(url)}{' through --proxy' if chained else ''}: {exchange.reason}."


class Preflight:
    def __init__(self, settings: Settings, policy: Policy, client: Client, signs_in: bool) -> None:
        self.policy = policy
        self.problems: dict[str, str] = {}
        self.scripted = False  # whether a start page can run script
        self._settings = settings
        self._client = client
        self._signs_in = signs_in
        self._challenge = FirstChallenge(settings)
        self._alone = True
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def start_urls(self) -> list[str]:
        """The URLs to crawl. Raises when there are none; otherwise `problems` names the sites left out."""
        await self._client.proxy.arm(self.policy)
        typed = self._settings.urls
        urls = [web_url(text) for text in typed]
        self._alone = len(urls) == 1
        firsts = {
            origin(url): (url, has_scheme(text))
            for url, text in reversed(list(zip(urls, typed, strict=True)))
        }
        settled = await asyncio.gather(*(self._settle(*first) for first in firsts.values()))
        moved = {site: now for site, now in zip(firsts, settled, strict=True) if now}
        if not moved:
            raise UserError(next(iter(self.problems.values())))
        starts = [moved[origin(url)] + after_origin(url) for url in urls if origin(url) in moved]
        if door := self._challenge.door(starts[0], self.policy):
            await self._ask(door)
        self._challenge.conclude(self.policy)
        return [*starts, door] if door and self._challenge.replaces_form(self.policy) else starts

    async def _settle(self, url: str, scheme_given: bool) -> str | None:
        async with self._turns:
            first = await self._first_answer(url, scheme_given)
            return await self._follow(*first) if first else None

    async def _first_answer(self, url: str, scheme_given: bool) -> tuple[str, Exchange] | None:
        if scheme_given:
            return url, await self._ask(url)
        # Any header may hold a secret, and none must go out in the clear for a mere try.
        if self._settings.has_credentials or self._settings.header:
            if not (secure := await self._try_tls(url)):
                if (plain := origin_of(url)) and is_trustworthy(plain):
                    return url, await self._ask(url)
                self.problems[url] = (
                    f"{host_of(url)} has no https. To send your credentials in the clear, type {url}"
                )
                tried = (origin(url), origin(url).replace("http://", "https://", 1))
                await self._rearm(site for site in self.policy.origins if site not in tried)
                return None
            await self._rearm(site for site in self.policy.origins if site != origin(url))
            return secure
        exchange = await self._ask(url)
        # A TLS port answers plain HTTP with nothing, or with 400.
        refused = exchange.outcome == "failed" or exchange.status == 400
        return (await self._try_tls(url) if refused else None) or (url, exchange)

    async def _try_tls(self, url: str) -> tuple[str, Exchange] | None:
        secure = url.replace("http://", "https://", 1)
        await self._adopt(secure)
        answer = await self._ask(secure)
        speaks_tls = answer.outcome != "failed" or answer.failure in ("certificate", "old TLS", "cut short")
        return (secure, answer) if speaks_tls else None

    async def _follow(self, url: str, exchange: Exchange) -> str | None:
        site = origin(url)
        for _ in range(_MOST_REDIRECTS):
            target = exchange.location
            if not target.startswith("http"):
                break
            if adoptable(url, target):
                await self._adopt(target)
            elif not Scope(self.policy).contains(target):
                if self._signs_in or urlsplit(target).netloc == urlsplit(url).netloc:
                    break
                self.problems[url] = (
                    f"{url} redirects out of scope. To crawl there, add --scope {scope_entry(target)}"
                )
                return None
            exchange = await self._ask(target)
        if exchange.outcome == "failed" and exchange.failure != "cut short":  # which the crawl tries again
            self.problems[url] = _explain(exchange.url, exchange, bool(self._settings.proxy))
            return None
        if (
            exchange.outcome == "lead"
            and self._settings.obey_robots
            and Scope(self.policy).contains(exchange.url)
        ):
            if obstacle := await self._client.read_robots(exchange.url):
                self.problems[url] = f"{robots_problem(exchange.url, obstacle)} under --obey-robots."
                return None
            self.problems[url] = f"{exchange.url} is {exchange.reason}."
        elif exchange.outcome == "lead" and exchange.url == url:
            self.problems[url] = f"{url} is outside the scope that --scope and --exclude leave."
            return None
        if exchange.outcome == "held" and exchange.url == url and self._alone:
            self.problems[url] = f"The guard holds {url}, because {exchange.reason}. To send it, add --allow."
            return None
        return site

    async def _adopt(self, url: str) -> None:
        known = self.policy.origins
        if origin(url) not in known:
            await self._rearm((*known, origin(url)))
        if all(urlsplit(site).hostname != urlsplit(url).hostname for site in known):  # to or from www
            await self._client.cookies.apply(typed_cookies(self._settings, [url]), [])

    async def _rearm(self, origins: Iterable[str]) -> None:
        self.policy = replace(self.policy, origins=tuple(origins))
        await self._client.proxy.arm(self.policy)

    async def _ask(self, url: str) -> Exchange:
        """Where the server asks for a password, the policy learns of it."""
        before, exchange = self.policy, await self._get(url)
        self.scripted |= exchange.has_script
        if (policy := self._challenge.revise(self.policy, exchange)) != self.policy:
            self.policy = policy
            await self._client.proxy.arm(policy)
        return await self._ask(url) if self.policy.http_login and not before.http_login else exchange

    async def _get(self, url: str) -> Exchange:
        try:
            async with asyncio.timeout(_SECONDS):
                obstacle = await self._read_robots(url) if self._settings.obey_robots else None
                if obstacle and obstacle.outcome == "failed":
                    if obstacle.failure not in ("", "cut short") and origin(obstacle.url) == origin(url):
                        return replace(obstacle, url=url)  # it is the host that is out of reach
                    return Exchange(0, "GET", url, "failed", robots_problem(url, obstacle))
                return await self._client.send(Request("GET", url), Cause(kind="probe"))
        except TimeoutError:
            return Exchange(0, "GET", url, "failed", f"no answer within {_SECONDS} s")

    async def _read_robots(self, url: str) -> Exchange | None:
        for pause in _ROBOTS_PAUSES:
            obstacle = await self._client.read_robots(url)
            if not (obstacle and obstacle.status):
                return obstacle
            await asyncio.sleep(pause)  # a moment's error must not cost the whole site
        return await self._client.read_robots(url)
