"""Posts each ended task to the address that its caller gave."""

import asyncio
import hmac
import time
from contextlib import suppress

import aiohttp
from yarl import URL

from explorer.service.allowlist import AllowList
from explorer.service.task_store import TaskStore

_PAUSES = (0, 1, 4, 15, 60, 240, 900)  # before each attempt
_SECONDS = 10


def signature(token: str, timestamp: str, body: bytes) -> str:
    return "sha256=" + hmac.new(token.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()


class Notifier:
    def __init__(self, tasks: TaskStore, allowed: AllowList, token: str) -> None:
        self._tasks = tasks
        self._allowed = allowed
        self._token = token
        self._due: asyncio.Queue[str] = asyncio.Queue()
        for id in tasks.awaiting_notification():
            self.notify(id)

    def notify(self, id: str) -> None:
        self._due.put_nowait(id)

    async def run(self) -> None:
        timeout = aiohttp.ClientTimeout(total=_SECONDS)
        async with (
            aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar(), timeout=timeout) as client,
            asyncio.TaskGroup() as group,
        ):
            while True:
                group.create_task(self._deliver(client, await self._due.get()))

    async def _deliver(self, client: aiohttp.ClientSession, id: str) -> None:
        submission = self._tasks.submission(id)
        if not (submission and submission.post_notify):
            return
        for pause in _PAUSES:
            await asyncio.sleep(pause)
            if delivered := await self._post(client, id, submission.post_notify):
                break
        self._tasks.note_notification(id, delivered)

    async def _post(self, client: aiohttp.ClientSession, id: str, url: str) -> bool:
        """The address is checked each time, since DNS changes, and no redirect is followed."""
        if await self._allowed.objection(url) or not (view := self._tasks.view(id)):
            return False
        body, timestamp = view.model_dump_json(exclude={"notification"}).encode(), str(int(time.time()))
        headers = {
            "Content-Type": "application/json",
            "Gillnet-Timestamp": timestamp,
            "Gillnet-Signature": signature(self._token, timestamp, body),
        }
        with suppress(aiohttp.ClientError, TimeoutError, ValueError):
            async with client.post(
                URL(url, encoded=True), data=body, headers=headers, allow_redirects=False
            ) as answer:
                return 200 <= answer.status < 300
        return False
