"""A reverse proxy that remembers what the application was asked, and how it answered."""

import time

import aiohttp
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from dedup import Request, page_structure
from tests.bench.crawlers import Sighting
from tests.sites.server import Site

_HOP_HEADERS = {"connection", "content-length", "expect", "keep-alive", "transfer-encoding"}


class Front(Site):
    def __init__(self, port):
        super().__init__({"*": self._forward})
        self.sightings = []
        # A browser drops a Cookie header that was given on the command line as soon as the site sets a cookie
        # of its own. For crawlers with no other way to take a session, we put these cookies back.
        self.lent_cookies = {}
        self._upstream = f"http://127.0.0.1:{port}"
        self._client = self._call(self._connect())

    def close(self):
        self._call(self._client.close())
        super().close()

    async def _connect(self):
        return aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        )

    async def _forward(self, request):
        arrived, body = time.time(), request["seen"].body
        headers = _end_to_end(request.headers)
        lent = [f"{name}={value}" for name, value in self.lent_cookies.items() if name not in request.cookies]
        if lent:
            headers["Cookie"] = "; ".join([*headers.getall("Cookie", ()), *lent])
        try:
            url = URL(self._upstream + request.raw_path, encoded=True)
            async with self._client.request(
                request.method, url, headers=headers, data=body or None, allow_redirects=False
            ) as answer:
                content = await answer.read()
                response = web.Response(
                    status=answer.status, body=content, headers=_end_to_end(answer.headers)
                )
        except aiohttp.ClientError as error:
            response = web.Response(status=502, text=str(error))
        for cookie in lent:
            response.headers.add("Set-Cookie", f"{cookie}; Path=/")
        plain_headers = tuple((str(name), value) for name, value in request.headers.items())
        asked = Request(request.method, self.url + request.raw_path, plain_headers, body)
        structure = page_structure(response.body or b"", response.content_type)
        self.sightings.append(Sighting(asked, arrived, response.status, structure))
        return response


def _end_to_end(headers):
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _HOP_HEADERS)
