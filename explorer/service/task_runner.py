"""Does the service's tasks. They share a browser, but each has a new context and a proxy to itself."""

import asyncio
from typing import Any

import msgspec
from msgspec.structs import replace

from addon.formats import jsonl_line
from addon.protocol.events import Exchange
from addon.protocol.policy import Policy
from addon.protocol.records import Entry, Record
from addon.storage.recorder import KindCounter, rules_of
from dedup.urls import origin
from explorer.browser.pool import BrowserPool
from explorer.errors import UserError
from explorer.fleet.messages import Order
from explorer.http.cookies import Cookies
from explorer.http.proxy import Proxy
from explorer.http.proxy_launch import start_proxy
from explorer.http.user_agent import user_agent_for
from explorer.settings import Settings
from explorer.tasks.task import Result, Task

REPORT = "report"  # the key in Result.kept of a TaskResult, as JSON
TASK_SECONDS = 60
_MOST_RECORDS = 5000


class _TaskProxy:
    """A proxy, and what it has seen of the task that is using it."""

    def __init__(self, proxy: Proxy) -> None:
        self.proxy = proxy
        proxy.events.subscribe(self._receive)
        self.records: list[Record] = []
        self.pages: list[Exchange] = []

    def _receive(self, event: object, _: object) -> None:
        if isinstance(event, Record) and len(self.records) < _MOST_RECORDS:
            event.response_body = None
            self.records.append(event)
        elif isinstance(event, Exchange) and event.navigation and not event.location:
            self.pages.append(event)


def _one_of_each_kind(records: list[Record], policy: Policy) -> list[Entry]:
    counter = KindCounter(rules_of(policy))
    # A slow request is recorded twice, and the second time with its answer.
    latest = {(record.time, record.url): record for record in records}
    return [Entry(record, template) for record in latest.values() if (template := counter.add(record))]


class TaskRunner:
    def __init__(self, settings: Settings, policy: Policy) -> None:
        self._settings = settings
        self._policy = policy
        self._user_agent = user_agent_for(settings)
        self._browser = BrowserPool(settings.browser, self._user_agent, Cookies())
        self._free: list[_TaskProxy] = []

    async def keep_to(self, shares: int) -> None:
        """Limits hold for each task, which is one page."""

    async def prepare(self) -> None:
        """Starts nothing, since a service may never get a task."""

    async def perform(self, order: Order) -> Result:
        return await self.run(order.task)

    async def rest(self) -> None:
        proxies, self._free = self._free, []
        await asyncio.gather(self._browser.close(), *(task_proxy.proxy.close() for task_proxy in proxies))

    async def run(self, task: Task) -> Result:
        task_proxy = await self._take_proxy()
        try:
            report = await self._load_and_report(task, task_proxy)
        except UserError:
            if not task_proxy.proxy.lost.done():
                raise
            return Result(error=task_proxy.proxy.lost.result())
        finally:
            self._free.append(task_proxy)
        return Result(kept={REPORT: msgspec.json.encode(report).decode()})

    async def _take_proxy(self) -> _TaskProxy:
        while self._free:
            task_proxy = self._free.pop()
            if not task_proxy.proxy.lost.done():
                return task_proxy
            await task_proxy.proxy.close()
        self._browser.warm_up()
        return _TaskProxy(await start_proxy(self._settings, None))

    async def _load_and_report(self, task: Task, task_proxy: _TaskProxy) -> dict[str, Any]:
        await task_proxy.proxy.arm(replace(self._policy, origins=(origin(task.url),)))
        task_proxy.records, task_proxy.pages = [], []
        from explorer.service.page import load_and_run, private_tab  # a worker may never need Playwright

        report: dict[str, Any] = {}
        try:
            async with (
                asyncio.timeout(TASK_SECONDS),
                private_tab(
                    await self._browser.chromium(task_proxy.proxy), task_proxy.proxy, self._user_agent
                ) as tab,
            ):
                await load_and_run(tab, task, task_proxy.pages, report)
        except UserError:
            raise
        except Exception as error:  # whatever a page or a script does, it fails only its own task
            report["error"] = str(error).partition("\n")[0] or f"the task did not end within {TASK_SECONDS} s"
            await self._browser.answers()
        await task_proxy.proxy.flush(hints=True)  # which also records what never got an answer
        entries = _one_of_each_kind(task_proxy.records, self._policy)
        return report | {"requests": [msgspec.Raw(jsonl_line(entry)) for entry in entries]}
