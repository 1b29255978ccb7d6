"""A proxy, with the two clients that send through it: the browser and the HTTP client."""

import asyncio
from pathlib import Path
from typing import Self

from addon.protocol.events import Exchange
from explorer.browser.pool import BrowserPool
from explorer.http.client import Client
from explorer.http.cookies import Cookies
from explorer.http.proxy_launch import attach_proxy, start_proxy
from explorer.http.user_agent import user_agent_for
from explorer.settings import Settings
from explorer.tasks.task import Task


class Connection:
    def __init__(self, client: Client, browser: BrowserPool) -> None:
        self.proxy, self.client, self.browser = client.proxy, client, browser
        self.proxy.events.subscribe(self._note_cookie)

    @classmethod
    async def open(cls, settings: Settings, cookies: Cookies, folder: Path | None) -> Self:
        """With no folder, the proxy stores nothing, and sends its records as events."""
        user_agent = user_agent_for(settings)
        browser = BrowserPool(settings.browser, user_agent, cookies)
        if settings.mode != "static":
            browser.warm_up()
        try:
            proxy = await (
                attach_proxy(settings.attach) if settings.attach else start_proxy(settings, folder)
            )
        except BaseException:
            await browser.close()
            raise
        return cls(Client(proxy, cookies, user_agent), browser)

    async def close(self) -> None:
        await asyncio.gather(self.browser.close(), self.proxy.close(), self.client.close())

    def _note_cookie(self, event: object, task: Task | None) -> None:
        if isinstance(event, Exchange) and event.sets_cookie and not (task and task.lane == "fetch"):
            self.client.cookies.mark_stale()
