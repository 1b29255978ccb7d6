"""Manual browsing in a visible browser, which leaves its session to a later crawl."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress
from typing import Any, BinaryIO

import msgspec
from msgspec.structs import replace
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, async_playwright

from addon.formats import word
from addon.protocol.messages import Configure
from addon.scope import Scope, adoptable
from addon.storage.regroup import stored_rules
from addon.storage.store import Store
from dedup.urls import origin, origin_of
from explorer.auth.captured import stored_session
from explorer.auth.folder_sites import check_sites
from explorer.auth.given import with_credentials
from explorer.auth.given_cookies import GivenCookies
from explorer.browser.chromium import Chromium
from explorer.errors import printable
from explorer.http.cookies import Cookies
from explorer.http.proxy_launch import start_proxy
from explorer.inputs import web_url
from explorer.settings import Settings
from explorer.system.browser_install import find_browser
from explorer.system.concurrency import run_until_first

_TICK_SECONDS = 0.3
_READ_SECONDS = 2  # a page that shows a dialog does not answer


class Browsing:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._settings = settings = with_credentials(settings)
        self._browser = find_browser(settings.browser, visible=True)
        self._urls = [web_url(text) for text in settings.urls]
        self._policy = settings.policy(tuple(dict.fromkeys(map(origin, self._urls))), "")
        self._cookies = Cookies()
        self._logs: list[BinaryIO] = []

    async def run(self, stopped: asyncio.Event) -> None:
        settings, folder = self._settings, self._store.folder
        async with AsyncExitStack() as resources:
            self._take_up_folder()
            proxy = await start_proxy(settings, folder, manual=True)
            resources.push_async_callback(proxy.close)
            await proxy.ask(Configure(replace(self._policy, **self._dedup_rules())))
            for name in ("requests.jsonl", "risky.jsonl"):
                self._logs.append(resources.enter_context((folder / name).open("rb")))
                self._logs[-1].seek(0, 2)
            playwright = await resources.enter_async_context(async_playwright())
            ports = [site.port for site in map(origin_of, self._urls) if site]
            chromium = await Chromium.launch(
                playwright, self._browser, proxy.manual_url, proxy, None, visible=True, ports=ports
            )
            resources.push_async_callback(chromium.close)
            await self._cookies.attach(chromium.context)
            print(
                "Browse as you like. Close the browser, or press Ctrl-C here, when you are done.", flush=True
            )
            await run_until_first(self._watch(chromium), stopped.wait(), asyncio.shield(proxy.lost))
            await self._save_session(chromium, thorough=True)
            await proxy.flush(hints=True)
            self._show_new_requests()
            counts = await proxy.compact()
        print(f"{counts.kept} requests kept. Next: gillnet crawl --resume -o {word(settings.output)}")

    def _dedup_rules(self) -> dict[str, Any]:
        """Those of an earlier crawl into this folder stay in force."""
        rules = stored_rules(self._store)
        return {"dedup": rules.mode, "selectors": tuple(rules.selectors), "data": tuple(rules.data)}

    def _take_up_folder(self) -> None:
        store, origins = self._store, self._policy.origins
        known = store.get("origins") or []
        given = msgspec.to_builtins(replace(self._settings, browser=""))  # a crawl needs no window
        check_sites(store, self._urls, given)
        self._cookies.add(stored_session(store))
        GivenCookies(self._settings, self._policy).add_to(self._cookies)
        store.set("settings", (store.get("settings") or {}) | given)
        store.set("origins", list(dict.fromkeys((*known, *origins))))

    async def _watch(self, chromium: Chromium) -> None:
        for url in self._urls:
            await self._open(await chromium.new_page(), url)
        while chromium.alive and chromium.context.pages:
            self._show_new_requests()
            await self._save_session(chromium, thorough=False)
            await asyncio.sleep(_TICK_SECONDS)

    async def _open(self, page: Page, url: str) -> None:
        # Some sites tie a session to the browser's name.
        with suppress(PlaywrightError):
            name = await page.evaluate("navigator.userAgent")
            self._store.set("settings", self._store.get("settings") | {"user_agent": [name]})
            await page.goto(url, wait_until="commit")  # the window shows what went wrong, if anything
            await page.bring_to_front()  # or what is typed goes to the address bar, and on to a search engine
        if page.url.startswith("http") and adoptable(url, page.url):
            self._policy = replace(self._policy, origins=(*self._policy.origins, origin(page.url)))
            self._store.set("origins", [*self._store.get("origins"), origin(page.url)])

    async def _save_session(self, chromium: Chromium, thorough: bool) -> None:
        """Often, because a browser that the user has closed can no longer be asked."""
        scope = Scope(self._policy)
        for page in [page for page in chromium.context.pages if scope.contains(page.url)][-1:]:
            with suppress(PlaywrightError, TimeoutError):
                await asyncio.wait_for(self._cookies.read_from(page, thorough=thorough), _READ_SECONDS)
                self._store.set("session", self._cookies.state)
                self._store.set("browsed", time.time())

    def _show_new_requests(self) -> None:
        for log in self._logs:
            while (line := log.readline()).endswith(b"\n"):
                entry = msgspec.json.decode(line)
                request, risk = entry["request"], f" ({entry['risk']})" if entry["risk"] else ""
                status = entry["response"]["status_code"] or "---"
                print(
                    printable(f"{status} {request['method']} {request['endpoint'][:200]}{risk}"), flush=True
                )
            log.seek(-len(line), 1)  # half a line is read again
