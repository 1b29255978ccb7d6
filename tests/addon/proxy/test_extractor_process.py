import asyncio

import psutil

from addon.protocol import limits
from addon.proxy.extractor_process import ExtractorProcess, Page

SCRIPT = (("Content-Type", "text/javascript"),)


def test_an_idle_reader_ends_its_process_and_starts_another(monkeypatch):
    monkeypatch.setattr(limits, "READER_IDLE_SECONDS", 0)
    found, others = [], set(psutil.Process().children())

    async def read():
        reader = ExtractorProcess(lambda _: None)
        for name in "ab":
            page = Page("http://site.test/x.js", 200, SCRIPT, f"fetch('/api/{name}')".encode(), "")
            reader.submit(page, lambda _, hints: found.extend(hints))
            await reader.drain()
            while set(psutil.Process().children()) - others:
                await asyncio.sleep(0.01)

    asyncio.run(read())
    assert [hint.url for hint in found] == ["http://site.test/api/a", "http://site.test/api/b"]
