"""What DNS says about a name."""

from typing import Literal, NamedTuple

import dns.asyncresolver
import dns.exception
import dns.resolver
from yarl import URL

from addon.protocol.events import Failure
from addon.scope import parse_address
from explorer.errors import UserError

_SECONDS = 5


class Records(NamedTuple):
    state: Literal["exists", "NXDOMAIN", "failed"]
    values: tuple[str, ...] = ()


class Names:
    def __init__(self, server: str) -> None:
        """`server` is IP[:PORT], or empty for the system's."""
        self._is_chosen = bool(server)
        self._records: dict[tuple[str, str], Records] = {}
        try:
            self._resolver = dns.asyncresolver.Resolver(configure=not server)
        except dns.resolver.NoResolverConfiguration:  # every look-up will say that it failed
            self._resolver = dns.asyncresolver.Resolver(configure=False)
        if server:
            self._use(server.strip())

    async def look_up(self, name: str, kind: str) -> Records:
        if (name, kind) not in self._records:
            self._records[name, kind] = await self._ask(name, kind)
        return self._records[name, kind]

    async def failure(self, host: str) -> Failure:
        """Why the user's chosen server gives the host no address, if so. The proxy asks only the system's."""
        if not self._is_chosen or parse_address(host) or host == "localhost":
            return ""
        states = set()
        for kind in ("A", "AAAA"):
            if (records := await self.look_up(host, kind)).values:
                return ""
            states.add(records.state)
        return "DNS" if "failed" in states and "NXDOMAIN" not in states else "no such host"

    def _use(self, server: str) -> None:
        try:
            address = URL(f"//[{server}]" if ":" in server and parse_address(server) else f"//{server}")
            self._resolver.port = address.port or 53
            self._resolver.nameservers = [address.host or ""]
        except ValueError:
            raise UserError(f"--resolver takes an IP address and perhaps a port, not {server!r}.") from None

    async def _ask(self, name: str, kind: str) -> Records:
        try:
            answer = await self._resolver.resolve(
                f"{name}.", kind, raise_on_no_answer=False, lifetime=_SECONDS
            )
        except dns.resolver.NXDOMAIN:
            return Records("NXDOMAIN")
        except dns.exception.DNSException:
            return Records("failed")
        return Records("exists", tuple(record.to_text().rstrip(".") for record in answer.rrset or ()))
