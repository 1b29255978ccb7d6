"""All that Gillnet uses of mitmproxy beyond its documented addon interface.

Any release may change these parts. pyproject.toml caps the version, and `gate_check.py` tries them at the
start of each crawl.
"""

import asyncio
import dataclasses
import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakSet

from mitmproxy import connection, ctx, hooks, http, tls
from mitmproxy.addonmanager import AddonManager, safecall
from mitmproxy.options import Options
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers import http as http_layers
from mitmproxy.proxy.layers.http._base import ReceiveHttp
from mitmproxy.proxy.layers.http._events import (
    RequestEndOfMessage,
    RequestHeaders,
    ResponseData,
    ResponseEndOfMessage,
    ResponseProtocolError,
)
from mitmproxy.proxy.layers.http._http1 import Http1Client
from mitmproxy.proxy.mode_servers import ProxyConnectionHandler, ServerInstance
from mitmproxy.proxy.mode_specs import ProxyMode, RegularMode, UpstreamMode

from addon.proxy.framing import Dechunker, FramingError, is_whole_page, split_head

if TYPE_CHECKING:
    from mitmproxy.master import Master

CUT_SHORT = "gillnet_cut_short"  # in the metadata of a flow whose server broke off its answer
_AGAIN = "gillnet_again"

_answered: WeakSet[connection.Connection] = WeakSet()  # servers that have given a response
_hung_up: WeakSet[connection.Client] = WeakSet()  # clients whose server we cut off


class _Overridden:
    """mitmproxy's options, with other values for some. The user's own traffic keeps the user's."""

    def __init__(self, **values: object) -> None:
        self._options = ctx.options
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._options, name)


class EventHandler:
    """A loopback port beside those that mitmproxy's options name, with options of its own."""

    def __init__(self, admits: Callable[[connection.Client], bool], direct: bool, **options: object) -> None:
        """Unless `direct`, its traffic goes to mitmproxy's upstream proxy, if there is one."""
        modes = (ProxyMode.parse(spec) for spec in (() if direct else ctx.options.mode))
        mode = next((m for m in modes if isinstance(m, UpstreamMode)), RegularMode.parse("regular"))
        # A copy, so that its identity tells our clients from all others.
        self._mode = dataclasses.replace(mode, custom_listen_host="127.0.0.1", custom_listen_port=0)
        self.is_direct = not isinstance(mode, UpstreamMode)
        self.connections: dict[Any, ProxyConnectionHandler] = {}
        self._admits = admits
        self._options = cast(Options, _Overridden(**options))
        self._server: ServerInstance[Any] = ServerInstance.make(self._mode, self)

    @property
    def port(self) -> int:
        """0 unless it is listening."""
        return self._server.listen_addrs[0][1] if self._server.is_running else 0

    async def start(self) -> None:
        await self._server.start()

    async def stop(self) -> None:
        await self._server.stop()

    def serves(self, client: connection.Client) -> bool:
        return client.proxy_mode is self._mode

    @contextmanager
    def register_connection(self, connection_id: Any, handler: ProxyConnectionHandler) -> Iterator[None]:
        """Called by mitmproxy around the life of each client connection."""
        handler.layer.context.options = self._options
        if not self._admits(handler.client):
            handler.client.error = "This port serves one crawl, and nobody else."
        self.connections[connection_id] = handler
        try:
            yield
        finally:
            del self.connections[connection_id]

    def hang_up(self) -> None:
        """On every client and server."""
        for handler in self.connections.values():
            for transport in handler.transports.values():
                if transport.handler:
                    transport.handler.cancel()

    def hang_up_on_servers(self, client: connection.Client) -> None:
        if handler := self.connections.get(client.id):
            for peer, transport in handler.transports.items():
                if peer is not client and transport.handler:
                    _hung_up.add(client)
                    transport.handler.cancel()

    def close_socket(self, client: connection.Client, server: connection.Server) -> None:
        if writer := self.connections[client.id].transports[server].writer:
            writer.close()

    def reader_of(self, client: connection.Client, server: connection.Server) -> asyncio.StreamReader:
        return cast(asyncio.StreamReader, self.connections[client.id].transports[server].reader)


