"""Tries a gate against a server of our own, since it rests on parts of mitmproxy that may change."""

import asyncio
import os
from contextlib import closing, suppress

from mitmproxy import connection, http
from mitmproxy.version import VERSION

from addon.protocol import limits
from addon.proxy.gate import Gate
from addon.system.callers import Address, ProcessTree

_SECONDS = 10  # only a broken gate takes so long


class GateError(Exception):
    """The gate does not work. The message is one line for the user."""


class GateCheck:
    """The addon passes the hooks of `gate` to this object, as it does those of an explorer's gate."""

    def __init__(self) -> None:
        self.gate = Gate(direct=True)
        self._process = ProcessTree(os.getpid())
        self._received: list[bytes] = []
        self._path = ""

    async def run(self) -> None:
        """Raises GateError."""
        server = await asyncio.start_server(self._receive, "127.0.0.1", 0)
        self._host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        # What the gate must do, the path and body size that try it, and the status that shows it.
        trials = (
            ("refuse another process", "stranger", 0, b""),
            ("know the crawl and answer a held request", "held", 0, b"204"),
            ("stop a request that was not judged", "unjudged", 0, b"502"),
            ("keep options of its own", "large", limits.BODY + 1, b"413"),
            ("close a connection unused", "aborted", 0, b"502"),
            ("deliver a request and hang up", "cleared", 0, b"502"),
        )
        try:
            await self.gate.open(self._is_caller)
            for duty, self._path, size, expected in trials:
                status = await self._send(size)
                if status != expected or len(self._received) != (self._path == "cleared"):
                    raise GateError(
                        f"Nothing was sent, because the proxy failed its check: it does not {duty}."
                        f" Install Gillnet again; this one runs on mitmproxy {VERSION}."
                    )
        finally:
            server.close()
            await self.gate.close()

    async def request(self, flow: http.HTTPFlow) -> None:
        self._client = flow.client_conn
        if self._path == "held":
            flow.response = http.Response.make(204)
        elif self._path != "unjudged":
            self.gate.clear(flow.client_conn)

    async def server_connected(self, client: connection.Client, server: connection.Server) -> None:
        if self._path == "aborted":
            self.gate.abort(client, server)

    def _is_caller(self, peer: Address, own: Address) -> bool:
        return self._path != "stranger" and self._process.is_peer(peer, own)

    async def _send(self, size: int) -> bytes | None:
        """The answer's status: empty if the connection was closed, None if nothing came."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.gate.port)
        line = f"POST http://{self._host}/gillnet-check/{self._path} HTTP/1.1"
        with closing(writer), suppress(TimeoutError):
            writer.write(f"{line}\r\nHost: {self._host}\r\nContent-Length: {size}\r\n\r\n".encode())
            with suppress(ConnectionError):
                return (await asyncio.wait_for(reader.readline(), _SECONDS))[9:12]
            return b""
        return None

    async def _receive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Never answers, so that only the gate can end a request."""
        with closing(writer), suppress(ConnectionError):
            ends = writer.get_extra_info("peername"), writer.get_extra_info("sockname")
            if (line := await reader.readline()) and self._process.is_peer(*ends):
                self._received.append(line)
                self.gate.cut_off(self._client)
                await reader.read()
