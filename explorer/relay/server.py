"""The relay's port: an HTTP proxy on loopback, for programs of the user who started it."""

import asyncio
import logging
import ssl
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from http import HTTPStatus
from ipaddress import ip_address
from pathlib import Path
from tempfile import NamedTemporaryFile

import h11

from addon.protocol import limits
from addon.protocol.records import Headers
from addon.system.callers import is_from_own_user
from dedup import Request
from dedup.urls import after_origin, origin_of
from explorer.errors import UserError, printable
from explorer.relay.relay import Relay
from explorer.relay.session import NoSession

log = logging.getLogger(__name__)

OWN_ANSWER = "Gillnet-Relay"  # the header of an answer that is not the server's

_Response = tuple[int, Headers, bytes]
_CHUNK = 1 << 16
_MOST_SAID = 50
_HOP_BY_HOP = frozenset(
    {
        "connection",
        "proxy-connection",
        "proxy-authorization",
        "keep-alive",
        "transfer-encoding",
        "te",
        "expect",
    }
)


@cache
def _tls_for(host: str, authority: Path) -> ssl.SSLContext:
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
    from mitmproxy.certs import CertStore

    try:
        name: x509.GeneralName = x509.IPAddress(ip_address(host))
    except ValueError:
        name = x509.DNSName(host)
    entry = CertStore.from_store(authority, "mitmproxy", 2048).get_cert(host, [name])
    key = entry.privatekey.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with NamedTemporaryFile(dir=authority, buffering=0) as file:
        file.write(key + entry.cert.to_pem())
        context.load_cert_chain(file.name)
    return context


def _own_answer(status: int, kind: str, text: str) -> _Response:
    headers = (("Content-Type", "text/plain; charset=utf-8"), (OWN_ANSWER, kind))
    return status, headers, f"gillnet relay: {text}\n".encode()


def _end_to_end(headers: Headers) -> Headers:
    return tuple(header for header in headers if header[0].lower() not in _HOP_BY_HOP)


def _request_from(head: h11.Request, body: bytes, tunnel: str) -> Request | None:
    """None unless it is addressed to a proxy. A web page can reach this port, but cannot send such a one."""
    target = head.target.decode()
    url = tunnel + target if target.startswith("/") else target
    if not url.startswith(("http://", "https://")) or not (site := origin_of(url)):
        return None
    # sqlmap adds the default port to Host, and servers then refuse the Origin.
    implied = {("host", site.authority), ("host", f"{site.authority}:{site.port}")}
    headers = tuple(
        (name, value)
        for name, value in (
            (key.decode(), text.decode(errors="replace")) for key, text in head.headers.raw_items()
        )
        if name.lower() != "content-length" and (name.lower(), value) not in implied
    )
    address = f"{site.scheme}://{site.authority}{after_origin(url)}"
    return Request(head.method.decode(), address, _end_to_end(headers), body)


