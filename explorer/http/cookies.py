"""One session for the browser and the HTTP client: cookies, and what pages keep in storage."""

import asyncio
import json
from collections.abc import Iterable, Iterator
from contextlib import AsyncExitStack, suppress
from time import monotonic
from typing import TYPE_CHECKING, Any, cast
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from explorer.http.cookie import Cookie, acceptable, split_cookie
from explorer.http.cookie_jar import CookieJar
from explorer.http.session_check import SessionCheck

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page

# As Playwright's storage state has them.
Stored = dict[str, Any]

_SYNC_SECONDS = 5
# The proxy reports a Set-Cookie before the browser has stored it.
_STORING_SECONDS = 0.1
_READ_STORAGE = "[location.origin, Object.entries(localStorage), Object.entries(sessionStorage)]"
# Once for each tab, or the next document would get back a token that has since been renewed.
_SEED_TAB = """((items, seed) => items && sessionStorage.seed_ !== seed &&
    Object.assign(sessionStorage, items, {{seed_: seed}}))({}[location.origin], "{}")"""


def difference(before: Iterable[Cookie], after: Iterable[Cookie]) -> tuple[list[Cookie], list[Cookie]]:
    """The cookies that have changed, and those that are gone."""
    old, new = ({cookie.key: cookie for cookie in cookies} for cookies in (before, after))
    changed = [cookie for key, cookie in new.items() if old.get(key) != cookie]
    return changed, [cookie for key, cookie in old.items() if key not in new]


def cookies_in(state: Stored) -> list[Cookie]:
    return msgspec.convert(state.get("cookies", []), list[Cookie])


