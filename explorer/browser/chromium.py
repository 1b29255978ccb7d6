"""One Chromium that can reach nothing but our proxy."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Self

from playwright.async_api import BrowserContext, Page, Playwright, ProxySettings
from playwright.async_api import Error as PlaywrightError

from addon.scope import BAD_PORTS
from explorer.errors import UserError
from explorer.http.proxy import Proxy
from explorer.http.user_agent import user_agent_override
from explorer.system.browser_install import is_root
from explorer.system.tempdir import private_folder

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
# Nobody looks at these pixels. Pages still see a full-size screen, since Playwright emulates one.
_FRUGAL_FLAGS = ("--force-device-scale-factor=0.5", "--in-process-gpu")
_LAUNCH_SECONDS = 60
_CLOSE_SECONDS = 2


def proxy_settings(url: str) -> ProxySettings:
    """Chromium goes round a proxy for loopback, and the environment can stop Playwright from saying no."""
    return {"server": url, "bypass": "<-loopback>"}


def _cause_of(error: PlaywrightError, visible: bool) -> str:
    if visible and re.search("X ?server|DISPLAY", error.message):
        return "there is no display for its window. Run this on a desktop, or capture with mitmdump."
    if re.search("sandboxing failed|usable sandbox|SUID sandbox|new namespace", error.message):
        return (
            "its sandbox is not available here. Install it (on Debian: sudo apt-get install"
            " chromium-sandbox), or allow unprivileged user namespaces. --mode static needs no browser."
        )
    last_words = re.findall(r"\[pid=\d+\]\[err\] (.+)", error.message)
    return str(last_words[-1]) if last_words else error.message.splitlines()[0]


class Chromium:
    def __init__(self, context: BrowserContext, user_agent: str | None) -> None:
        self.context = context
        self.alive = True
        self._user_agent = user_agent
        self._files = ExitStack()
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
        ports: Iterable[int] = BAD_PORTS,
    ) -> Self:
        """`ports` are opened, of those that Chromium shuns. The gate keeps them shut beyond the scope."""
        # Unlike an incognito context, a profile on disk keeps compiled scripts from page to page.
        files = ExitStack()
        try:
            context = await playwright.chromium.launch_persistent_context(
                files.enter_context(private_folder("gillnet-browser-")),
                executable_path=path,
                headless=not visible,
                args=[
                    *_FLAGS,
                    *(() if visible else _FRUGAL_FLAGS),
                    f"--ignore-certificate-errors-spki-list={proxy.spki}",
                    f"--explicitly-allowed-ports={','.join(map(str, ports))}",
                ],
                proxy=proxy_settings(proxy_url),
                user_agent=user_agent,
                chromium_sandbox=not is_root(),
                accept_downloads=visible,
                no_viewport=visible,
                viewport=None if visible else {"width": 1400, "height": 900},
                reduced_motion=None if visible else "reduce",
                timeout=_LAUNCH_SECONDS * 1000,
                handle_sigint=False,
                handle_sigterm=False,
            )
        except BaseException as error:
            files.close()
            if not isinstance(error, PlaywrightError):
                raise
            raise UserError(f"The browser {path} did not start: {_cause_of(error, visible)}") from None
        chromium = cls(context, user_agent)
        chromium._files = files
        return chromium

    async def new_page(self) -> Page:
        page = self._spare.pop() if self._spare else await self.context.new_page()
        if self._user_agent:  # Playwright's own override leaves HeadlessChrome in the client hints
            cdp = await self.context.new_cdp_session(page)
            await cdp.send("Emulation.setUserAgentOverride", user_agent_override(self._user_agent))
        return page

    async def close(self) -> None:
        """A browser that does not answer is left to Playwright's driver, which kills it on exit."""
        self.alive = False
        with suppress(PlaywrightError, TimeoutError):
            await asyncio.wait_for(self.context.close(), _CLOSE_SECONDS)
        self._files.close()

    def _on_close(self, _: BrowserContext) -> None:
        self.alive = False
