"""The explorer's end of the control link: sends commands to the addon, and receives its events."""

import asyncio
import itertools
import os
import signal
from asyncio.subprocess import Process
from contextlib import suppress
from pathlib import Path

import msgspec

from addon.protocol import messages
from addon.protocol.messages import Arm, Command, Compact, Envelope, Fatal, Flush, Hello, Message, Reply
from addon.protocol.policy import Policy
from addon.protocol.records import Counts
from explorer.errors import UserError
from explorer.http.event_router import EventRouter

_EXIT_SECONDS = 4  # after `compact` it has nothing left to do
_decode = msgspec.json.Decoder(Message).decode

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def kill(process: Process | None) -> None:
    if process and process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


class Proxy:
    """A running mitmproxy with our addon. proxy_launch.py starts one, or attaches to the user's."""

    def __init__(self, hello: Hello, link: Streams, manual_url: str, process: Process | None = None) -> None:
        self.folder = Path(hello.folder) if hello.folder else None  # None when nothing is stored
        self.spki = hello.spki  # for Chromium's --ignore-certificate-errors-spki-list
        self.ca_file = Path(hello.ca_file)
        self.manual_url = manual_url  # the port where nothing is held, if there is one
        self.url = ""  # the gate, which is closed until `arm`
        self.pid = process and process.pid
        self.events = EventRouter()
        self.lost: asyncio.Future[str] = asyncio.Future()  # gives the reason
        self.crashed = False  # it was lost, and gave no reason of its own
        self._process = process
        self._writer = link[1]
        self._replies: dict[int, asyncio.Future[Reply]] = {}
        self._ids = itertools.count()
        self._reading = asyncio.create_task(self._read(link[0]))

    def tell(self, command: Command) -> int:
        """Sends a command, and does not wait for the reply. Returns its id."""
        id = next(self._ids)
        if not self._writer.is_closing():
            self._writer.write(messages.line(Envelope(id, command)))
        return id

    async def ask(self, command: Command) -> Reply:
        """Returns once the command has been carried out."""
        if self.lost.done():
            raise UserError(self.lost.result())
        id = self.tell(command)
        answer = self._replies[id] = asyncio.Future[Reply]()
        try:
            reply = await answer
        finally:
            del self._replies[id]
        if reply.error:
            raise UserError(reply.error)
        return reply

    async def arm(self, policy: Policy) -> None:
        self.url = f"http://127.0.0.1:{(await self.ask(Arm(policy))).port}"

    async def flush(self, hints: bool = False) -> Counts:
        return (await self.ask(Flush(hints))).counts

    async def compact(self) -> Counts:
        return (await self.ask(Compact())).counts

    async def close(self) -> None:
        """Drops the link, and waits for a proxy that we started to finish its files. `lost` stays unset."""
        self._reading.cancel()
        self._writer.close()
        for reply in self._replies.values():
            reply.cancel()
        if process := self._process:
            assert process.stdin
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), _EXIT_SECONDS)
            except TimeoutError:
                self.kill()
                await process.wait()

    def kill(self) -> None:
        """For a proxy of ours that has stalled. What it has committed is safe."""
        kill(self._process)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        reason = ""
        with suppress(OSError, ValueError):  # the latter is a line that cannot be read
            while (line := await reader.readline()).endswith(b"\n"):
                message = _decode(line)
                if isinstance(message, Fatal):
                    reason = message.reason
                    break
                if not isinstance(message, Reply):
                    self.events.receive(message)
                elif (answer := self._replies.get(message.id)) and not answer.done():
                    answer.set_result(message)
        self.crashed, reason = not reason, reason or "The proxy stopped unexpectedly."
        if not self.lost.done():
            self.lost.set_result(reason)
        for answer in self._replies.values():
            if not answer.done():
                answer.set_exception(UserError(reason))
