"""The explorer's end of the proxy: starts or finds mitmproxy with our addon, and holds the link to it."""

import asyncio
import itertools
import os
import secrets
import signal
import socket
import ssl
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import SplitResult, unquote, urlsplit

import msgspec

from addon.guard import Lesson
from addon.protocol import messages
from addon.protocol.cause import Cause
from addon.protocol.messages import Command, Failure, Hello, Message, ProxyOptions, Reply
from addon.protocol.policy import Policy
from addon.protocol.records import Counts
from addon.system.children import start_module
from explorer.errors import UserError

# Given each Exchange and LateHints; also each Record and Lead, when the proxy stores nothing.
EventHandler = Callable[[Any], object]

_START_SECONDS = 20
_EXIT_SECONDS = 4  # after `compact` it has nothing left to do
_HOW_TO_START = 'Start one with: mitmdump -s "$(gillnet setup --addon-path)"'

_decode = msgspec.json.Decoder(Message).decode


def _proxy_address(url: str) -> SplitResult:
    url = url.strip()
    with suppress(ValueError):
        address = urlsplit(url if "://" in url else f"http://{url}")
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address
    raise UserError("A proxy's address must look like http://127.0.0.1:8080.")


def _certificate_path(path: Path | None, what: str, load: Callable[[Path], None]) -> str | None:
    """Checked here, because mitmproxy would only fail at the first connection."""
    if path is None:
        return None
    try:
        load(path)
    except ssl.SSLError:
        raise UserError(f"{path} does not hold {what} in PEM format.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return str(path.resolve())


class Proxy:
    folder: Path | None  # None when nothing is stored
    spki: str  # for Chromium's --ignore-certificate-errors-spki-list
    ca_file: Path
    manual_url: str  # the listener where nothing is held, if there is one
    url: str  # the explorer's listener, once armed

    def __init__(self, listener: EventHandler) -> None:
        self.lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._listener = listener
        self._process: asyncio.subprocess.Process | None = None
        self._writer: asyncio.StreamWriter | None = None
        self._reading: asyncio.Task[None] | None = None
        self._replies: dict[int, asyncio.Future[Reply]] = {}
        self._ids = itertools.count()

    @classmethod
    async def start(
        cls,
        folder: Path | None,
        listener: EventHandler,
        *,
        manual: bool = False,
        upstream: str = "",
        insecure: bool = False,
        trusted_ca: Path | None = None,
        client_cert: Path | None = None,
    ) -> Self:
        """`manual` opens a second listener, for a browser of ours that a person drives."""
        via = _proxy_address(upstream) if upstream else None
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        settings = partial(
            ProxyOptions,
            manual=manual,
            folder=str(folder.absolute()) if folder else "",
            upstream=f"{via.scheme}://{via.netloc.rpartition('@')[2]}" if via else "",
            upstream_auth=unquote(f"{via.username}:{via.password or ''}") if via and via.username else None,
            insecure=insecure,
            trusted_ca=_certificate_path(trusted_ca, "a certificate", tls.load_verify_locations),
            client_cert=_certificate_path(
                client_cert,
                "a certificate and its unencrypted key",
                lambda path: tls.load_cert_chain(path, password=""),
            ),
        )
        proxy = cls(listener)
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                reader, proxy._writer = await asyncio.open_connection(sock=ours, limit=messages.LINE_LIMIT)
                proxy._process = process = await start_module("addon.proxy.embedded", (theirs.fileno(),))
                assert process.stdin and process.stdout
                process.stdin.write(messages.line(settings(link=theirs.fileno())))
            answer = (await process.stdout.readline()).decode().strip()  # its port, or what went wrong
            if not answer.isdigit():
                raise UserError(answer or "The proxy crashed as it started.")
            if manual:
                proxy.manual_url = f"http://127.0.0.1:{answer}"
            proxy._begin(msgspec.json.decode(await reader.readline(), type=Hello), reader)
        except BaseException:
            proxy.kill()
            await proxy.close()
            raise
        return proxy

    @classmethod
    async def attach(cls, url: str, listener: EventHandler) -> Self:
        proxy = cls(listener)
        await proxy._link(_proxy_address(url))
        return proxy

    @property
    def pid(self) -> int | None:
        """Of the process that we started; None when attached."""
        return self._process.pid if self._process else None

    async def configure(self, policy: Policy) -> None:
        """Sets the policy for manual browsing, and leaves the explorer's listener closed."""
        await self._ask(Command(next(self._ids), "configure", policy))

    async def arm(self, policy: Policy) -> None:
        """Opens the explorer's listener under this policy, or changes the policy of the open one."""
        reply = await self._ask(Command(next(self._ids), "arm", policy))
        self.url = f"http://127.0.0.1:{reply.port}"

    async def teach(self, lessons: Iterable[Lesson]) -> None:
        """Tells the guard what another proxy has learnt."""
        await self._ask(Command(next(self._ids), "teach", lessons=tuple(lessons)))

    async def announce(self, tab: int, cause: Cause) -> None:
        """Returns once the addon knows what the tab is about to do."""
        await self._ask(Command(next(self._ids), "announce", tab=tab, cause=cause))

    def end_action(self, tab: int, closed: bool = False) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(
                messages.line(Command(next(self._ids), "forget tab" if closed else "announce", tab=tab))
            )

    async def flush(self, hints: bool = False) -> Counts:
        """Returns once all traffic so far is committed and its events are delivered."""
        return (await self._ask(Command(next(self._ids), "flush hints" if hints else "flush"))).counts

    async def compact(self) -> Counts:
        """Regroups the log with all the evidence, and rewrites its files."""
        return (await self._ask(Command(next(self._ids), "compact"))).counts

    async def close(self) -> None:
        """Drops the link, and waits for a proxy that we started to finish its files. `lost` stays unset."""
        if self._reading:
            self._reading.cancel()
        if self._writer:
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
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _begin(self, hello: Hello, reader: asyncio.StreamReader) -> None:
        self.folder = Path(hello.folder) if hello.folder else None
        self.spki, self.ca_file = hello.spki, Path(hello.ca_file)
        self._reading = asyncio.create_task(self._read(reader))

    async def _link(self, address: SplitResult) -> None:
        """Asks the addon, through the proxy, to connect back to a listener that takes one caller."""
        from addon.system.callers import (
            is_own_users,  # a crawl with its own proxy need not wait for this import
        )

        self.manual_url = f"http://{address.netloc.rpartition('@')[2]}"
        token = secrets.token_hex(16)
        linked: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

        async def greet(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            with suppress(ValueError, OSError):
                hello = msgspec.json.decode(await reader.readline(), type=Hello)
                if secrets.compare_digest(hello.token.encode(), token.encode()) and not linked.done():
                    # Anybody may listen on the port that we were given, and would get our credentials.
                    ends = writer.get_extra_info("peername"), writer.get_extra_info("sockname")
                    linked.set_result(is_own_users(hello.pid, *ends))
                    if linked.result():
                        self._writer = writer
                        self._begin(hello, reader)
                        return
            writer.close()

        server = await asyncio.start_server(greet, "127.0.0.1", 0, limit=messages.LINE_LIMIT)
        try:
            async with asyncio.timeout(_START_SECONDS):
                port = server.sockets[0].getsockname()[1]
                if not (await self._request_link(address, f"{port} {token} {os.getpid()}") and await linked):
                    raise UserError(f"The proxy at {self.manual_url} is not yours. {_HOW_TO_START}")
        except OSError:  # timeouts too
            raise UserError(f"No proxy answers at {self.manual_url}. {_HOW_TO_START}") from None
        finally:
            server.close()

    async def _request_link(self, address: SplitResult, callback: str) -> bool:
        """False if the addon will not serve this user."""
        reader, writer = await asyncio.open_connection(address.hostname, address.port or 80)
        try:
            writer.write(
                f"GET http://{messages.LINK_HOST}/ HTTP/1.1\r\nHost: {messages.LINK_HOST}\r\n"
                f"{messages.LINK_HEADER}: {callback}\r\n\r\n".encode()
            )
            status = (await reader.read(12))[9:]
        finally:
            writer.close()
        if status == b"409":
            raise UserError(f"Another crawl is attached to the proxy at {self.manual_url}.")
        if status not in (b"204", b"403"):
            raise UserError(
                f"{self.manual_url} is not a proxy on this machine that runs Gillnet's addon. {_HOW_TO_START}"
            )
        return status == b"204"

    async def _ask(self, command: Command) -> Reply:
        assert self._writer
        if self.lost.done():
            raise UserError(self.lost.result())
        answer = self._replies[command.id] = asyncio.Future[Reply]()
        self._writer.write(messages.line(command))
        try:
            reply = await answer
        finally:
            del self._replies[command.id]
        if reply.error:
            raise UserError(reply.error)
        return reply

    async def _read(self, reader: asyncio.StreamReader) -> None:
        reason = "The proxy stopped unexpectedly."
        with suppress(OSError, ValueError):  # the latter is a line that cannot be read
            while (line := await reader.readline()).endswith(b"\n"):
                message = _decode(line)
                if isinstance(message, Failure):
                    reason = message.reason
                    break
                if not isinstance(message, Reply):
                    self._deliver(message)
                elif (answer := self._replies.get(message.id)) and not answer.done():
                    answer.set_result(message)
        if not self.lost.done():
            self.lost.set_result(reason)
        for answer in self._replies.values():
            if not answer.done():
                answer.set_exception(UserError(reason))

    def _deliver(self, event: Message) -> None:
        try:
            self._listener(event)
        except Exception as error:  # one bad event must not silence the link
            context = {"message": "The proxy's listener failed", "exception": error}
            asyncio.get_running_loop().call_exception_handler(context)
