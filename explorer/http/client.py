"""The HTTP client. It goes through the same proxy as the browser, and the addon reads the responses."""

import asyncio
import math
import ssl
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import aiohttp
from msgspec.structs import replace
from yarl import URL

from addon.formats import decompress
from addon.protocol import limits
from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, Failure
from addon.protocol.messages import DryRun, ObeyRobots
from addon.protocol.page_model import Found
from addon.protocol.records import Headers
from addon.protocol.tag import TAG_HEADER, Tag
from dedup import Request
from dedup.request import header_value
from dedup.urls import origin
from explorer.http.cookies import Cookies
from explorer.http.proxy import Proxy
from explorer.tasks.task import Task

_SECONDS = 30
_UNTIMED = aiohttp.ClientTimeout()  # the proxy has a deadline of its own
_ROBOTS_BYTES, _MOST_ROBOTS_REDIRECTS = 500 * 1024, 5  # as in RFC 9309
_ROBOTS_PAUSE, _FOREIGN_ROBOTS_PAUSE = 0.5, 60  # seconds before an unreachable one is asked for again
_PROBE, _EXTERNAL = Cause("probe"), Cause("external")
_MOST_RENEWALS = 3  # a page keeps a token that is about to expire
_MOST_BYTES = 32 << 20
_ACCEPT_DOCUMENT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_ACCEPT_DATA = "application/json, text/plain, */*"
_STREAMS = ("text/event-stream", "video/", "audio/", "multipart/x-mixed-replace")


class Answer(NamedTuple):
    """A whole response, as the server encoded it."""

    exchange: Exchange
    headers: Headers = ()
    body: bytes = b""

    @property
    def status(self) -> int:
        return self.exchange.status if self.exchange.outcome == "delivered" else 0

    @property
    def content(self) -> bytes:
        return decompress(self.body, header_value(self.headers, "content-encoding"))


