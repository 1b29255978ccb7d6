"""Real proxies for tests: the explorer's Proxy behind plain calls, and a mitmdump as a user starts it."""

import asyncio
import http.client
import json
import re
import ssl
import subprocess
import sys
import threading
from contextlib import closing
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509 import DNSName, IPAddress
from mitmproxy.certs import CertStore

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.policy import Policy
from addon.protocol.tag import Tag
from addon.storage.store import Store
from explorer.http.proxy_launch import attach_proxy, start_proxy
from explorer.settings import Settings
from tests.waiting import until

ROOT = Path(__file__).parents[2]
CAPTURE = ROOT / "addon" / "capture.py"
MITMDUMP = Path(sys.executable).with_name("mitmdump")
LOAD = Cause("load")
DOCUMENT = {"Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document", "Accept": "text/html"}


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def site_certificate(folder, name=None):
    """A TLS context for a site on 127.0.0.1 or `name`, and the file of the authority that signed it."""

    store = CertStore.from_store(folder, "site", 2048)
    entry = store.get_cert(
        name or "127.0.0.1", [DNSName(name) if name else IPAddress(ip_address("127.0.0.1"))]
    )
    key = entry.privatekey.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "server.pem").write_bytes(entry.cert.to_pem() + key)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    return context, folder / "site-ca-cert.pem"


def begin(proxy_url, url, method="GET", body=None, headers=None, ca_file=None):
    """Sends a request through a proxy, and returns the connection without waiting for the answer."""
    proxy, target = urlsplit(proxy_url), urlsplit(url)
    if target.scheme == "https":
        context = ssl.create_default_context(cafile=ca_file)
        connection = http.client.HTTPSConnection(proxy.hostname, proxy.port, timeout=60, context=context)
        connection.set_tunnel(target.hostname, target.port)
        url = url.removeprefix(f"https://{target.netloc}")
    else:
        connection = http.client.HTTPConnection(proxy.hostname, proxy.port, timeout=60)
    connection.request(method, url, body, headers or {})
    return connection


def send(*arguments, **options):
    with closing(begin(*arguments, **options)) as connection:
        response = connection.getresponse()
        response.body = response.read()
        return response


class Rig:
    def __init__(self, connecting):
        self.events = []
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.proxy = self.run(connecting)
        self.proxy.events.subscribe(lambda event, _: self.events.append(event))

    @classmethod
    def start(cls, folder, manual=False, **settings):
        given = {name: str(value) for name, value in settings.items()}
        return cls(start_proxy(Settings(**given), folder, manual=manual))

    @classmethod
    def attach(cls, url):
        return cls(attach_proxy(url))

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(120)

    def arm(self, *sites, **policy):
        self.run(self.proxy.arm(Policy(origins=tuple(site.url for site in sites), **policy)))
        self.events.clear()

    def send(self, url, cause=LOAD, headers=None, **options):
        tag = cause if isinstance(cause, Tag) else Tag(cause)
        headers = {"Via": tag.encode(), **(headers or {})}
        return send(self.proxy.url, url, headers=headers, ca_file=self.proxy.ca_file, **options)

    def flush(self, hints=False):
        return self.run(self.proxy.flush(hints))

    def received(self, kind=Exchange):
        self.flush(hints=True)
        return [event for event in self.events if isinstance(event, kind)]

    def records(self, site):
        self.flush()
        with Store.open(self.proxy.folder) as store:
            return [r for r in store.records() if urlsplit(r.url).port == site.port]

    def close(self):
        self.run(self.proxy.close())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Mitmdump:
    def __init__(self, home, *options, script=CAPTURE):
        self.folder, self.log = home / "out", home / "mitmdump.log"
        self.ca_file = home / "conf" / "mitmproxy-ca-cert.pem"
        command = [sys.executable, "-u", MITMDUMP, "--listen-host", "127.0.0.1", "-p", "0"]
        command += ["--set", f"confdir={home / 'conf'}", "--set", f"gillnet_output={self.folder}"]
        command += ["-s", script] if script else []
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*command, *options], stdout=log, stderr=log, cwd=home)

    def __enter__(self):
        try:
            self.url = "http://" + until(lambda: re.search(r"listening at (\S+)\.", self.log.read_text()))[1]
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)
