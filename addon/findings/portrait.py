"""Summarises a site's software, cookies, security headers and hosts, for the report."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from addon.protocol.finding import Finding
from addon.protocol.records import Headers, Lead
from addon.scope.rules import registrable_domain
from dedup.urls import host_of
from dedup.vocabulary import load_toml

Row = tuple[str, ...]

_DATA = load_toml(__package__, "headers.toml")
_LONGEST_VALUE = 300
_MOST_COOKIES = 200
_NONCE = re.compile(r"'nonce-[^']*'")
_PRODUCT = re.compile(r"(?<![\w.-])([A-Za-z][\w.-]*+)/v?(\d[\w.-]*)")
_NAME_AND_VERSION = re.compile(r"(.+?) v?(\d[\w.-]*)")
_IN_BROWSER = "the login, or a script"
_ONLY_SENT = "it was sent, but no answer was seen to set it"
_LEAD_USES = {"data": "API calls", "write": "writes", "navigation": "navigation"}


def _products(banner: str) -> list[tuple[str, str]]:
    named = _NAME_AND_VERSION.match(banner)
    return _PRODUCT.findall(banner) or [(named[1], named[2]) if named else (banner, "")]


def _is_related(host: str, site: str) -> bool:
    if f".{host}".endswith("." + site.removeprefix("www.")):
        return True
    # The public suffix list is slow to load, so it is asked last.
    return host.split(".")[-2:] == site.split(".")[-2:] and registrable_domain(host) == registrable_domain(
        site
    )


class Portrait:
    def __init__(self, findings: Iterable[Finding], leads: Iterable[Lead]) -> None:
        self._software: dict[tuple[str, str], str] = {}  # name and version, with the evidence
        self._uses: dict[str, set[str]] = defaultdict(set)
        self._cookies: dict[Row, str] = {}
        self._crawled_hosts: set[str] = set()
        self._pages: Counter[str] = Counter()  # for each security header, those that need it
        self._protected: dict[str, Counter[str]] = defaultdict(Counter)
        for finding in findings:
            if finding.kind == "host":
                self._uses[finding.value.lower()].add(finding.name)
            elif finding.kind == "software":
                named = finding.name != "Generator"
                for product in [(finding.name, finding.value)] if named else _products(finding.value):
                    self._software.setdefault(product, finding.url)
        for lead in leads:
            self._uses[host_of(lead.url)].add(_LEAD_USES[lead.kind])

    def add(self, url: str, is_page: bool, headers: Headers) -> None:
        self._crawled_hosts.add(host_of(url))
        named = {}
        for name, value in headers:
            name = name.lower()
            named[name] = value
            if name == "set-cookie":
                self._add_cookie(url, value)
            elif name in _DATA["banners"] and value:
                self._add_software(_products(value[:_LONGEST_VALUE]), f"{name} header")
            elif name in _DATA["versions"]:
                self._add_software([(_DATA["versions"][name], value[:_LONGEST_VALUE])], f"{name} header")
            elif name in _DATA["headers"]:
                self._add_software([(_DATA["headers"][name], "")], f"{name} header")
        if is_page:
            self._add_page(url, named)

    def add_session(self, stored: Iterable[dict[str, Any]], cookie_headers: Iterable[str]) -> None:
        """The cookies that no stored answer set: the login's, those of scripts, and the given ones."""
        known = {name for name, *_ in self._cookies}
        for cookie in stored:
            if cookie["name"] not in known and not cookie.get("guessed"):
                flags = ("yes" if cookie.get(flag) else "no" for flag in ("secure", "httpOnly"))
                self._cookies[cookie["name"], *flags, cookie.get("sameSite") or "not set"] = _IN_BROWSER
        known = {name for name, *_ in self._cookies}
        pairs = (pair.partition("=") for header in cookie_headers for pair in header.split(";"))
        for name in sorted({name.strip() for name, named, _ in pairs if named} - known)[:_MOST_COOKIES]:
            self._cookies[name, "unknown", "unknown", "unknown"] = _ONLY_SENT

    def software(self) -> list[Row]:
        """Name, version, evidence."""
        versioned = {name for name, version in self._software if version}
        rows = [(*key, where) for key, where in self._software.items() if key[1] or key[0] not in versioned]
        return sorted(rows, key=lambda row: row[0].lower())

    def cookies(self) -> list[Row]:
        """Name, Secure, HttpOnly, SameSite, and the URL that first set it so."""
        return [(*cookie, url) for cookie, url in sorted(self._cookies.items())]

    def security_headers(self) -> Iterator[Row]:
        """Name, state, on how many pages, and its commonest value or what its absence means."""
        for name, pages in self._pages.items():
            values = self._protected[name]
            state = "missing" if not values else "present" if values.total() == pages else "partly"
            detail = values.most_common(1)[0][0] if values else _DATA["security"][name]
            yield name, state, f"{values.total()} of {pages}", detail

    def hosts(self) -> tuple[list[Row], list[Row]]:
        """The site's own domain and third parties: each host, with what it is used for."""
        sites = self._crawled_hosts
        own: list[Row] = []
        foreign: list[Row] = []
        for host, uses in sorted(self._uses.items()):
            if not host or host in sites:
                continue
            real_uses = ", ".join(sorted(uses - {"mentions"}))
            if any(_is_related(host, site) for site in sites):
                own.append((host, real_uses or "mentioned"))
            elif real_uses:
                foreign.append((host, real_uses))
        return [(site, "crawled") for site in sorted(sites)] + own, foreign

    def _add_software(self, products: Iterable[tuple[str, str]], evidence: str) -> None:
        for product in products:
            self._software.setdefault(product, evidence)

    def _add_cookie(self, url: str, header: str) -> None:
        (name, named, _), *rest = (part.strip().partition("=") for part in header.split(";"))
        flags = {key.strip().lower(): value.strip() for key, _, value in rest}
        if not named or flags.get("max-age") == "0" or len(self._cookies) >= _MOST_COOKIES:
            return
        secure, http_only = ("yes" if flag in flags else "no" for flag in ("secure", "httponly"))
        cookie = (name, secure, http_only, flags.get("samesite", "").capitalize() or "not set")
        if cookie not in self._cookies:
            self._cookies[cookie] = url
            known = (
                software for start, software in _DATA["cookies"].items() if name.lower().startswith(start)
            )
            self._add_software(((software, "") for software in known), f"{name} cookie")

    def _add_page(self, url: str, named: dict[str, str]) -> None:
        if "frame-ancestors" in named.get("content-security-policy", ""):
            named.setdefault("x-frame-options", "replaced by frame-ancestors")
        for name in _DATA["security"]:
            if name == "strict-transport-security" and not url.startswith("https:"):
                continue  # browsers ignore it there
            self._pages[name] += 1
            if name in named:
                self._protected[name][_NONCE.sub("'nonce-…'", named[name])[:_LONGEST_VALUE]] += 1
