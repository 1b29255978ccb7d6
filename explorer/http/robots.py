"""Fetches a site's robots.txt before anything else there. The addon reads it in passing, and enforces it."""

import asyncio
from collections import defaultdict

from addon.protocol.cause import Cause
from dedup import Request
from dedup.urls import origin
from explorer.http.client import Client
from explorer.http.event_router import EventRouter

_MOST_REDIRECTS = 5


class RobotsFiles:
    def __init__(self, client: Client, traffic: EventRouter) -> None:
        self._client = client
        self._traffic = traffic
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._read: set[str] = set()

    async def read(self, url: str, *, foreign: bool = False) -> None:
        site = origin(url)
        async with self._turns[site]:
            if site not in self._read:
                await self._fetch(site, Cause(kind="external" if foreign else "probe", robots_of=site))
                self._read.add(site)

    async def _fetch(self, site: str, cause: Cause) -> None:
        url = f"{site}/robots.txt"
        for _ in range(_MOST_REDIRECTS + 1):
            with self._traffic.watch() as watch:
                answer = await self._client.send(Request("GET", url), cause, watch, document=False)
            if not (url := answer.location).startswith("http"):
                return
