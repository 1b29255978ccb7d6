"""Sends the traffic of a name to the address that --resolve gives it. TLS and Host keep the name."""

from mitmproxy import connection, http

from addon.protocol.policy import Policy
from addon.proxy.compat import divert
from addon.scope.pins import Pins


class Pinning:
    def __init__(self, policy: Policy) -> None:
        self._pins = Pins(policy.resolve)

    def connect(self, server: connection.Server) -> None:
        assert server.address
        if address := self._pins.address(*server.address[:2]):
            divert(server, address)
        elif server.address[0].endswith(".localhost"):  # browsers know these, and many resolvers do not
            divert(server, "localhost")

    def ask_upstream(self, request: http.Request) -> None:
        """An upstream proxy would look the name up itself, so it is asked for the address."""
        if request.authority and (address := self._pins.address(request.host, request.port)):
            host = f"[{address}]" if ":" in address else address
            request.data.authority = f"{host}:{request.port}".encode()
