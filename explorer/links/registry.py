"""What a domain's registry says about it, by RDAP."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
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
            url = whoisit.build_query(query_type="domain", query_value=domain)[1]
            for _ in range(_ATTEMPTS):
                if (answer := await self._get(url)).status_code not in (429, 503):
                    break
            if (status := answer.status_code) != 200:
                return Registration("absent" if status == 404 else "unknown", f"RDAP: {status}")
            return _registration(answer.json())
        except errors.UnsupportedError:
            return Registration("unknown", f"RDAP: .{domain.rpartition('.')[2]} has no server")
        except (httpx.HTTPError, httpx.InvalidURL):
            return Registration("unknown", "RDAP: no answer")
        except (errors.WhoisItError, AttributeError, LookupError, TypeError, ValueError):  # any JSON may come
            return Registration("unknown", "RDAP: the answer cannot be read")

    async def _get(self, url: str) -> httpx.Response:
        """Not through whoisit, which would hide Retry-After."""
        await self._throttle.acquire(server := host_of(url))
        status, retry_after, started = 0, "", time.monotonic()
        try:
            answer = await self._client.get(
                url, headers={"Accept": "application/rdap+json, application/json"}
            )
            status, retry_after = answer.status_code, answer.headers.get("retry-after", "")
            return answer
        finally:
            self._throttle.release(server, status, retry_after, time.monotonic() - started, 0)


def _registration(answer: dict[str, Any]) -> Registration:
    """RFC 9083 makes every member optional, where whoisit's parser insists on some."""
    if answer.get("errorCode") == 404:
        return Registration("absent", "RDAP: 404")
    if not answer.keys() & {"ldhName", "unicodeName", "handle", "status"}:
        raise ValueError("it describes no domain")
    statuses = tuple(status.lower() for status in answer.get("status") or ())
    events = {event.get("eventAction"): event.get("eventDate") for event in answer.get("events") or ()}
    servers = (server.get("ldhName", "") for server in answer.get("nameservers") or ())
    return Registration(
        "registered",
        f"RDAP: {', '.join(statuses) or 'registered'}",
        statuses,
        next(_registrars(answer), ""),
        date.fromisoformat(expires[:10]) if (expires := events.get("expiration")) else None,
        tuple(name.lower().rstrip(".") for name in servers if name),
    )


def _registrars(answer: dict[str, Any]) -> Iterator[str]:
    for entity in answer.get("entities") or ():
        if "registrar" in (entity.get("roles") or ()):
            _, card = entity.get("vcardArray") or ("vcard", ())
            yield from (str(line[3]) for line in card if line[0] == "fn")
