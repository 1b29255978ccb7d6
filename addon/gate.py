"""The explorer's own listener. Nothing leaves through it but the requests that were cleared."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from mitmproxy import connection, ctx
from mitmproxy.options import Options
from mitmproxy.proxy.mode_servers import ProxyConnectionHandler, ServerInstance
from mitmproxy.proxy.mode_specs import ProxyMode, RegularMode, UpstreamMode

from addon import limits


class _GateOptions:
    """mitmproxy's options as the gate's connections see them. The user's own port keeps the user's."""

    stream_large_bodies = None  # a streamed request would leave before it is judged
    body_size_limit = str(limits.BODY)
    rawtcp = False
    websocket = True

    def __getattr__(self, name: str) -> Any:
        return getattr(ctx.options, name)


class Gate:
    def __init__(self) -> None:
        modes = (ProxyMode.parse(spec) for spec in ctx.options.mode)
        mode = next((m for m in modes if isinstance(m, UpstreamMode)), RegularMode.parse("regular"))
        # A copy, so that its identity tells the gate's clients from all others.
        self.mode = dataclasses.replace(mode, custom_listen_host="127.0.0.1", custom_listen_port=0)
        self.connections: dict[Any, ProxyConnectionHandler] = {}
        self.is_direct = not isinstance(mode, UpstreamMode)
        self.port = 0
        self._server: ServerInstance[Any] = ServerInstance.make(self.mode, self)
        self.is_open = False
        self._cleared: set[str] = set()
        self._users_strategy = ctx.options.connection_strategy

    async def open(self) -> None:
        # Contact nobody before a request is judged. TLS set-up reads this from the global options.
        ctx.options.connection_strategy = "lazy"
        if not self._server.is_running:
            await self._server.start()
        self.is_open = True
        self.port = self._server.listen_addrs[0][1]

    async def close(self) -> None:
        self.disconnect()
        if self._server.is_running:
            await self._server.stop()
            ctx.options.connection_strategy = self._users_strategy

    def disconnect(self) -> None:
        self.is_open = False
        for handler in self.connections.values():
            for transport in handler.transports.values():
                if transport.handler:
                    transport.handler.cancel()

    @contextmanager
    def register_connection(self, connection_id: Any, handler: ProxyConnectionHandler) -> Iterator[None]:
        """Called by mitmproxy around the life of each client connection."""
        handler.layer.context.options = cast(Options, _GateOptions())
        if not self.is_open:
            handler.client.error = "The explorer has left."
        self.connections[connection_id] = handler
        try:
            yield
        finally:
            del self.connections[connection_id]
            self._cleared.discard(connection_id)

    def clear(self, client: connection.Client) -> None:
        """Lets this client's connection reach a server, now that a request on it has been judged."""
        self._cleared.add(client.id)

    def revoke(self, client: connection.Client) -> None:
        self._cleared.discard(client.id)

    def permits(self, client: connection.Client) -> bool:
        """False for a tunnel that carries anything but HTTP, since no request on it was ever cleared."""
        return self.is_open and client.id in self._cleared

    def abort(self, client: connection.Client, server: connection.Server) -> None:
        """Closes a new connection to a server at once, so that not a byte can be written to it."""
        if writer := self.connections[client.id].transports[server].writer:
            writer.close()

    def cut_off(self, client: connection.Client) -> None:
        """Hangs up on this client's server. Hanging up on the client would make a browser send again."""
        if handler := self.connections.get(client.id):
            for peer, transport in handler.transports.items():
                if peer is not client and transport.handler:
                    transport.handler.cancel()
