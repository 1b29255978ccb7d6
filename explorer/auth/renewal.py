"""Gets a fresh token the way that the application does: by loading one of its pages."""

import asyncio
from time import monotonic

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.scope import Scope
from dedup import Request
from explorer.browser.pool import BrowserPool
from explorer.http.client import Client

# Renewals that did not help, after which the page's own call must show that the token has expired.
_MOST_FUTILE = 3


class Renewal:
    def __init__(self, client: Client, browser: BrowserPool) -> None:
        self._client, self._browser = client, browser
        self._turn = asyncio.Lock()
        self._renewed: dict[str, float] = {}  # when each page was last loaded for it
        self._unproven = 0

    async def renew_token(self, refused: Exchange, sent: float, scope: Scope) -> bool:
        """`refused` carried a page's token, and left at the time `sent`. Returns whether that had expired."""
        assert refused.lender
        page = refused.lender.page or self._client.cookies.session_check.start
        async with self._turn:
            if self._renewed.get(page, 0) > sent:
                return True
            request = Request("GET", refused.lender.call)
            answer = await self._client.send_once(request, Cause(kind="probe"), document=False)
            self._unproven = 0 if answer.status == 401 else self._unproven + 1
            if self._unproven <= _MOST_FUTILE:  # the call may be open to anybody
                await self.renders(page, scope)
                self._renewed[page] = monotonic()
            return not self._unproven

    async def renders(self, url: str, scope: Scope) -> bool:
        """Loads the page. Returns False if the provider would not send the tab back to it."""
        from explorer.browser.sign_on import SignOn, provider_page  # it imports Playwright

        proxy = self._client.proxy
        async with self._browser.tab(proxy) as tab:
            with proxy.events.watch() as traffic:
                tab.assign(traffic)
                tab.keep_shell(None)
                await SignOn(tab, traffic, scope, self._browser.sign_on_turns).load(url, Cause(kind="load"))
                self._client.cookies.mark_stale()
                return provider_page(traffic.take(), tab.url) is None
