"""The addon's end of the link to an explorer."""

import asyncio
import hashlib
import os
import socket
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from mitmproxy import ctx

from addon.protocol import messages
from addon.protocol.messages import Envelope, Hello, Message
from addon.proxy.compat import authority_key

_decode = msgspec.json.Decoder(Envelope).decode


def _hello(token: str, folder: Path | None) -> Hello:
    key = authority_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    ca_file = Path(ctx.options.confdir).expanduser().absolute() / "mitmproxy-ca-cert.pem"
    spki = b64encode(hashlib.sha256(key).digest()).decode()
    return Hello(token, os.getpid(), str(folder or ""), spki, str(ca_file))


class ControlLink:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    async def call_back(cls, port: int, token: str, folder: Path | None) -> Self:
        link = cls(*await asyncio.open_connection("127.0.0.1", port, limit=messages.LINE_LIMIT))
        link.send(_hello(token, folder))
        return link

    @classmethod
    async def over(cls, inherited: socket.socket, folder: Path | None) -> Self:
        link = cls(*await asyncio.open_connection(sock=inherited, limit=messages.LINE_LIMIT))
        link.send(_hello("", folder))
        return link

    def send(self, message: Message) -> None:
        if not self._writer.is_closing():
            self._writer.write(messages.line(message))

    async def serve(self, obey: Callable[[Envelope], Awaitable[None]]) -> None:
        """Returns when the link drops. Commands run side by side, since one may wait for hints."""
        running: set[asyncio.Future[None]] = set()
        with suppress(OSError, ValueError):
            while line := await self._reader.readline():
                running = {task for task in running if not task.done()}
                running.add(asyncio.ensure_future(obey(_decode(line))))
        for task in running:
            task.cancel()

    def close(self) -> None:
        self._writer.close()
