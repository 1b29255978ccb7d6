"""The HTTP client. It goes through the same proxy as the browser, and the addon reads the responses."""

import asyncio
import ssl
from contextlib import suppress

import aiohttp
from msgspec.structs import replace
from yarl import URL

from addon.protocol.cause import CAUSE_HEADER, Cause
from addon.protocol.events import Exchange
from dedup import Request
from dedup.urls import origin
from explorer.http.cookies import Cookies
from explorer.http.event_router import TaskTraffic
from explorer.http.proxy import Proxy

_SECONDS = 30
_MOST_BYTES = 32 << 20
_ACCEPT_DOCUMENT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_ACCEPT_DATA = "application/json, text/plain, */*"
_STREAMS = ("text/event-stream", "video/", "audio/", "multipart/x-mixed-replace")


class Client:
    def __init__(self, proxy: Proxy, cookies: Cookies, user_agent: str) -> None:
        self._proxy = proxy
        self._cookies = cookies
        self._user_agent = user_agent
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=proxy.ca_file), limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None, sock_read=_SECONDS),
            auto_decompress=False,
            skip_auto_headers=("Content-Type",),
            max_field_size=1 << 17,
            max_line_size=1 << 17,
        )

    async def close(self) -> None:
        await self._session.close()

    async def teach(self, url: str, tokens: dict[str, str]) -> None:
        """Shows the proxy these headers as a page would, so that it adds them to our later requests."""
        with suppress(aiohttp.ClientError, TimeoutError):
            request = Request("HEAD", url, tuple(tokens.items()))
            await self._transfer(request, url, Cause(kind="probe"), document=False, anonymous=True)

    async def send(
        self,
        request: Request,
        cause: Cause,
        watch: TaskTraffic,
        *,
        document: bool = True,
        anonymous: bool = False,
    ) -> Exchange:
        """Follows no redirect. Where the addon reports no Exchange, one is made up."""
        url, _, fragment = request.url.partition("#")
        reported: asyncio.Future[Exchange] = asyncio.get_running_loop().create_future()
        ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        def on_exchange(exchange: Exchange) -> None:
            if exchange.sets_cookie:
                self._cookies.expect(ended)
            if not reported.done():
                reported.set_result(exchange)

        watch.on_exchange = on_exchange
        try:
            cause = replace(cause, id=watch.id, static=True, fragment=fragment)
            status = await self._transfer(
                request, url, cause, document, anonymous or cause.kind == "external"
            )
            fallback = Exchange(watch.id, request.method, url, "delivered", status=status)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            reason = "timeout" if isinstance(error, TimeoutError) else str(error)
            fallback = Exchange(watch.id, request.method, url, "failed", reason)
        finally:
            ended.set_result(None)
        if not reported.done():
            await self._proxy.flush()
        watch.take()
        return reported.result() if reported.done() else fallback

    async def _transfer(
        self, request: Request, url: str, cause: Cause, document: bool, anonymous: bool
    ) -> int:
        headers = {
            "User-Agent": self._user_agent,
            "Accept": _ACCEPT_DOCUMENT if document else _ACCEPT_DATA,
            "Accept-Encoding": "gzip, deflate",
            "Accept-Language": "en-US,en;q=0.9",
            **_provenance(request, cause.page),
            **{name.title(): value for name, value in request.headers},
            CAUSE_HEADER: cause.encode(),
        }
        if cookie := "" if anonymous else await self._cookies.header_for(url):
            headers["Cookie"] = cookie
        async with self._session.request(
            request.method,
            URL(url, encoded=url.isascii() and " " not in url),
            headers=headers,
            data=request.body or None,
            proxy=self._proxy.url,
            allow_redirects=False,
        ) as response:
            if not anonymous and (set_cookie := response.headers.getall("Set-Cookie", ())):
                await self._cookies.take(url, set_cookie, sent=cookie)
            if not response.content_type.startswith(_STREAMS):
                await _drain(response)
            return response.status


def _provenance(request: Request, page: str) -> dict[str, str]:
    """Referer and Origin as a browser gives them: servers check both before they accept a form."""
    if not page.startswith("http") or origin(page) != origin(request.url):
        return {}
    address = URL(page).with_fragment(None)
    return {"Referer": str(address)} | ({} if request.method == "GET" else {"Origin": str(address.origin())})


async def _drain(response: aiohttp.ClientResponse) -> None:
    """Reading to the end keeps the connection, but an endless body is not worth that."""
    size = 0
    with suppress(TimeoutError, aiohttp.ClientPayloadError):
        async with asyncio.timeout(5):
            while size < _MOST_BYTES and (chunk := await response.content.readany()):
                size += len(chunk)