async def _receive(
    connection: h11.Connection, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[h11.Request | None, bytes]:
    head, body = None, bytearray()
    while not isinstance(event := connection.next_event(), h11.EndOfMessage | h11.ConnectionClosed):
        if isinstance(event, h11.Request):
            head = event
        elif isinstance(event, h11.Data):
            body += event.data
            if len(body) > limits.BODY:
                raise h11.RemoteProtocolError("the body is too large")
        else:
            if connection.they_are_waiting_for_100_continue:
                writer.write(connection.send(h11.InformationalResponse(status_code=100, headers=[])) or b"")
            connection.receive_data(await reader.read(_CHUNK))
    return head, bytes(body)


def _encode(response: _Response, method: bytes, closing: bool) -> bytes:
    """Not by h11, which would refuse a header that a sloppy server has sent."""
    status, headers, body = response
    if method != b"HEAD" and status not in (204, 304):
        others = (header for header in headers if header[0].lower() != "content-length")
        headers = (*others, ("Content-Length", str(len(body))))
    else:
        body = b""
    phrase = HTTPStatus(status).phrase if status in HTTPStatus._value2member_map_ else "Unknown"
    fields = (*_end_to_end(headers), ("Connection", "close" if closing else "keep-alive"))
    lines = [f"HTTP/1.1 {status} {phrase}", *(f"{name}: {value}" for name, value in fields), "", ""]
    return "\r\n".join(lines).encode(errors="surrogateescape") + body


class RelayServer:
    def __init__(self, relay: Relay) -> None:
        self.url = ""
        self.counts = Counter[str]()  # by outcome
        self.refused = 0  # of those sent: by the server, which had accepted the original
        self.no_session: asyncio.Future[NoSession] = asyncio.Future()
        self._relay = relay
        self._said: set[object] = set()
        self._serving: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def listening(self, port: int = 0) -> AsyncIterator[None]:
        try:
            server = await asyncio.start_server(self._accept, "127.0.0.1", port)
        except OSError as error:
            raise UserError(
                f"Cannot listen on port {port} ({error.strerror}). Choose another --port."
            ) from None
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        try:
            yield
        finally:
            server.close()
            for task in self._serving:
                task.cancel()
            await asyncio.gather(*self._serving, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._serving.add(task := asyncio.create_task(self._serve(reader, writer)))
        task.add_done_callback(self._serving.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        is_own = is_from_own_user(writer.get_extra_info("peername"), writer.get_extra_info("sockname"))
        tunnel, pending, closing = "", b"", False
        with suppress(OSError):
            while not closing:
                connection = h11.Connection(h11.SERVER, max_incomplete_event_size=1 << 20)
                if pending:
                    connection.receive_data(pending)
                try:
                    head, body = await _receive(connection, reader, writer)
                except h11.RemoteProtocolError as error:
                    writer.write(
                        _encode(self._refuse(400, "malformed", f"This is not HTTP: {error}"), b"", True)
                    )
                    return
                if not head:
                    return
                pending, closing = connection.trailing_data[0], connection.their_state is h11.MUST_CLOSE
                if not is_own:
                    response = self._refuse(403, "refused", "Only the user who started the relay may use it.")
                elif head.method == b"CONNECT" and (site := origin_of(f"https://{head.target.decode()}")):
                    writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                    await writer.start_tls(_tls_for(site.host, self._relay.client.proxy.ca_file.parent))
                    tunnel, closing = f"https://{site.authority}", False
                    continue
                elif request := _request_from(head, body, tunnel):
                    response = await self._answer(request)
                else:
                    response = self._refuse(400, "malformed", "This is a proxy. Use it as curl -x does.")
                writer.write(_encode(response, head.method, closing))
                await writer.drain()

    async def _answer(self, request: Request) -> _Response:
        original = self._relay.originals.find(request)
        try:
            _, answer, risk = await self._relay.send(request, original)
        except UserError as error:
            if not self.no_session.done():
                self.no_session.set_result(NoSession(str(error)))
            return self._refuse(502, "no-session", str(error))
        exchange = answer.exchange
        if exchange.outcome == "delivered":
            self.counts["sent"] += 1
            self.refused += bool(original and 0 < original.status < 400 <= answer.status)
            return answer.status, answer.headers, answer.body
        name = f"{request.method} {(original or request).url.partition('?')[0][:120]}"
        if exchange.outcome == "failed":
            return self._refuse(502, "failed", f"{name} got no answer: {exchange.reason}.")
        remedy = f" --risky {risk} sends it, unless --hold names it." if risk not in ("", "sign-out") else ""
        text = f"{name} was not sent: {exchange.reason}.{remedy}"
        return self._refuse(403, "held" if risk else "out-of-scope", text)

    def _refuse(self, status: int, kind: str, text: str) -> _Response:
        self.counts[kind] += 1
        if text not in self._said and (len(self._said) < _MOST_SAID or kind == "no-session"):
            self._said.add(text)
            log.warning("%s", printable(text))
        return _own_answer(status, kind, text)