class _ForgivingClient(Http1Client):
    """Puts each response into strict form before mitmproxy parses and validates it. Requests stay strict."""

    _dechunker: Dechunker | None = None

    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        if self.request and self.buf:
            data, closed = bytes(self.buf), isinstance(event, events.ConnectionClosed)
            if closed and data.endswith(b"\n") and not self.conn.tls:  # Chromium needs no blank line then
                data += b"\n"
            headless = self.request.port in (80, 443) and self.conn not in _answered
            try:
                parts = split_head(data, headless=headless)
            except FramingError as error:
                return (yield from self._refuse(error))
            if parts:
                _answered.add(self.conn)
                self._dechunker = Dechunker()
                self.buf.maybe_extract_at_most(len(self.buf))
                self.buf += b"".join(parts)
                yield from super().read_headers(events.DataReceived(self.conn, b""))
                if closed and self.state == self.read_body:
                    yield from self.read_body(event)
                if closed and self.conn.state is not connection.ConnectionState.CLOSED:
                    yield commands.CloseConnection(self.conn)
            if parts or not closed:
                return None
        return (yield from super().read_headers(event))

    def read_body(self, event: events.Event) -> CommandGenerator[None]:
        if type(self.body_reader).__name__ != "ChunkedReader" or not isinstance(event, events.DataReceived):
            return (yield from super().read_body(event))
        assert self.stream_id and self._dechunker
        try:
            data = self._dechunker.feed(bytes(self.buf.maybe_extract_at_most(len(self.buf)) or b""))
        except FramingError as error:
            return (yield from self._refuse(error))
        if data:
            yield ReceiveHttp(ResponseData(self.stream_id, data))
        if self._dechunker.rest is not None:
            self.buf += self._dechunker.rest  # if there is any, mitmproxy hangs up
            yield ReceiveHttp(ResponseEndOfMessage(self.stream_id))
            yield from self.mark_done(response=True)
        return None

    def _refuse(self, error: FramingError) -> CommandGenerator[None]:
        assert self.stream_id
        self.state = self.done
        yield commands.CloseConnection(self.conn)
        yield ReceiveHttp(ResponseProtocolError(self.stream_id, str(error), ResponseProtocolError.code))


class _SalvagingStream(http_layers.HttpStream):
    """Keeps what came of a body that the server broke off, and asks again if a used connection was stale."""

    def handle_protocol_error(self, event: Any) -> CommandGenerator[None]:
        if isinstance(event, ResponseProtocolError) and self._met_stale_connection(event):
            if (yield from self.make_server_connection()):
                for message in (
                    RequestHeaders(self.stream_id, self.flow.request, True),
                    RequestEndOfMessage(self.stream_id),
                ):
                    yield http_layers.SendHttp(message, self.context.server)
            return None
        if isinstance(event, ResponseProtocolError) and (response := self.flow.response):
            if self.server_state == self.state_consume_response_body:
                body = response.raw_content = bytes(self.response_body_buf)
                if is_whole_page(body, response.headers.get("content-encoding", "")):
                    if "content-length" in response.headers:
                        response.headers["content-length"] = str(len(body))
                    yield from self.server_state(ResponseEndOfMessage(self.stream_id))
                    return None
            self.flow.metadata[CUT_SHORT] = self.server_state != self.state_done
        return (yield from super().handle_protocol_error(event))

    def send_response(self, already_streamed: bool = False) -> Any:
        """Unless `send_again` has asked for another."""
        if not self.flow.metadata.pop(_AGAIN, False):
            return super().send_response(already_streamed)
        self.flow.response, self.server_state = None, self.state_wait_for_response_headers
        self.request_body_buf += self.flow.request.raw_content or b""
        return self.state_consume_request_body(RequestEndOfMessage(self.stream_id))

    def _met_stale_connection(self, event: ResponseProtocolError) -> bool:
        """Only a read is safe to send twice."""
        flow = self.flow
        return (
            event.message == "server closed connection"
            and flow.server_conn in _answered
            and flow.client_conn not in _hung_up
            and flow.request.method in ("GET", "HEAD")
            and flow.request.raw_content == b""
            and self.client_state == self.state_done
        )


