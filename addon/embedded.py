"""The proxy that the explorer starts: mitmproxy with our addon, and only those of its own that we need.

It reads its settings from standard input, prints its port or what went wrong, and runs until its input ends.
"""

import asyncio
import gc
import importlib.util
import logging
import os
import signal
import ssl
import sys
from pathlib import Path

import msgspec

from addon.messages import Settings
from addon.store import StoreError, sole_writer, writing_to


def _skip_unused_addons() -> None:
    """Importing any of mitmproxy's addons imports them all, with Flask and LDAP: half its start-up time."""
    spec = importlib.util.find_spec("mitmproxy.addons")
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)


def _skip_type_checks() -> None:
    """As under `python -O`: mitmproxy checks each field of each message, at 6% of the proxy's time."""
    from mitmproxy.http import MessageData

    MessageData.__post_init__ = lambda self: None  # type: ignore[method-assign]


async def _run(settings: Settings) -> None:
    from mitmproxy.addons import disable_h2c, next_layer, proxyserver, tlsconfig, upstream_auth
    from mitmproxy.master import Master
    from mitmproxy.options import Options

    from addon.dispatch import FixedAddons
    from addon.plugin import Gillnet

    authority = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gillnet" / "ca"
    master = Master(Options(confdir=str(authority)))
    master.addons = FixedAddons(master)
    server, gillnet = proxyserver.Proxyserver(), Gillnet(embedded=True)  # type: ignore[no-untyped-call]
    master.addons.add(  # type: ignore[no-untyped-call]
        disable_h2c.DisableH2C(),
        server,
        gillnet,
        next_layer.NextLayer(),
        tlsconfig.TlsConfig(),
        upstream_auth.UpstreamAuth(),
    )
    with writing_to(authority):
        authority.mkdir(mode=0o700, parents=True, exist_ok=True)
        with sole_writer(authority, wait=True):  # the first start makes the certificate authority
            master.options.update(  # type: ignore[no-untyped-call]
                confdir=str(authority),
                mode=[f"upstream:{settings.upstream}" if settings.upstream else "regular"],
                listen_host="127.0.0.1",
                listen_port=0,
                upstream_auth=settings.upstream_auth,
                ssl_insecure=settings.insecure,
                ssl_verify_upstream_trusted_ca=settings.trusted_ca,
                # Naming a file would otherwise end the trust in public authorities.
                ssl_verify_upstream_trusted_confdir=settings.trusted_ca
                and ssl.get_default_verify_paths().capath,
                client_certs=settings.client_cert,
                gillnet_output=settings.folder,
            )
    gillnet.start()
    await server.setup_servers()
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGTERM, master.shutdown)
    loop.add_reader(sys.stdin, master.should_exit.set)
    print(server.listen_addrs()[0][1], flush=True)
    gc.freeze()
    gc.set_threshold(10_000)  # most of a request's objects are then gone before the collector looks
    gc.enable()
    await master.run()
    os._exit(0)  # the files are complete; open connections and name look-ups are not worth waiting for


def main() -> None:
    gc.disable()  # imports make much to scan and nothing to collect
    logging.basicConfig(level=logging.ERROR, format="proxy: %(message)s")
    _skip_unused_addons()
    _skip_type_checks()
    if line := sys.stdin.buffer.readline():
        try:
            asyncio.run(_run(msgspec.json.decode(line, type=Settings)))
        except StoreError as error:
            print(error, flush=True)


if __name__ == "__main__":
    main()
