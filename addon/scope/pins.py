"""The addresses that --resolve gives to names."""

import re
from collections.abc import Iterable

from addon.scope.addresses import parse_address
from dedup.urls import ascii_host

_ENTRY = re.compile(r"([\w.-]+):(?:(\d{1,5}):)?\[?(\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:.]+)\]?")


class Pins:
    def __init__(self, entries: Iterable[str]) -> None:
        """Each is HOST:ADDRESS, or curl's HOST:PORT:ADDRESS. Raises ValueError, with a one-line message."""
        self.by_host: dict[str, dict[int, str]] = {}  # port 0 is for all others
        for entry in entries:
            host, port, address = _parse(entry)
            ports = self.by_host.setdefault(host, {0: address})  # no port goes back to what DNS says
            ports[port] = address

    def address(self, host: str, port: int) -> str | None:
        ports = self.by_host.get(host.lower().rstrip("."))
        return ports.get(port, ports[0]) if ports else None


def _parse(entry: str) -> tuple[str, int, str]:
    text = entry.strip().lower()
    host, _, rest = text.partition(":")
    if ":" in rest and parse_address(rest):  # the start of an IPv6 address may look like a port
        text = f"{host}:[{rest}]"
    match = _ENTRY.fullmatch(text)
    if not match or parse_address(host) or not parse_address(match[3]) or int(match[2] or 0) > 65535:
        raise ValueError(f"--resolve takes a name and an IP address, as in app.test:10.0.0.5, not {entry!r}.")
    return ascii_host(host), int(match[2] or 0), match[3]