class Client:
    def __init__(self, proxy: Proxy, cookies: Cookies, user_agent: str) -> None:
        self.proxy = proxy
        self.cookies = cookies
        self.renew_token: Callable[[Exchange, float], Awaitable[bool]] | None = None
        self._user_agent = user_agent
        self._robots_turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._robots_read: dict[str, tuple[Exchange | None, float]] = {}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=proxy.ca_file), limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None, sock_read=_SECONDS),
            auto_decompress=False,
            skip_auto_headers=("Content-Type",),
            max_field_size=1 << 17,
            max_line_size=1 << 17,
            max_headers=1 << 14,
        )

    async def close(self) -> None:
        await self._session.close()

    async def send(
        self,
        request: Request,
        cause: Cause,
        task: Task | None = None,
        *,
        document: bool = True,
        anonymous: bool = False,
    ) -> Exchange:
        """As `send_once`, but a page's token that is refused is renewed for another try."""
        for _ in range(_MOST_RENEWALS):
            sent = time.monotonic()
            exchange = await self.send_once(request, cause, task, document=document, anonymous=anonymous)
            if anonymous or not (exchange.lender and self.renew_token):
                return exchange
            if not await self.renew_token(exchange, sent):
                break
        return await self.send_once(request, cause, task, document=document)

    async def send_once(
        self,
        request: Request,
        cause: Cause,
        task: Task | None = None,
        *,
        document: bool = True,
        anonymous: bool = False,
    ) -> Exchange:
        """Follows no redirect. Where the addon reports no Exchange, one is made up."""
        return (await self._exchange(request, cause, task, document, anonymous, keep=0))[0]

    async def _exchange(
        self, request: Request, cause: Cause, task: Task | None, document: bool, anonymous: bool, keep: int
    ) -> tuple[Exchange, bytes]:
        """With the first `keep` bytes of the body."""
        url, _, fragment = request.url.partition("#")
        body = b""
        ended: asyncio.Future[None] = asyncio.Future()
        with self.proxy.events.watch(task) as traffic:
            traffic.on_exchange = lambda exchange: (
                self.cookies.expect(ended) if exchange.sets_cookie else None
            )
            tag = Tag(replace(cause, fragment=fragment), traffic.id, "http")
            try:
                async with self._open(
                    request, tag, document, anonymous or cause.kind == "external"
                ) as response:
                    if not response.content_type.startswith(_STREAMS):
                        body = await _read(response, keep)
                fallback = Exchange(traffic.id, request.method, url, "delivered", status=response.status)
            except (aiohttp.ClientError, TimeoutError, ValueError) as error:
                failure: Failure = "timeout" if isinstance(error, TimeoutError) else ""
                fallback = Exchange(
                    traffic.id, request.method, url, "failed", failure or str(error), failure=failure
                )
            finally:
                ended.set_result(None)
            if not (reported := traffic.take()):
                await self.proxy.flush()
                if not (reported := traffic.take()):
                    self.proxy.events.receive(fallback)
            return next(iter(reported), fallback), body

    async def forward(self, request: Request, *, anonymous: bool = False) -> Answer:
        """For the relay, which has judged it. No header or cookie is added, and nothing is logged."""
        url, body = request.url, b""
        with self.proxy.events.watch() as traffic:
            tag = Tag(_PROBE, traffic.id, "http", "stranger" if anonymous else "session")
            own = [header for header in request.headers if header[0].lower() != TAG_HEADER.lower()]
            try:
                async with self._session.request(
                    request.method,
                    URL(url, encoded=url.isascii() and " " not in url),
                    headers=[*own, (TAG_HEADER, tag.encode())],
                    skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent"),
                    data=request.body or None,
                    proxy=self.proxy.url,
                    allow_redirects=False,
                    timeout=_UNTIMED,
                ) as response:
                    if not response.headers.get("Content-Type", "").lower().startswith(_STREAMS):
                        body = await response.read()
            except (aiohttp.ClientError, TimeoutError, ValueError) as error:
                return Answer(Exchange(traffic.id, request.method, url, "failed", str(error) or "timeout"))
            if not (reported := traffic.take()):
                await self.proxy.flush()
                reported = traffic.take()
        exchange = next(
            iter(reported), Exchange(traffic.id, request.method, url, "failed", "the proxy refused it")
        )
        exchange = replace(exchange, found=Found(asks_password=exchange.has_login_form))
        return Answer(exchange, tuple(response.headers.items()), body)

    async def fetch_text(self, request: Request, *, document: bool, anonymous: bool) -> tuple[int, str]:
        """The status, and where it redirects to or else the start of its body. Nothing is logged."""
        plain = Request(request.method, request.url, (*request.headers, ("Accept-Encoding", "identity")))
        answer, body = await self._exchange(
            plain, Cause("probe"), None, document, anonymous, limits.READ_INLINE
        )
        status = answer.status if answer.outcome == "delivered" else 0
        return status, answer.location or body.decode(errors="replace")

    async def dry_run(self, request: Request, cause: Cause) -> bool:
        """Whether the guard would send the request. If not, it is recorded. Nothing reaches the target."""
        headers = await self._headers(request, cause, document=True, anonymous=False)
        whole = Request(request.method, request.url.partition("#")[0], tuple(headers.items()), request.body)
        return (await self.proxy.ask(DryRun(whole, cause))).would_send

    async def read_robots(self, url: str, *, foreign: bool = False) -> Exchange | None:
        """Fetches the robots.txt of this URL's origin, once, for the proxy to enforce.

        If it is unreachable, which disallows the whole site until a later try, returns what stood in the way.
        """
        async with self._robots_turns[site := origin(url)]:
            obstacle, valid_until = self._robots_read.get(site, (None, 0.0))
            if time.monotonic() >= valid_until:
                answer, text = await self._fetch_robots(site, foreign)
                await self.proxy.ask(rules := ObeyRobots(site, answer.status, text))
                obstacle = answer if rules.is_unreachable else None
                pause = _FOREIGN_ROBOTS_PAUSE if foreign else _ROBOTS_PAUSE
                self._robots_read[site] = obstacle, time.monotonic() + (pause if obstacle else math.inf)
            return obstacle

    async def _fetch_robots(self, site: str, foreign: bool) -> tuple[Exchange, str]:
        url = f"{site}/robots.txt"
        for _ in range(_MOST_ROBOTS_REDIRECTS + 1):
            request = Request("GET", url, (("Accept-Encoding", "identity"),))
            # Beyond the scope, be that another host or only another path, it is read without credentials.
            for cause in (_EXTERNAL,) if foreign or origin(url) != site else (_PROBE, _EXTERNAL):
                answer, body = await self._exchange(request, cause, None, False, False, keep=_ROBOTS_BYTES)
                if answer.outcome != "lead":
                    break
            if not (url := answer.location).startswith("http"):
                break
        return answer, body.decode("utf-8-sig", "replace")

    async def _headers(
        self, request: Request, cause: Cause, document: bool, anonymous: bool
    ) -> dict[str, str]:
        posted_from = "" if request.method in ("GET", "HEAD") else cause.page
        cookie = "" if anonymous else await self.cookies.header_for(request.url, posted_from)
        return {
            "User-Agent": self._user_agent,
            "Accept": _ACCEPT_DOCUMENT if document else _ACCEPT_DATA,
            "Accept-Encoding": "gzip, deflate",
            "Accept-Language": "en-US,en;q=0.9",
            **_provenance(request, cause.page),
            **{name.title(): value for name, value in request.headers},
            **({"Cookie": cookie} if cookie else {}),
        }

    @asynccontextmanager
    async def _open(
        self, request: Request, tag: Tag, document: bool, anonymous: bool
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        url = request.url.partition("#")[0]
        headers = await self._headers(request, tag.cause, document, anonymous)
        async with self._session.request(
            request.method,
            URL(url, encoded=url.isascii() and " " not in url),
            headers=headers | {TAG_HEADER: tag.encode()},
            data=request.body or None,
            proxy=self.proxy.url,
            allow_redirects=False,
        ) as response:
            if not anonymous and (set_cookie := response.headers.getall("Set-Cookie", ())):
                sent, date = headers.get("Cookie", ""), response.headers.get("Date", "")
                await self.cookies.take(url, set_cookie, sent, date)
            yield response


def robots_problem(url: str, obstacle: Exchange) -> str:
    cause = obstacle.reason if obstacle.outcome != "delivered" else f"status {obstacle.status}"
    return f"{origin(url)}/robots.txt cannot be fetched ({cause}), which disallows the whole site"


def _provenance(request: Request, page: str) -> dict[str, str]:
    """Referer and Origin as a browser gives them: servers check both before they accept a form."""
    if not page.startswith("http") or origin(page) != origin(request.url):
        return {}
    address = URL(page).with_fragment(None)
    return {"Referer": str(address)} | ({} if request.method == "GET" else {"Origin": str(address.origin())})


async def _read(response: aiohttp.ClientResponse, keep: int) -> bytes:
    """Returns the first `keep` bytes. Reading to the end keeps the connection, unless the body is endless."""
    size, kept = 0, b""
    with suppress(TimeoutError, aiohttp.ClientPayloadError):
        async with asyncio.timeout(5):
            while size < _MOST_BYTES and (chunk := await response.content.readany()):
                size += len(chunk)
                kept += chunk[: keep - len(kept)]
    return kept and decompress(kept, response.headers.get("Content-Encoding", ""))[:keep]
