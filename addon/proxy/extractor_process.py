"""Searches large responses for hints and findings in a process of its own, so that the proxy never waits."""

import asyncio
import os
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import msgspec

from addon.protocol import limits
from addon.protocol.finding import Finding
from addon.protocol.page_model import Hint
from addon.protocol.records import Gap, Headers
from addon.system.children import start_module

Deliver = Callable[[str, tuple[Hint, ...]], None]
Reading = tuple[tuple[Hint, ...], tuple[Finding, ...], str]  # and why a part was not read


class Page(msgspec.Struct, frozen=True):
    """The arguments of `hints.find`."""

    url: str
    status: int
    headers: Headers
    body: bytes
    referrer: str


class ExtractorProcess:
    def __init__(self, record: Callable[[Finding | Gap], object]) -> None:
        self._record = record
        self._queue: deque[tuple[Page, Deliver]] = deque()
        self._backlog = 0
        self._closed = False
        self._process: asyncio.subprocess.Process | None = None
        self._working: asyncio.Task[None] | None = None
        self._retiring: asyncio.TimerHandle | None = None

    def submit(self, page: Page, deliver: Deliver) -> None:
        if self._closed:
            return
        if self._backlog + len(page.body) > limits.READ_BACKLOG:
            self._note_unread(page, "too many large responses were waiting to be read")
            return
        self._backlog += len(page.body)
        self._queue.append((page, deliver))
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work())

    async def drain(self) -> None:
        if self._working:
            await asyncio.wait([self._working])

    def close(self) -> None:
        self._closed = True
        if self._working:
            self._working.cancel()
        self._stop_process()

    async def _work(self) -> None:
        if self._retiring:
            self._retiring.cancel()
        while self._queue:
            page, deliver = self._queue.popleft()
            self._backlog -= len(page.body)
            try:
                async with asyncio.timeout(limits.READ_SECONDS):
                    hints, findings, unread = await self._read(page)
            except (OSError, ValueError):  # it hung or crashed; the next page gets a fresh process
                self._note_unread(page, "reading it took too long, or too much memory")
                self._stop_process()
            else:
                deliver(page.url, hints)
                if unread:
                    self._note_unread(page, unread)
                for finding in findings:
                    self._record(finding)
        self._retiring = asyncio.get_running_loop().call_later(limits.READER_IDLE_SECONDS, self._stop_process)

    def _note_unread(self, page: Page, reason: str) -> None:
        self._record(Gap("limit", page.url, reason))

    async def _read(self, page: Page) -> Reading:
        self._process = process = self._process or await start_module("addon.proxy.extractor_process")
        assert process.stdin and process.stdout
        process.stdin.write(msgspec.json.encode(page) + b"\n")
        await process.stdin.drain()
        return msgspec.json.decode(await process.stdout.readline(), type=Reading)

    def _stop_process(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
        self._process = None


def _serve() -> None:
    from addon.findings.scanner import is_code, scan
    from addon.hints import find

    os.nice(5)
    for line in sys.stdin.buffer:
        page = msgspec.json.decode(line, type=Page)
        found = find(*msgspec.structs.astuple(page))
        findings = scan(page.url, page.body, is_code(page.url, page.headers))
        sys.stdout.buffer.write(msgspec.json.encode((found.hints, findings, found.unread)) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(BrokenPipeError, msgspec.DecodeError):  # the proxy died in the middle of a page
        _serve()
