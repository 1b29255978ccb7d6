"""Keeps cookies, and chooses those for a request, as Chromium does."""

from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from msgspec.structs import replace

from dedup.urls import origin_of
from explorer.http.cookie import (
    Cookie,
    guess_cookie,
    is_trustworthy,
    parse_set_cookie,
    site_of,
    split_cookie,
)

_MOST_FOR_A_HOST, _KEPT_FOR_A_HOST = 180, 150


class CookieJar:
    def __init__(self) -> None:
        self._cookies: dict[tuple[object, ...], Cookie] = {}  # the oldest first

    def __iter__(self) -> Iterator[Cookie]:
        return iter([cookie for cookie in self._cookies.values() if not cookie.has_expired])

    def put(self, cookie: Cookie) -> None:
        """One that has expired deletes its namesake."""
        old = self._cookies.get(cookie.key)
        if old and (old.value != cookie.value or cookie.has_expired):
            self.remove(old)  # a new value counts as a new cookie
        if cookie.is_well_formed and not cookie.has_expired:
            self._cookies[cookie.key] = cookie

    def remove(self, cookie: Cookie) -> None:
        self._cookies.pop(cookie.key, None)

    def follow(self, browsers: Iterable[Cookie]) -> None:
        """Takes a browser's cookies for its own. A browser does not know which were guessed."""
        old, self._cookies = self._cookies, {}
        for cookie in browsers:
            known = old.get(cookie.key)
            if known and known.value == cookie.value:
                # Playwright reports Lax for a cookie that did not say.
                unsaid = known.same_site is None and cookie.same_site == "Lax"
                cookie = replace(
                    cookie, guessed=known.guessed, same_site=None if unsaid else cookie.same_site
                )
            self.put(cookie)

    def drop_outdated_guesses(self) -> list[Cookie]:
        """A server that renews a typed cookie under another Domain would get the old one first."""
        outdated = [
            guess
            for guess in self
            if guess.guessed
            and any(not each.guessed and each.path == guess.path and each.overlaps(guess) for each in self)
        ]
        for guess in outdated:
            self.remove(guess)
        return outdated

    def matching(self, url: str, posted_from: str = "") -> list[Cookie]:
        """Those for a top-level request, in order. `posted_from` is the page that sends a write."""
        if not self._cookies or not (origin := origin_of(url)):
            return []
        path, page = urlsplit(url).path or "/", origin_of(posted_from)
        cross_site = page and page != origin and site_of(page) != site_of(origin)
        cookies = (
            cookie
            for cookie in self
            if cookie.covers_host(origin.host)
            and cookie.covers_path(path)
            and (not cookie.secure or is_trustworthy(origin))
            and not (cross_site and cookie.same_site in ("Lax", "Strict"))
            and not cookie.cross_site_ancestor
            and (not cookie.partition_key or cookie.partition_key == site_of(origin))
        )
        return sorted(cookies, key=lambda cookie: -len(cookie.path))

    def store(self, url: str, set_cookie: Iterable[str], date: str = "") -> None:
        if not (origin := origin_of(url)):
            return
        for line in set_cookie:
            cookie = parse_set_cookie(line, origin, urlsplit(url).path, date)
            if cookie and (is_trustworthy(origin) or not self._shadows_secure(cookie)):
                self.put(cookie)
                self._evict(cookie.host)

    def learn(self, url: str, header: str) -> None:
        """Takes up the Cookie header that another client sent."""
        if not (origin := origin_of(url)):
            return
        sent = [split_cookie(pair) for pair in header.split(";") if pair.strip()]
        known = self.matching(url)
        pairs = {(cookie.name, cookie.value) for cookie in known}
        changed = {cookie.name: cookie for cookie in known if (cookie.name, cookie.value) not in sent}
        for name, value in sent:
            if (name, value) not in pairs:
                old = changed.get(name)
                self.put(replace(old, value=value) if old else guess_cookie(name, value, origin.host))

    def _evict(self, host: str) -> None:
        """A site that sets a cookie on each page would soon refuse the header. Sessions go last."""
        if len(self._cookies) > _MOST_FOR_A_HOST:
            own = [cookie for cookie in self if cookie.host == host]
            own.sort(key=lambda cookie: (cookie.guessed, cookie.secure, cookie.http_only))
            for cookie in own[:-_KEPT_FOR_A_HOST] if len(own) > _MOST_FOR_A_HOST else ():
                self.remove(cookie)

    def _shadows_secure(self, cookie: Cookie) -> bool:
        return any(old.secure and old.overlaps(cookie) and old.covers_path(cookie.path) for old in self)
