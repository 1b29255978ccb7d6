"""Starts a mitmproxy with our addon, or attaches to the user's own."""

import asyncio
import os
import secrets
import socket
import ssl
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

import msgspec

from addon.protocol import messages
from addon.protocol.messages import Hello, ProxyOptions
from addon.system.children import start_module
from explorer.errors import UserError
from explorer.http.proxy import Proxy, Streams, kill
from explorer.settings import Settings

_START_SECONDS = 20
_HOW_TO_START = 'Start one with: mitmdump -s "$(gillnet setup --addon-path)"'


def _proxy_address(url: str) -> SplitResult:
    url = url.strip()
    with suppress(ValueError):
        address = urlsplit(url if "://" in url else f"http://{url}")
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address
    raise UserError("A proxy's address must look like http://127.0.0.1:8080.")


def _certificate_path(path: str, what: str, load: Callable[[str], None]) -> str | None:
    """Checked here, because mitmproxy would only fail at the first connection."""
    if not path:
        return None
    try:
        load(path)
    except ssl.SSLError:
        raise UserError(f"{path} does not hold {what} in PEM format.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return str(Path(path).resolve())


def _options(settings: Settings, folder: Path | None, manual: bool, link: int) -> ProxyOptions:
    via = _proxy_address(settings.proxy) if settings.proxy else None
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return ProxyOptions(
        link=link,
        manual=manual,
        folder=str(folder.absolute()) if folder else "",
        upstream=f"{via.scheme}://{via.netloc.rpartition('@')[2]}" if via else "",
        upstream_auth=unquote(f"{via.username}:{via.password or ''}") if via and via.username else None,
        insecure=settings.insecure,
        trusted_ca=_certificate_path(settings.ca_file, "a certificate", tls.load_verify_locations),
        client_cert=_certificate_path(
            settings.client_cert,
            "a certificate and its unencrypted key",
            lambda path: tls.load_cert_chain(path, password=""),
        ),
    )


async def start_proxy(settings: Settings, folder: Path | None, *, manual: bool = False) -> Proxy:
    """With no folder, records come as events. `manual` opens a port for a browser that a person drives."""
    ours, theirs = socket.socketpair()
    with ExitStack() as on_failure:
        with theirs:
            link = await asyncio.open_connection(sock=ours, limit=messages.LINE_LIMIT)
            on_failure.callback(link[1].close)
            options = _options(settings, folder, manual, theirs.fileno())
            process = await start_module("addon.embedded", (theirs.fileno(),))
        on_failure.callback(kill, process)
        assert process.stdin and process.stdout
        process.stdin.write(messages.line(options))
        answer = (await process.stdout.readline()).decode().strip()  # its port, or what went wrong
        if not answer.isdigit():
            await process.communicate(b"")
            raise UserError(answer or "The proxy crashed as it started.")
        hello = msgspec.json.decode(await link[0].readline(), type=Hello)
        on_failure.pop_all()
    return Proxy(hello, link, f"http://127.0.0.1:{answer}" if manual else "", process)


async def attach_proxy(typed_url: str) -> Proxy:
    """Asks the addon, through the proxy, to connect back to a port that takes one caller."""
    from addon.system.callers import is_own_users  # a crawl with its own proxy need not wait for this import

    address, token = _proxy_address(typed_url), secrets.token_hex(16)
    url = f"http://{address.netloc.rpartition('@')[2]}"
    linked: asyncio.Future[tuple[Hello, Streams] | None] = asyncio.Future()

    async def greet(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ValueError, OSError):
            hello = msgspec.json.decode(await reader.readline(), type=Hello)
            if secrets.compare_digest(hello.token.encode(), token.encode()) and not linked.done():
                # Anybody may listen on the port that we were given, and would get our credentials.
                if is_own_users(hello.pid, *map(writer.get_extra_info, ("peername", "sockname"))):
                    linked.set_result((hello, (reader, writer)))
                    return
                linked.set_result(None)
        writer.close()

    server = await asyncio.start_server(greet, "127.0.0.1", 0, limit=messages.LINE_LIMIT)
    try:
        async with asyncio.timeout(_START_SECONDS):
            callback = f"{server.sockets[0].getsockname()[1]} {token} {os.getpid()}"
            if await _request_link(address, url, callback) and (link := await linked):
                return Proxy(*link, url)
            raise UserError(f"The proxy at {url} is not yours. {_HOW_TO_START}")
    except OSError:  # timeouts too
        raise UserError(f"No proxy answers at {url}. {_HOW_TO_START}") from None
    finally:
        server.close()


async def _request_link(address: SplitResult, url: str, callback: str) -> bool:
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
        raise UserError(f"Another crawl is attached to the proxy at {url}.")
    if status not in (b"204", b"403"):
        raise UserError(f"{url} is not a proxy on this machine that runs Gillnet's addon. {_HOW_TO_START}")
    return status == b"204"
