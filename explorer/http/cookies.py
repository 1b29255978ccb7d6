"""One session for the browser and the HTTP client: cookies, and what pages keep in storage."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import AsyncExitStack, suppress
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from time import monotonic
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast
from urllib.request import Request

import msgspec

from explorer.http.session_check import SessionCheck

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page

# As Playwright's storage state has them.
Stored = dict[str, Any]

_SYNC_SECONDS = 5
# The proxy reports a Set-Cookie before the browser has stored it.
_STORING_SECONDS = 0.1
_READ_STORAGE = "[location.origin, Object.entries(localStorage), Object.entries(sessionStorage)]"
_SEED_TAB = "Object.assign(sessionStorage, {}[location.origin])"
# The standard jar appends this to a host name that has no dot.
_NO_DOT = ".local"


def _to_jar(cookie: Stored) -> Cookie:
    domain, expires = cookie["domain"], cookie.get("expires", -1)
    shared = domain.startswith(".")
    return Cookie(
        version=0, name=cookie["name"], value=cookie["value"], port=None, port_specified=False,
        domain=domain if "." in domain else domain + _NO_DOT, domain_specified=shared,
        domain_initial_dot=shared, path=cookie.get("path", "/"), path_specified=True,
        secure=cookie.get("secure", False), expires=int(expires) if expires > 0 else None, discard=False,
        comment=None, comment_url=None, rest={"HttpOnly": ""} if cookie.get("httpOnly") else {},
    )  # fmt: skip


def _from_jar(cookie: Cookie) -> Stored:
    bare = cookie.domain.removesuffix(_NO_DOT)
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": cookie.domain if "." in bare else bare,
        "path": cookie.path,
        "expires": cookie.expires or -1,
        "secure": cookie.secure,
        "httpOnly": cookie.has_nonstandard_attr("HttpOnly") or cookie.has_nonstandard_attr("httponly"),
    }


def _by_name(cookies: Iterable[Stored]) -> dict[tuple[str, str, str], Stored]:
    return {(cookie["domain"], cookie["path"], cookie["name"]): cookie for cookie in cookies}


def difference(before: Iterable[Stored], after: Iterable[Stored]) -> tuple[list[Stored], list[Stored]]:
    """The cookies that have changed, and those that are gone."""
    old, new = _by_name(before), _by_name(after)
    changed = [cookie for name, cookie in new.items() if old.get(name, {}).get("value") != cookie["value"]]
    return changed, [cookie for name, cookie in old.items() if name not in new]


class Cookies:
    """While a browser runs its jar is the true one, and ours follows it."""

    def __init__(self) -> None:
        self.origins: list[Stored] = []  # local storage and IndexedDB
        self.tab_storage: dict[str, dict[str, str]] = {}  # session storage, for each origin
        self.session_check = SessionCheck()
        self._seeding = AsyncExitStack()
        policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
        self._jar = CookieJar(policy)
        self._context: BrowserContext | None = None
        self._stale_until = 0.0
        self._arriving: set[asyncio.Future[None]] = set()
        self._syncing = asyncio.Lock()

    @property
    def state(self) -> Stored:
        return {
            "cookies": self._all(),
            "origins": self.origins,
            "tab_storage": self.tab_storage,
            "signs": msgspec.to_builtins(self.session_check),
        }

    def add(self, state: Stored) -> None:
        """Takes a storage state, before a browser is attached."""
        for cookie in state.get("cookies", ()):
            self._jar.set_cookie(_to_jar(cookie))
        self.origins = state.get("origins") or self.origins
        self.tab_storage = state.get("tab_storage") or self.tab_storage
        if "signs" in state:
            self.session_check = msgspec.convert(state["signs"], SessionCheck)

    async def apply(self, changed: list[Stored], removed: list[Stored]) -> None:
        """Takes what another worker has changed, also while a browser is attached."""
        async with self._syncing:
            gone = _by_name(removed)
            kept = [cookie for name, cookie in _by_name(self._all()).items() if name not in gone]
            self._jar.clear()
            self.add({"cookies": kept + changed})
            await self._push(changed, removed)

    async def adopt(self, state: Stored) -> None:
        """Replaces the whole session by another worker's."""
        await self.apply([], self._all())
        self.add(state)
        if self._context:
            await self.attach(self._context)

    async def attach(self, context: "BrowserContext") -> None:
        async with self._syncing:
            if self.origins:
                await context.set_storage_state(cast(Any, {"cookies": [], "origins": self.origins}))
            self._context, self._seeding = context, AsyncExitStack()
            await self._push(self._all())
            await self.seed_tabs(self.tab_storage)

    async def seed_tabs(self, storage: dict[str, dict[str, str]]) -> None:
        """Session storage belongs to one tab, so each document is given a copy."""
        assert self._context
        self.tab_storage = storage
        await self._seeding.aclose()
        if storage:
            script = await self._context.add_init_script(_SEED_TAB.format(json.dumps(storage)))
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
            self._jar.clear()
            self.add(state)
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
                    self._jar.clear()
                    self.add({"cookies": cookies})

    def expect(self, response: asyncio.Future[None]) -> None:
        """A response's links are reported ahead of it, and must not be followed with the old cookie."""
        self._arriving.add(response)
        response.add_done_callback(self._arriving.discard)

    async def header_for(self, url: str) -> str:
        if self._arriving:
            await asyncio.wait(self._arriving, timeout=1)
        await self.refresh()
        return self._header_for(url)

    def _header_for(self, url: str) -> str:
        if not len(self._jar):
            return ""
        request = Request(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie", "")

    async def take(self, url: str, set_cookie: Iterable[str], sent: str) -> None:
        """Stores the Set-Cookie headers of the response to a request with the Cookie header `sent`."""
        await self.refresh()
        async with self._syncing:
            # What a server says to an outdated cookie must not replace the newer one.
            outdated = set(sent.split("; ")) - set(self._header_for(url).split("; "))
            names = {pair.partition("=")[0] for pair in outdated}
            before = self._all()
            self._store(url, (line for line in set_cookie if line.partition("=")[0].strip() not in names))
            await self._push(*difference(before, self._all()))

    def saw(self, url: str, sent: str, set_cookie: Iterable[str]) -> None:
        """Learns from another client's request and its response, before a browser is attached."""
        known = self._header_for(url).split("; ")
        self._store(
            url, (f"{pair}; Path=/" for pair in sent.split("; ") if "=" in pair and pair not in known)
        )
        self._store(url, set_cookie)

    def _store(self, url: str, set_cookie: Iterable[str]) -> None:
        headers = Message()
        for line in set_cookie:
            headers["Set-Cookie"] = line
        self._jar.extract_cookies(cast(Any, SimpleNamespace(info=lambda: headers)), Request(url))

    def _all(self) -> list[Stored]:
        return [_from_jar(cookie) for cookie in self._jar]

    async def _push(self, changed: list[Stored], removed: Iterable[Stored] = ()) -> None:
        cookies = changed + [cookie | {"expires": 1} for cookie in removed]
        for cookie in cookies if self._context else ():
            assert self._context
            # One by one, because the browser refuses a whole batch for one cookie that it does not like.
            with suppress(Exception):
                await asyncio.wait_for(self._context.add_cookies([cast(Any, cookie)]), _SYNC_SECONDS)
