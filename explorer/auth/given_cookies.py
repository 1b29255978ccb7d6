"""The cookies and storage that the user gave, and which of the cookies would never be sent."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from urllib.parse import urlsplit

from msgspec.structs import replace

from addon.protocol.policy import Policy
from addon.scope import Scope
from dedup.urls import Origin, origin_of
from explorer.auth.cookie_files import read_cookie_file, read_storage_state
from explorer.errors import UserError, printable
from explorer.http.cookie import Cookie, guess_cookie, is_trustworthy
from explorer.http.cookies import Cookies
from explorer.inputs import read_bytes, web_url
from explorer.settings import Settings

log = logging.getLogger(__name__)

_MOST_NAMED = 5
_FOREIGN = "for a host out of scope"


def typed_cookies(settings: Settings, urls: Iterable[str]) -> list[Cookie]:
    """Those given as NAME=VALUE name no host, so each of these sites gets them."""
    hosts = dict.fromkeys(origin.host for origin in map(origin_of, urls) if origin)
    return [guess_cookie(name, value, host) for name, value in settings.cookie_pairs for host in hosts]


def not_yet_taken(settings: Settings, stored: Settings, cookies: Cookies) -> Settings:
    """The server may have rotated what the user gave, so only what is new, or saved anew, counts."""

    def is_new(text: str, earlier: Iterable[str]) -> bool:
        return text not in earlier or (
            text in cookies.given and _digest(text) not in ("", cookies.given[text])
        )

    texts = tuple(text for text in settings.cookie_texts if is_new(text, stored.cookie_texts))
    state = settings.storage_state if is_new(settings.storage_state, [stored.storage_state]) else ""
    return replace(settings, cookie=texts, header=(), storage_state=state)


def _digest(path: str) -> str:
    """Empty for a file that is gone."""
    with suppress(UserError):
        return sha256(read_bytes(path.strip())).hexdigest()
    return ""


class GivenCookies:
    """They go into the jar and not into a header, so that the server can rotate them."""

    def __init__(self, settings: Settings, policy: Policy) -> None:
        self._settings, self._policy = settings, policy
        state = settings.storage_state
        self._cookies, self._storage = read_storage_state(state) if state else ([], [])
        files = [text for text in settings.cookie_texts if "=" not in text]
        for path in files:
            self._cookies += read_cookie_file(path.strip())
        self._digests = {path: _digest(path) for path in (*files, state) if path not in ("", "-")}
        self._cookies += typed_cookies(settings, policy.origins)
        self._named: set[Cookie] = set()

    def __bool__(self) -> bool:
        return bool(self._cookies or self._storage)

    def add_to(self, cookies: Cookies) -> None:
        """Before the first request, which may yet move the crawl to https, or to or from www."""
        self._check(self._policy, [twin for site in _sites(self._policy) for twin in _twins(site)], None)
        cookies.prefer(self._cookies)
        cookies.given |= self._digests
        cookies.origins = self._storage or cookies.origins

    def check_settled(self, policy: Policy, scripted: bool = False) -> None:
        """Once the sites' addresses are known. A `scripted` start page may go to an identity provider."""
        self._check(policy, _sites(policy), scripted and self._settings.mode != "static")

    def _check(self, policy: Policy, sites: list[Origin], may_sign_on: bool | None) -> None:
        """`may_sign_on` is None until the start page has been seen."""
        unsent = {each: why for each in self._cookies if (why := _obstacle(each, sites, policy))}
        foreign = [each for each, why in unsent.items() if why == _FOREIGN and may_sign_on is not False]
        unsent = {each: why for each, why in unsent.items() if each not in foreign}
        stored = any(origin_of(each["origin"]) in sites for each in self._storage)
        if unsent and set(unsent) == set(self._cookies) and not (stored or self._settings.signs_in):
            raise UserError(f"None of the given cookies would be sent: {'; '.join(_listings(unsent))}.")
        starts = [urlsplit(web_url(url)).path for url in self._settings.urls]
        aside = {
            each: "sent only to a path that no start URL is under"
            for each in self._cookies
            if each not in foreign and not any(map(each.covers_path, starts or ["/"]))
        }
        notes = aside | {each: f"{why}, and will not be sent" for each, why in unsent.items()}
        if may_sign_on:
            notes |= dict.fromkeys(foreign, f"{_FOREIGN}, and will be sent only for single sign-on")
        for listing in _listings({each: note for each, note in notes.items() if each not in self._named}):
            log.warning("Of the given cookies, %s.", printable(listing))
        self._named.update(notes)


def _sites(policy: Policy) -> list[Origin]:
    return [origin for origin in map(origin_of, policy.origins) if origin]


def _twins(site: Origin) -> Iterator[Origin]:
    bare = site.host.removeprefix("www.")
    for host in (bare, f"www.{bare}"):
        yield from (Origin(scheme, host, site.port) for scheme in {site.scheme, "https"})


def _obstacle(cookie: Cookie, sites: list[Origin], policy: Policy) -> str:
    """In doubt there is none, so that no good run is refused."""
    if not cookie.is_well_formed:
        return "malformed or too long"
    if cookie.has_expired:
        return "expired"
    if _is_for_added_host(cookie, policy.scope):
        return ""
    if not (own := [site for site in sites if cookie.covers_host(site.host)]):
        return _FOREIGN
    if cookie.secure and not any(map(is_trustworthy, own)):
        return "Secure, while the site is on plain HTTP"
    roots = tuple(f"{site.scheme}://{site.authority}" for site in own)
    scope = Scope(Policy(origins=roots, scope=policy.scope))
    if any(scope.contains(root + cookie.path) for root in roots):
        return ""
    may_reach = (cookie.covers_path(entry) or _is_pattern(entry) for entry in policy.scope)
    return "" if any(may_reach) else "for a path out of scope"


def _is_pattern(entry: str) -> bool:
    return entry.startswith("re:") or "*" in entry


def _is_for_added_host(cookie: Cookie, entries: tuple[str, ...]) -> bool:
    """Whether --scope names its host, with any port or path, or a subdomain of it."""
    added = Scope(Policy(scope=entries))
    return added.reaches(Origin("https", cookie.host, 443)) or any(
        cookie.host in entry.replace("\\", "").lower() for entry in entries
    )


def _listings(notes: dict[Cookie, str]) -> Iterator[str]:
    """One for each note. A value is a secret, and is never shown."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for cookie, note in notes.items():
        names[note].append(f"{cookie.name[:60] or 'one with no name'} ({cookie.domain}{cookie.path})")
    for note, named in names.items():
        more = f" and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
        yield f"{', '.join(named[:_MOST_NAMED])}{more} {'are' if named[1:] else 'is'} {note}"