class Cookies:
    """The one owner of cookies. A browser is given each change, and is asked for those of its pages."""

    def __init__(self) -> None:
        self.origins: list[Stored] = []  # local storage and IndexedDB
        self.tab_storage: dict[str, dict[str, str]] = {}  # session storage, for each origin
        self.session_check = SessionCheck()
        self.given: dict[str, str] = {}  # a digest of each file that the user's cookies were taken from
        self._seeding = AsyncExitStack()
        self._jar = CookieJar()
        self._context: BrowserContext | None = None
        self._stale_until = 0.0
        self._arriving: set[asyncio.Future[None]] = set()
        self._syncing = asyncio.Lock()

    def __iter__(self) -> Iterator[Cookie]:
        return iter(self._jar)

    @property
    def state(self) -> Stored:
        return {
            "cookies": msgspec.to_builtins(list(self)),
            "origins": self.origins,
            "tab_storage": self.tab_storage,
            "given": self.given,
            "signs": msgspec.to_builtins(self.session_check),
        }

    def add(self, state: Stored) -> None:
        """Takes a storage state, before a browser is attached."""
        for cookie in cookies_in(state):
            self._jar.put(acceptable(cookie))
        self.origins = state.get("origins") or self.origins
        self.tab_storage = state.get("tab_storage") or self.tab_storage
        self.given = state.get("given") or self.given
        if "signs" in state:
            self.session_check = msgspec.convert(state["signs"], SessionCheck)

    def prefer(self, given: list[Cookie]) -> None:
        """Takes these in place of all their namesakes, before a browser is attached."""
        live = [cookie for cookie in given if not cookie.has_expired]
        for old in self._jar:
            if any(map(old.overlaps, live)):
                self._jar.remove(old)
        for cookie in live:
            self._jar.put(cookie)

    async def apply(self, changed: list[Cookie], removed: list[Cookie]) -> None:
        """Takes what another worker has changed, also while a browser is attached."""
        async with self._syncing:
            for cookie in removed:
                self._jar.remove(cookie)
            for cookie in changed:
                self._jar.put(cookie)
            await self._push(changed, removed)

    async def adopt(self, state: Stored) -> None:
        """Replaces the whole session by another worker's."""
        await self.apply([], list(self))
        self.add(state)
        if self._context:
            await self.attach(self._context)

    async def attach(self, context: "BrowserContext") -> None:
        async with self._syncing:
            if self.origins:
                await context.set_storage_state(cast(Any, {"cookies": [], "origins": self.origins}))
            self._context, self._seeding = context, AsyncExitStack()
            await self._push(list(self))
            await self.seed_tabs(self.tab_storage)

    async def seed_tabs(self, storage: dict[str, dict[str, str]]) -> None:
        """Session storage belongs to one tab, so each tab is given a copy."""
        assert self._context
        self.tab_storage = storage
        await self._seeding.aclose()
        if storage:
            script = await self._context.add_init_script(_SEED_TAB.format(json.dumps(storage), uuid4()))
            await self._seeding.enter_async_context(script)

    async def read_from(self, page: "Page", *, thorough: bool = True) -> None:
        """Copies the browser's session. `thorough` adds IndexedDB and other origins, and may open a tab."""
        site, local, own = await page.evaluate(_READ_STORAGE)
        if thorough:
            state = cast(Stored, await page.context.storage_state(indexed_db=True))
        else:
            origins = {each["origin"]: each for each in self.origins}
            items = [{"name": name, "value": value} for name, value in local]
            origins[site] = origins.get(site, {}) | {"origin": site, "localStorage": items}
            state = {"cookies": await page.context.cookies(), "origins": list(origins.values())}
        async with self._syncing:
            await self._follow(state)
        self.origins = state["origins"] or self.origins
        if own:
            self.tab_storage = self.tab_storage | {site: dict(own)}

    def detach(self) -> None:
        self._context = None

    def mark_stale(self) -> None:
        self._stale_until = monotonic() + _STORING_SECONDS

    async def refresh(self) -> None:
        if not self._stale_until and not self._syncing.locked():
            return
        async with self._syncing:
            if self._stale_until and self._context:
                if monotonic() > self._stale_until:
                    self._stale_until = 0
                with suppress(Exception):  # a dead browser leaves us the last copy
                    cookies = await asyncio.wait_for(self._context.cookies(), _SYNC_SECONDS)
                    await self._follow({"cookies": cookies})

    def expect(self, response: asyncio.Future[None]) -> None:
        """A response's links are reported ahead of it, and must not be followed with the old cookie."""
        self._arriving.add(response)
        response.add_done_callback(self._arriving.discard)

    async def header_for(self, url: str, posted_from: str = "") -> str:
        """`posted_from` is the page that sends a write."""
        if self._arriving:
            await asyncio.wait(self._arriving, timeout=1)
        await self.refresh()
        return "; ".join(cookie.pair for cookie in self._jar.matching(url, posted_from))

    async def take(self, url: str, set_cookie: Iterable[str], sent: str, date: str = "") -> None:
        """Stores the Set-Cookie headers of the response to a request with the Cookie header `sent`."""
        await self.refresh()
        async with self._syncing:
            # What a server says to an outdated cookie must not replace the newer one.
            outdated = set(sent.split("; ")) - {"", *(cookie.pair for cookie in self._jar.matching(url))}
            names = set(map(_name, outdated))
            before = list(self)
            self._jar.store(url, (line for line in set_cookie if _name(line) not in names), date)
            self._jar.drop_outdated_guesses()
            await self._push(*difference(before, self))

    def saw(self, url: str, sent: str, set_cookie: Iterable[str]) -> None:
        """Learns from another client's request and its response, before a browser is attached."""
        self._jar.learn(url, sent)
        self._jar.store(url, set_cookie)
        self._jar.drop_outdated_guesses()

    async def _follow(self, browsers: Stored) -> None:
        self._jar.follow(cookies_in(browsers))
        await self._push([], self._jar.drop_outdated_guesses())

    async def _push(self, changed: list[Cookie], removed: Iterable[Cookie] = ()) -> None:
        for cookie in (*(replace(gone, expires=1) for gone in removed), *changed):
            if context := self._context:
                stored = msgspec.to_builtins(replace(cookie, guessed=False))
                # One by one, because the browser refuses a whole batch for one cookie that it does not like.
                with suppress(Exception):
                    await asyncio.wait_for(context.add_cookies([stored]), _SYNC_SECONDS)


def _name(line: str) -> str:
    return split_cookie(line.partition(";")[0])[0]
