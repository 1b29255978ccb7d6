"""The explorer's own listener. Only the crawl gets in, and only requests that were cleared get out."""

from asyncio import StreamReader
from collections.abc import Callable
from weakref import WeakKeyDictionary, WeakSet

from mitmproxy import connection, ctx

from addon.protocol import limits
from addon.proxy.compat import EventHandler
from addon.system.callers import Address


def _set_strategy(strategy: str) -> None:
    if ctx.options.connection_strategy != strategy:  # each change copies all the options
        ctx.options.connection_strategy = strategy


class Gate:
    def __init__(self, direct: bool = False) -> None:
        """`direct`: it leaves out the upstream proxy."""
        self._listener = EventHandler(
            self._admits,
            direct,
            stream_large_bodies=None,  # a streamed request would leave before it is judged
            body_size_limit=str(limits.BODY),
            rawtcp=False,
            websocket=True,
        )
        self.is_direct = self._listener.is_direct
        self.is_open = False
        self.port = 0
        self._cleared: WeakSet[connection.Client] = WeakSet()
        self._readers: WeakKeyDictionary[connection.Server, StreamReader] = WeakKeyDictionary()

    @property
    def is_in_use(self) -> bool:
        return bool(self._listener.connections)

    async def open(self, is_caller: Callable[[Address, Address], bool]) -> None:
        """`is_caller` is given the far and the near end of each connection."""
        self._is_caller = is_caller
        if not self._listener.port:
            self._users_strategy = ctx.options.connection_strategy
            # Contact nobody before a request is judged. TLS set-up reads this from the global options.
            _set_strategy("lazy")
            await self._listener.start()
        self.is_open, self.port = True, self._listener.port

    async def close(self) -> None:
        self.disconnect()
        if self._listener.port:
            await self._listener.stop()
            _set_strategy(self._users_strategy)

    def disconnect(self) -> None:
        self.is_open = False
        self._listener.hang_up()

    def serves(self, client: connection.Client) -> bool:
        """By the listener that the client came in on, which no header can change."""
        return self._listener.serves(client)

    def clear(self, client: connection.Client) -> None:
        """Lets this client's connection reach a server, now that a request on it has been judged."""
        self._cleared.add(client)

    def revoke(self, client: connection.Client) -> None:
        self._cleared.discard(client)

    def permits(self, client: connection.Client) -> bool:
        """False for a tunnel that carries anything but HTTP, since no request on it was ever cleared."""
        return self.is_open and client in self._cleared

    def watch(self, client: connection.Client, server: connection.Server) -> None:
        self._readers[server] = self._listener.reader_of(client, server)

    def was_reset(self, server: connection.Server) -> bool:
        """Of a connection that is watched. mitmproxy takes a reset for an orderly end."""
        return server in self._readers and self._readers[server].exception() is not None

    def abort(self, client: connection.Client, server: connection.Server) -> None:
        """Closes a new connection to a server at once, so that not a byte can be written to it."""
        self._listener.close_socket(client, server)

    def cut_off(self, client: connection.Client) -> None:
        """Hangs up on this client's server. Hanging up on the client would make a browser send again."""
        self._listener.hang_up_on_servers(client)

    def _admits(self, client: connection.Client) -> bool:
        return self.is_open and self._is_caller(client.peername, client.sockname)