def read_responses_as_chromium() -> None:
    vars(http_layers).update(Http1Client=_ForgivingClient, HttpStream=_SalvagingStream)


def divert(server: connection.Server, address: str) -> None:
    """Has a connection that is about to be opened go to this address. `undivert` must follow."""
    assert server.address
    vars(server).update(gillnet_name=server.address, address=(address, server.address[1]))


def undivert(server: connection.Server) -> None:
    """Gives it its name back, by which mitmproxy finds it for the next request."""
    if name := vars(server).pop("gillnet_name", None):
        vars(server)["address"] = name


def send_again(flow: http.HTTPFlow) -> None:
    """Call it in `responseheaders`. Once that response is read, it is dropped and `request` is called anew.

    The request then goes out on the same connection, if that is still open.
    """
    assert flow.response
    flow.response.stream = False
    flow.metadata[_AGAIN] = True


def unknown_options() -> list[str]:
    """The names given with --set that no addon has declared."""
    return list(ctx.options.deferred)


def _tls_addon() -> Any:
    return ctx.master.addons.get("tlsconfig")  # type: ignore[no-untyped-call]


def authority_key() -> Any:
    """The public key of the certificate authority."""
    return _tls_addon().certstore.default_privatekey.public_key()


def start_tls_without_certificate(data: tls.TlsData) -> None:
    """Sets a connection up as mitmproxy would, which then leaves it alone."""
    options, ctx.options = ctx.options, cast(Options, _Overridden(client_certs=None))
    try:
        _tls_addon().tls_start_server(data)
    finally:
        ctx.options = options


class _FixedAddons(AddonManager):
    """mitmproxy's own manager searches every addon, twice, at each of a request's four hooks."""

    def __init__(self, master: "Master") -> None:
        super().__init__(master)  # type: ignore[no-untyped-call]
        self._handlers: dict[str, list[Callable[..., Any]]] = {}

    async def handle_lifecycle(self, event: hooks.Hook) -> None:
        if (name := event.name) not in self._handlers:
            self._handlers[name] = [getattr(addon, name) for addon in self.chain if hasattr(addon, name)]
        for handler in self._handlers[name]:
            with safecall():
                if pending := handler(*event.args()):
                    await pending


def bare_master(addon: object, confdir: str) -> "Master":
    """mitmproxy with this addon, and only those of its own that a proxy needs."""
    # Importing one of its addons would import them all, with Flask and LDAP: a fifth of a small crawl.
    spec = importlib.util.find_spec("mitmproxy.addons")
    assert spec
    sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec))
    from mitmproxy.addons import disable_h2c, next_layer, proxyserver, tlsconfig, upstream_auth
    from mitmproxy.master import Master

    master = Master(Options(confdir=confdir))
    # Each of these two saves a twentieth of the CPU of a crawl with no browser and no rate limit.
    master.addons = _FixedAddons(master)
    http.MessageData.__post_init__ = lambda self: None  # type: ignore[method-assign]  # it only checks types
    master.addons.add(  # type: ignore[no-untyped-call]
        disable_h2c.DisableH2C(),
        proxyserver.Proxyserver(),  # type: ignore[no-untyped-call]
        addon,
        next_layer.NextLayer(),
        tlsconfig.TlsConfig(),
        upstream_auth.UpstreamAuth(),
    )
    return master


async def listen(master: "Master") -> int:
    """Opens the port that the options name, and returns it; or 0 if they name none."""
    server = master.addons.get("proxyserver")  # type: ignore[no-untyped-call]
    await server.setup_servers()
    return next((address[1] for address in server.listen_addrs()), 0)
