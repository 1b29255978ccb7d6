"""A loopback web server for fixture sites, which remembers every request that reached it."""

import asyncio
import inspect
import ssl
import threading
from dataclasses import dataclass
from urllib.parse import parse_qsl

from aiohttp import web


@dataclass
class Seen:
    method: str
    host: str
    path: str
    query: dict
    headers: object
    body: bytes
    target: str

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(errors="replace"), keep_blank_values=True))


def html(text, **options):
    return web.Response(text=text, content_type="text/html", **options)


class Site:
    """Serves `routes`: a path (or "*" for the rest) mapped to a text, or to a function of the request.

    A text is JavaScript, CSS, JSON or XML where the path ends so, and otherwise HTML. A function may be
    async and returns a text or an aiohttp response. Paths with no route answer 200 with plain "ok".
    """

    TYPES = (
        ("js", "text/javascript"),
        ("css", "text/css"),
        ("json", "application/json"),
        ("xml", "text/xml"),
    )

    def __init__(self, routes=None, tls: ssl.SSLContext | None = None, host="127.0.0.1", port=0):
        self.routes = routes if routes is not None else {}
        self.seen: list[Seen] = []
        self._loop = asyncio.new_event_loop()
        self._runner = web.ServerRunner(web.Server(self._handle, loop=self._loop), shutdown_timeout=0.1)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = self._call(self._start(host, port, tls))
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def got(self, path, method=None):
        return [seen for seen in self.seen if seen.path == path and method in (None, seen.method)]

    def close(self):
        self._call(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _start(self, host, port, tls):
        await self._runner.setup()
        await web.TCPSite(self._runner, host, port, ssl_context=tls).start()
        return self._runner.addresses[0][1]

    async def _stop(self):
        await self._runner.cleanup()
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()

    async def _handle(self, request):
        request._client_max_size = 1 << 28
        body = await request.read()
        seen = Seen(
            request.method,
            request.host,
            request.path,
            dict(request.query),
            request.headers,
            body,
            request.raw_path,
        )
        self.seen.append(seen)
        request["seen"] = seen
        answer = self.routes.get(request.path, self.routes.get("*"))
        if callable(answer):
            answer = answer(request)
        if inspect.isawaitable(answer):
            answer = await answer
        if answer is None:
            return web.Response(text="ok")
        if isinstance(answer, str):
            content_type = dict(self.TYPES).get(request.path.rpartition(".")[2], "text/html")
            return web.Response(text=answer, content_type=content_type)
        return answer
