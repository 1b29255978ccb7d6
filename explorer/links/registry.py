"""What a domain's registry says about it, by RDAP."""

import asyncio
import time
from collections import defaultdict
from datetime import date
from typing import Any, Literal, NamedTuple

import httpx
import whoisit
from whoisit import errors

from addon.protocol.policy import Policy
from addon.system.throttle import Throttle
from dedup.urls import host_of

_IANA = "https://data.iana.org/rdap/dns.json"
_ATTEMPTS = 2
# whoisit insists on the lists for addresses and organisations too.
_UNUSED_LISTS: dict[str, Any] = {name: {"services": [[[], []]]} for name in ("asn", "ipv4", "ipv6", "object")}


class Registration(NamedTuple):
    state: Literal["registered", "absent", "unknown"]
    evidence: str
    statuses: tuple[str, ...] = ()
    registrar: str = ""
    expires: date | None = None
    name_servers: tuple[str, ...] = ()


async def open_registry(client: httpx.AsyncClient, bootstrap: str, rate: float) -> "Registry":
    """Loads the list of RDAP servers from the URL `bootstrap`, or else from IANA."""
    url = bootstrap or _IANA
    whoisit.clear_bootstrapping()
    try:
        servers = (await client.get(url)).raise_for_status().json()
        whoisit.load_bootstrap_data(
            {"timestamp": 0, "dns": servers, **_UNUSED_LISTS},
            overrides=not bootstrap,  # IANA's list lacks .io, .de and others
            allow_insecure=url.startswith("http:"),
            from_json=False,
        )
    except (httpx.HTTPError, httpx.InvalidURL, errors.WhoisItError, ValueError, AttributeError):
        return Registry(client, rate, problem=f"RDAP: no list of servers at {url}")
    return Registry(client, rate)


class Registry:
    """Asks about each domain once. Given a `problem`, it asks nobody, and gives that as the evidence."""

    def __init__(self, client: httpx.AsyncClient, rate: float, problem: str = "") -> None:
        self._client = client
        self._throttle = Throttle(Policy(rate=rate, concurrency=1))
        self._problem = problem
        self._asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._known: dict[str, Registration] = {}

    async def look_up(self, domain: str) -> Registration:
        if self._problem:
            return Registration("unknown", self._problem)
        async with self._asking[domain]:
            if domain not in self._known:
                self._known[domain] = await self._ask(domain)
        return self._known[domain]

    async def _ask(self, domain: str) -> Registration:
        try:
            return _registration(await self._query(domain))
        except errors.UnsupportedError:
            return Registration("unknown", f"RDAP: .{domain.rpartition('.')[2]} has no server")
        except errors.ResourceDoesNotExist:
            return Registration("absent", "RDAP: 404")
        except errors.QueryError as error:
            return Registration("unknown", f"RDAP: {error.status_code or 'no answer'}")
        except (errors.WhoisItError, AttributeError, TypeError, ValueError):  # whoisit trusts any JSON
            return Registration("unknown", "RDAP: the answer cannot be read")

    async def _query(self, domain: str, attempt: int = 1) -> dict[str, Any]:
        server = host_of(whoisit.build_query(query_type="domain", query_value=domain)[1])
        await self._throttle.acquire(server)
        status, started = 200, time.monotonic()
        try:
            record: dict[str, Any] = await whoisit.domain_async(
                domain, async_client=self._client, follow_related=False
            )
            return record
        except errors.RateLimitedError:
            status = 429
            if attempt == _ATTEMPTS:
                raise
        finally:
            self._throttle.release(server, status, "", time.monotonic() - started, 0)
        return await self._query(domain, attempt + 1)


def _registration(record: dict[str, Any]) -> Registration:
    statuses = tuple(status.lower() for status in record["status"])
    registrars = record["entities"].get("registrar") or [{}]
    expires = record["expiration_date"]
    return Registration(
        "registered",
        f"RDAP: {', '.join(statuses) or 'registered'}",
        statuses,
        registrars[0].get("name", ""),
        expires.date() if expires else None,
        tuple(record["nameservers"]),
    )
