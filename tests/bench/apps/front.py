"""A reverse proxy that shows each exchange with the application to an observer."""

import contextlib
import itertools
import time
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from dedup.request import Request
from tests.bench.targets.base import Exchange
from tests.sites.server import Site

_HOP_HEADERS = {"connection", "content-length", "expect", "keep-alive", "transfer-encoding"}
_NOTE = "x-bench-"
# A replayed request that takes longer counts as refused.
_PATIENCE = aiohttp.ClientTimeout(total=15)


class Front(Site):
    """`stamp` is the target's: see Target.stamp."""

    def __init__(self, origin, port, stamp):
        self._upstream = f"http://127.0.0.1:{port}"
        self._stamp, self._ids = stamp, itertools.count()
        self.observer = None
        # A browser drops a Cookie header that was given on the command line as soon as the site sets a cookie
        # of its own. For crawlers with no other way to take a session, we put these back.
        self.lent_cookies, self.lent_headers = {}, {}
        super().__init__(port=urlsplit(origin).port)

    def send(self, request):
        """Sends a request straight to the application, and returns the exchange."""
        return self._call(self._send(request))

    async def _start(self, host, port, tls):
        self._client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        )
        return await super()._start(host, port, tls)

    async def _stop(self):
        await self._client.close()
        await super()._stop()

    async def _send(self, request):
        async with self._exchange(request, timeout=_PATIENCE) as (exchange, _):
            return exchange

    @contextlib.asynccontextmanager
    async def _exchange(self, request, **options):
        """Also gives the rest of the answer, if it is a stream that may never end."""
        exchange, stream = Exchange(str(next(self._ids)), request, 502, time=time.time()), None
        headers = _end_to_end(request.headers)
        headers.popall("Accept-Encoding", None)
        headers.update({"X-Bench-Id": exchange.id, "Host": urlsplit(self.url).netloc})
        url = URL(self._upstream + request.url.removeprefix(self.url), encoded=True)
        options |= {"headers": headers, "data": request.body or None, "allow_redirects": False}
        before = self._stamp()
        async with contextlib.AsyncExitStack() as stack:
            with contextlib.suppress(aiohttp.ClientError, TimeoutError, ValueError):
                answer = await stack.enter_async_context(self._client.request(request.method, url, **options))
                if answer.content_type == "text/event-stream":
                    stream = answer.content
                else:
                    exchange.body = await answer.read()
                exchange.status = answer.status
                for name, value in answer.headers.items():
                    if name.lower().startswith(_NOTE):
                        exchange.notes[name.lower().removeprefix(_NOTE)] = value
                    else:
                        exchange.headers += ((str(name), value),)
            exchange.quiet = before is not None and before == self._stamp()
            yield exchange, stream

    async def _handle(self, incoming):
        headers = CIMultiDict(incoming.headers)
        lent = [
            f"{name}={value}" for name, value in self.lent_cookies.items() if name not in incoming.cookies
        ]
        if lent:
            headers["Cookie"] = "; ".join([*headers.getall("Cookie", ()), *lent])
        for name, value in self.lent_headers.items():
            headers.setdefault(name, value)
        pairs = tuple((str(name), value) for name, value in headers.items())
        request = Request(incoming.method, self.url + incoming.raw_path, pairs, await incoming.content.read())
        async with self._exchange(request) as (exchange, stream):
            answer = _end_to_end([*exchange.headers, *(("Set-Cookie", f"{each}; Path=/") for each in lent)])
            response = web.Response(status=exchange.status, body=exchange.body, headers=answer)
            if self.observer:
                self.observer(exchange)
            if stream:
                response = web.StreamResponse(status=exchange.status, headers=answer)
                with contextlib.suppress(aiohttp.ClientError, ConnectionError):
                    await response.prepare(incoming)
                    async for chunk in stream.iter_any():
                        await response.write(chunk)
            return response


def _end_to_end(headers):
    return CIMultiDict((name, value) for name, value in headers if name.lower() not in _HOP_HEADERS)
