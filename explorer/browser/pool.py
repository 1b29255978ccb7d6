"""The browser and its tabs, started when first needed and again whenever they die."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from explorer.browser.patience import Patience
from explorer.http.cookies import Cookies
from explorer.http.proxy import Proxy
from explorer.system.browser_install import find_browser
from explorer.system.environment import hide_variables

if TYPE_CHECKING:
    from playwright.async_api import Playwright

    from explorer.browser.chromium import Chromium
    from explorer.browser.tab import Tab

log = logging.getLogger(__name__)

# A tab's memory only grows, and so does the driver's record of it.
_LOADS_A_TAB = 150
_PING_SECONDS = 3
_RELAUNCH_WAITS = (0.5, 2)  # seconds; on a busy machine a launch fails now and then


async def _start_driver() -> "Playwright":
    from playwright.async_api import async_playwright  # the static mode never pays for this import

    os.environ.setdefault("NODE_OPTIONS", "--max-semi-space-size=2")  # the driver only passes messages on
    hide_variables()  # a login script may be running, and Playwright copies os.environ
    return await async_playwright().start()


@dataclass
class SignOnTurns:
    """Some applications keep a trip's state where all tabs share it, so only one may be on its way."""

    needed: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class BrowserPool:
    def __init__(self, setting: str, user_agent: str, cookies: Cookies) -> None:
        self.sign_on_turns = SignOnTurns()
        self._setting = setting
        self._user_agent = user_agent
        self._cookies = cookies
        self._driver: asyncio.Task[Playwright] | None = None
        self._chromium: Chromium | None = None
        self._starting = asyncio.Lock()
        self._idle: list[Tab] = []
        self.patience = Patience()

    def warm_up(self) -> None:
        """Playwright's driver starts while the proxy does."""
        find_browser(self._setting)
        self._driver = self._driver or asyncio.create_task(_start_driver())

    async def chromium(self, proxy: Proxy) -> "Chromium":
        async with self._starting:
            if self._chromium is None or not self._chromium.alive:
                if self._chromium:
                    await self.close()
                return await self._launch_patiently(find_browser(self._setting), proxy)
            return self._chromium

    async def _launch_patiently(self, path: str, proxy: Proxy) -> "Chromium":
        for wait in _RELAUNCH_WAITS:
            try:
                return await self._launch(path, proxy)
            except Exception:  # a dead driver raises no narrower type
                log.debug("The browser did not start", exc_info=True)
                await self.close()
                await asyncio.sleep(wait)
        return await self._launch(path, proxy)

    async def _launch(self, path: str, proxy: Proxy) -> "Chromium":
        self.warm_up()
        assert self._driver
        driver = await asyncio.shield(self._driver)
        from explorer.browser.chromium import Chromium

        chromium = self._chromium = await Chromium.launch(driver, path, proxy.url, proxy, self._user_agent)
        await self._cookies.attach(chromium.context)
        return chromium

    async def open_tab(self, proxy: Proxy, *, passive: bool = False) -> "Tab":
        chromium = await self.chromium(proxy)
        from explorer.browser.tab import Tab

        return await Tab.open(chromium, proxy, self.patience, passive=passive)

    @asynccontextmanager
    async def tab(self, proxy: Proxy) -> AsyncIterator["Tab"]:
        """A tab goes back to the pool unless it was closed, or its user raised."""
        chromium = await self.chromium(proxy)
        tab = self._idle.pop() if self._idle else await self.open_tab(proxy)
        try:
            yield tab
        except Exception:
            await tab.close()
            raise
        if tab.loads >= _LOADS_A_TAB:
            await tab.close()
        elif chromium.alive and not tab.page.is_closed():
            tab.rest()
            self._idle.append(tab)

    async def answers(self) -> bool:
        """Tells a broken tab from a broken browser, which is then replaced."""
        chromium = self._chromium
        if chromium and chromium.alive:
            try:
                await asyncio.wait_for(chromium.context.cookies("http://gillnet.invalid"), _PING_SECONDS)
            except Exception:  # a dead driver raises no narrower type
                chromium.alive = False
        return bool(chromium and chromium.alive)

    async def close(self) -> None:
        chromium, driver = self._chromium, self._driver
        self._chromium, self._driver, self._idle = None, None, []
        self._cookies.detach()
        if chromium:
            await chromium.close()
        if driver:
            with suppress(Exception):
                async with asyncio.timeout(_PING_SECONDS):
                    await (await asyncio.shield(driver)).stop()
