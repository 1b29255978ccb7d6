"""One Chromium that can reach nothing but our proxy."""

import asyncio
import shutil
import tempfile
from contextlib import suppress
from typing import Self

from playwright.async_api import BrowserContext, Page, Playwright
from playwright.async_api import Error as PlaywrightError

from explorer.browser.install import is_root
from explorer.errors import UserError
from explorer.proxy import Proxy

_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--enable-precise-memory-info",
    "--num-raster-threads=1",
    # WebRTC and DNS prefetching would go round the proxy.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--autoplay-policy=no-user-gesture-required",
    "--disable-blink-features=AutomationControlled",
    "--disable-smooth-scrolling",
)
_CLOSE_SECONDS = 2


class Chromium:
    def __init__(self, context: BrowserContext, profile: str) -> None:
        self.context = context
        self.alive = True
        self._profile = profile
        self._spare = list(context.pages)
        context.on("close", self._on_close)

    @classmethod
    async def launch(
        cls,
        playwright: Playwright,
        path: str,
        proxy_url: str,
        proxy: Proxy,
        user_agent: str | None,
        *,
        visible: bool = False,
    ) -> Self:
        # Unlike an incognito context, a profile on disk keeps compiled scripts from page to page.
        profile = tempfile.mkdtemp(prefix="gillnet-browser-")
        try:
            context = await playwright.chromium.launch_persistent_context(
                profile,
                executable_path=path,
                headless=not visible,
                args=[*_FLAGS, f"--ignore-certificate-errors-spki-list={proxy.spki}"],
                proxy={"server": proxy_url},
                user_agent=user_agent,
                chromium_sandbox=not is_root(),
                accept_downloads=visible,
                no_viewport=visible,
                viewport=None if visible else {"width": 1400, "height": 900},
                reduced_motion=None if visible else "reduce",
                handle_sigint=False,
                handle_sigterm=False,
            )
        except BaseException as error:
            shutil.rmtree(profile, ignore_errors=True)
            if not isinstance(error, PlaywrightError):
                raise
            cause = error.message.splitlines()[0]
            if "sandbox" in error.message.lower() and not is_root():
                cause = "its sandbox is not available here (on Debian, install chromium-sandbox)"
            raise UserError(f"The browser {path} did not start: {cause}") from None
        return cls(context, profile)

    async def new_page(self) -> Page:
        return self._spare.pop() if self._spare else await self.context.new_page()

    async def close(self) -> None:
        """A browser that does not answer is left to Playwright's driver, which kills it on exit."""
        self.alive = False
        with suppress(PlaywrightError, TimeoutError):
            await asyncio.wait_for(self.context.close(), _CLOSE_SECONDS)
        shutil.rmtree(self._profile, ignore_errors=True)

    def _on_close(self, _: BrowserContext) -> None:
        self.alive = False
