"""Which network addresses a page may make the crawler reach."""

import asyncio
import ipaddress
import socket
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from typing import Literal

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Resolver = Callable[[str], Awaitable[list[str]]]
Zone = Literal["public", "private", "link-local"]

_CACHE_SECONDS = 60
_CACHE_SIZE = 4096
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Cloud metadata services that live outside the link-local ranges.
_METADATA = frozenset(map(ipaddress.ip_address, ("fd00:ec2::254", "100.100.100.200", "168.63.129.16")))


def parse_address(host: str) -> Address | None:
    """The address that a host spells, also as 2130706433, 0x7f.1 or ::ffff:127.0.0.1."""
    with suppress(OSError, ValueError):
        if ":" not in host:
            return ipaddress.IPv4Address(socket.inet_aton(host))
        address = ipaddress.IPv6Address(host.partition("%")[0])
        if address in _NAT64:
            return ipaddress.IPv4Address(address.packed[-4:])
        return address.ipv4_mapped or address.sixtofour or address
    return None


def _zone(address: Address) -> Zone:
    if address.is_link_local or address in _METADATA:
        return "link-local"
    return "public" if address.is_global and not address.is_multicast else "private"


def _normal(host: str) -> str:
    return host.strip("[]").rstrip(".").lower()


async def resolve(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(entry[4][0]) for entry in found]


class AddressRules:
    def __init__(
        self, start_hosts: Iterable[str], resolver: Resolver = resolve, pinned: Mapping[str, list[str]] = {}
    ) -> None:
        """`pinned`: the addresses that the user gave to names, which no DNS server can change."""
        self._pinned = pinned
        self._start_hosts = dict.fromkeys(map(_normal, start_hosts))
        self._resolver = resolver
        self._cache: dict[str, tuple[float, frozenset[Zone]]] = {}
        self._first_zones: dict[str, frozenset[Zone]] = {}  # where each start host was first reached
        self._site_is_private: bool | None = None

    async def permits(self, host: str) -> bool:
        host = _normal(host)
        if host in self._start_hosts or host in self._pinned:
            return True
        zones = await self._zones(host)
        if "link-local" in zones:
            return False
        # A name that does not resolve here may still resolve at an upstream proxy.
        return "private" not in zones or await self._private_site()

    async def permits_peer(self, host: str, peer: str) -> bool:
        """Whether to speak to the address that a connection reached: a name may resolve anew to another."""
        host, address = _normal(host), parse_address(peer)
        if host in self._pinned:
            return address in map(parse_address, self._pinned[host])
        zone = _zone(address) if address else "link-local"
        if host in self._start_hosts and zone in self._first_zones.setdefault(host, frozenset({zone})):
            return True
        return zone == "public" or (zone == "private" and await self._private_site())

    async def _private_site(self) -> bool:
        """Decided once, so that a public site cannot turn private by changing its DNS answer."""
        if self._site_is_private is None:
            found = [self._first_zones.get(host) or await self._zones(host) for host in self._start_hosts]
            self._site_is_private = any(zones and "public" not in zones for zones in found)
        return self._site_is_private

    async def _zones(self, host: str) -> frozenset[Zone]:
        expires, zones = self._cache.get(host, (0.0, frozenset()))
        if expires > time.monotonic():
            return zones
        if host not in self._pinned and (host == "localhost" or host.endswith(".localhost")):
            return frozenset({"private"})
        texts = [host] if parse_address(host) else self._pinned.get(host) or await self._resolver(host)
        zones = frozenset(_zone(address) for address in map(parse_address, texts) if address)
        if len(self._cache) >= _CACHE_SIZE:
            self._cache.clear()
        self._cache[host] = (time.monotonic() + _CACHE_SECONDS, zones)
        return zones
