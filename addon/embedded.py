"""The proxy that the explorer starts: mitmproxy with our addon, and only those of its own that we need.

It reads its settings from standard input, prints its manual port (0 for none) or what went wrong, and runs
until its input ends. The link to the explorer is a socket that it inherits.
"""

import asyncio
import gc
import hashlib
import logging
import os
import signal
import socket
import sys
from pathlib import Path

import msgspec

from addon.protocol.messages import ProxyOptions
from addon.storage.store import StoreError, sole_writer, writing_to
from addon.system.collector import settle_gc
from addon.system.trust import trusted_bundle, trusted_folder

_OLD_TLS = {"tls_version_server_min": "UNBOUNDED", "ciphers_server": "ALL:!aNULL:@SECLEVEL=0"}


def _bundle_file(folder: Path, extra: str | None) -> str:
    """mitmproxy takes one file of authorities."""
    bundle = trusted_bundle(extra)
    path = folder / f"trusted-{hashlib.sha256(bundle).hexdigest()[:16]}.pem"
    if not path.exists() or path.stat().st_size != len(bundle):
        path.write_bytes(bundle)
    return str(path)


async def _run(settings: ProxyOptions) -> None:
    from addon.plugin import Gillnet
    from addon.proxy import compat  # not before the collector is off

    authority = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gillnet" / "ca"
    gillnet = Gillnet(embedded=True)
    master = compat.bare_master(gillnet, str(authority))
    with writing_to(authority):
        authority.mkdir(mode=0o700, parents=True, exist_ok=True)
        with sole_writer(authority, wait=True):  # the first start makes the certificate authority
            master.options.update(  # type: ignore[no-untyped-call]
                confdir=str(authority),
                mode=[f"upstream:{settings.upstream}" if settings.upstream else "regular"],
                server=settings.manual,
                connection_strategy="lazy",
                listen_host="127.0.0.1",
                listen_port=0,
                upstream_auth=settings.upstream_auth,
                ssl_insecure=settings.insecure,
                ssl_verify_upstream_trusted_ca=_bundle_file(authority, settings.trusted_ca),
                ssl_verify_upstream_trusted_confdir=trusted_folder(),
                client_certs=settings.client_cert,
                gillnet_output=settings.folder,
                **(_OLD_TLS if settings.insecure else {}),
            )
    gillnet.start()
    await gillnet.link_to_parent(socket.socket(fileno=settings.link))
    port = await compat.listen(master)
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGTERM, master.shutdown)
    loop.add_reader(sys.stdin, master.should_exit.set)
    print(port, flush=True)
    settle_gc()
    await master.run()
    os._exit(0)  # the files are complete; open connections and name look-ups are not worth waiting for


def main() -> None:
    gc.disable()  # imports make much to scan and nothing to collect
    logging.basicConfig(level=logging.ERROR, format="proxy: %(message)s")
    if line := sys.stdin.buffer.readline():
        try:
            asyncio.run(_run(msgspec.json.decode(line, type=ProxyOptions)))
        except StoreError as error:
            print(error, flush=True)


if __name__ == "__main__":
    main()
