"""A look-up that fails says nothing about a name, and a registry's pause is kept."""

import asyncio
import time
from contextlib import closing

import httpx
from aiohttp import web

from addon.proxy.flows import failure_in
from explorer.links.names import Names
from explorer.links.registry import open_registry
from explorer.links.verdicts import FAILURES
from tests.sites.registries import SERVFAIL, NameServer, rdap_server, registration


def test_only_a_denial_by_dns_makes_a_link_dead():
    with closing(NameServer({"broken.test": SERVFAIL, "fine.test": {"A": "127.0.0.1"}})) as server:
        names = Names(server.address)
        found = [asyncio.run(names.failure(f"{name}.test")) for name in ("broken", "gone", "fine")]
    assert found == ["DNS", "no such host", ""]
    assert failure_in("[Errno -3] Temporary failure in name resolution") == "DNS"
    assert failure_in("[Errno -2] Name or service not known") == "no such host"
    assert FAILURES["DNS"][0] == "error"


def test_a_registry_is_asked_again_when_it_says():
    asked = []

    def impatient():
        asked.append(time.monotonic())
        if asked[-1] < asked[0] + 2.5:
            return web.Response(status=429, headers={"Retry-After": "3"})
        return web.json_response(registration())

    async def look_up(url):
        async with httpx.AsyncClient(trust_env=False) as client:
            return await (await open_registry(client, url, 0)).look_up("busy.test")

    with closing(rdap_server({"busy.test": impatient})) as site:
        assert asyncio.run(look_up(f"{site.url}/dns.json")).state == "registered"
