"""What the relay adds to a request, beside bare mitmdump: python -m tests.bench.relay"""

import http.client
import socket
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from tests.crawling import BIN, crawl
from tests.explorer.relay.test_relay import relay
from tests.sites.members import Members
from tests.sites.server import Site

REQUESTS, CLIENTS = 300, 4


def times(port, url, cookie):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        for _ in range(REQUESTS):
            began = time.perf_counter()
            connection.request("GET", url, headers={"Cookie": cookie})
            response = connection.getresponse()
            assert response.read() and response.status == 200
            yield time.perf_counter() - began


def measure(name, *way):
    median = statistics.median(times(*way))
    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        count = sum(pool.map(lambda _: len(list(times(*way))), range(CLIENTS)))
    print(f"{name}: median {median * 1000:.2f} ms, {count / (time.perf_counter() - began):.0f} a second")


def wait_for(port):
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)


def main():
    members = Members(Site)
    cookie, url = f"sid={members.open_session()}", f"{members.url}/wiki/history?page=2"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        crawl(
            f"{members.url}/desk",
            f"{folder}/out",
            "--mode",
            "static",
            "--cookie",
            cookie,
            "--exclude",
            "login",
        )
        measure("direct", members.site.port, url, cookie)
        flags = ["-q", "--listen-host", "127.0.0.1", "-p", str(port), "--set", f"confdir={folder}"]
        with subprocess.Popen([BIN / "mitmdump", *flags]) as bare:
            try:
                wait_for(port)
                measure("bare mitmdump", port, url, cookie)
            finally:
                bare.terminate()
        with relay(f"{folder}/out", "--rate", "0") as proxy:
            measure("relay", proxy.port, url, cookie)


if __name__ == "__main__":
    main()
