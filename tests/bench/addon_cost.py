"""What the addon adds to mitmdump's CPU time for a request, and whether that grows with the log.

    python -m tests.bench.addon_cost [--requests 100000] [--only manual]

Every request is distinct, which is the addon's worst case. The proxies take turns in blocks, so that a busy
machine affects them alike. CPU time includes child processes.
"""

import argparse
import asyncio
import json
import socket
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from addon.protocol.cause import Cause
from addon.protocol.policy import Policy
from addon.protocol.tag import Tag
from addon.storage.regroup import rebuild
from tests.addon.rig import CAPTURE, Mitmdump, Rig

BLOCK = 500
CONNECTIONS = 4
SECTIONS = ("orders", "invoices", "products", "customers", "tickets")
HEADERS = (
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0 Safari/537.36\r\n"
    "Accept-Language: en-US,en;q=0.9\r\nAccept-Encoding: gzip, deflate\r\nCookie: session=3f9a0c\r\n"
)
MENU = "".join(f'<li><a class="nav" href="/{name}/">{name}</a></li>' for name in SECTIONS * 4)
TEXT = "<p>Some words about this record, of the kind that fill a page.</p>" * 40


def request(host, number, extra):
    """Three in five ask for a page, one for JSON, and one posts a search form."""
    section, body = SECTIONS[number // 5 % len(SECTIONS)], ""
    if number % 5 < 3:
        start, accept = f"GET http://{host}/{section}/{number}?tab=details", "text/html"
    elif number % 5 == 3:
        start, accept = f"GET http://{host}/api/{section}?id={number}", "application/json"
    else:
        start, accept, body = f"POST http://{host}/{section}/search", "text/html", f"q=word&from={number}"
        extra += f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n"
    head = f"{start} HTTP/1.1\r\nHost: {host}\r\nAccept: {accept}\r\n{HEADERS}{extra}\r\n"
    return (head + body).encode()


async def read_message(reader):
    head = await reader.readuntil(b"\r\n\r\n")
    length = head.partition(b"Content-Length: ")[2].partition(b"\r")[0]
    return head + await reader.readexactly(int(length or 0))


async def answer(reader, writer):
    try:
        while message := await read_message(reader):
            mark = hash(message) % 10**8
            if b" /api/" in message:
                kind, body = (
                    "application/json",
                    json.dumps([{"id": mark + i, "name": "PendingAction"} for i in range(10)]),
                )
            else:
                kind, body = "text/html", f"<html><ul>{MENU}</ul><h1>Record {mark}</h1>{TEXT}</html>"
            head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
            writer.write((head + body).encode())
    except (asyncio.IncompleteReadError, asyncio.CancelledError, ConnectionError):
        writer.close()


class Subject:
    def __init__(self, url, pid, extra=""):
        self.port, self.process, self.extra = urlsplit(url).port, psutil.Process(pid), extra
        self.readings = [self.cpu()]

    def cpu(self):
        return sum(sum(p.cpu_times()[:2]) for p in (self.process, *self.process.children(recursive=True)))

    async def send(self, host, numbers):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        for number in numbers:
            writer.write(request(host, number, self.extra))
            response = await read_message(reader)
            assert response.startswith(b"HTTP/1.1 200"), response
        writer.close()

    def cost(self, first, last):
        """Milliseconds of CPU for a request, between two fractions of the run."""
        first, last = (round(share * (len(self.readings) - 1)) for share in (first, last))
        return (self.readings[last] - self.readings[first]) * 1000 / (BLOCK * (last - first))


async def load(listener, host, subjects, total, after_block):
    async with await asyncio.start_server(answer, sock=listener):
        for start in range(0, total, BLOCK):
            for subject in subjects:
                shares = (range(start + lane, start + BLOCK, CONNECTIONS) for lane in range(CONNECTIONS))
                await asyncio.gather(*(subject.send(host, share) for share in shares))
            after_block()
            for subject in subjects:
                subject.readings.append(subject.cpu())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--only", choices=("manual", "explorer"))
    options = parser.parse_args()
    listener = socket.create_server(("127.0.0.1", 0))
    host = f"127.0.0.1:{listener.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as scratch:
        subjects, events, folder = {}, [], Path(scratch, options.only or "manual", "out")
        with ExitStack() as stack:
            for name, script in (("bare", None), ("manual", CAPTURE)):
                if name == "bare" or options.only != "explorer":
                    (home := Path(scratch, name)).mkdir()
                    proxy = stack.enter_context(Mitmdump(home, "--flow-detail", "0", script=script))
                    subjects[name] = Subject(proxy.url, proxy.process.pid)
            if options.only != "manual":
                rig = stack.enter_context(Rig.start(Path(scratch, "explorer", "out")))
                rig.run(rig.proxy.arm(Policy(origins=(f"http://{host}",), rate=0, writes="all")))
                cause = f"Via: {Tag(Cause('load')).encode()}\r\n"
                subjects["explorer"], events = Subject(rig.proxy.url, rig.proxy.pid, cause), rig.events
            asyncio.run(load(listener, host, subjects.values(), max(options.requests, 5000), events.clear))
            print(f"{'':10}{'ms':>8}{'over bare':>11}{'first 10%':>11}{'last 10%':>10}{'MB':>6}")
            for name, subject in subjects.items():
                whole, first, last = (
                    subject.cost(*span) / subjects["bare"].cost(*span) - 1
                    for span in ((0, 1), (0, 0.1), (0.9, 1))
                )
                memory = subject.process.memory_info().rss >> 20
                print(
                    f"{name:10}{subject.cost(0, 1):8.3f}{whole:+11.0%}{first:+11.0%}{last:+10.0%}{memory:6}"
                )
        started = time.process_time()
        print(f"{rebuild(folder)}, rebuilt in {time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    main()
