"""Which URLs belong to the target, and what may be sent beyond it."""

import posixpath
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from addon.protocol.cause import Cause
from addon.protocol.policy import Policy
from addon.scope.addresses import AddressRules, Resolver, parse_address, resolve
from addon.scope.patterns import Patterns, compile_regex, glob_source
from addon.scope.pins import Pins
from dedup import Request, operations
from dedup.operations import only_queries
from dedup.request import READS
from dedup.urls import DEFAULT_PORTS, HTTP_SCHEMES, Origin, ascii_host, origin_of

Admission = Literal["inside", "resource", "lead", "refused"]

# A browser ends the authority at a backslash too.
_URL = re.compile(r"([a-zA-Z]+://[^/\\?#]*)([^?#]*)")
_HOST = re.compile(r"(\*\.)?[\w-]+(\.[\w-]+)*|[0-9a-f]*:[0-9a-f:.]+")
_ENTRY_FORMS = "use host, host:port, *.host, domain:host, a URL, a /path or re:REGEX"


@cache
def _domain_finder() -> Callable[[str], str]:
    import tldextract

    extract = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
    return lambda host: extract(host).top_domain_under_public_suffix


def registrable_domain(host: str) -> str:
    """example.co.uk for www.example.co.uk. Under an unknown suffix, the last two labels."""
    if parse_address(host):
        return host
    return _domain_finder()(host) or ".".join(host.split(".")[-2:])


class _Rule(NamedTuple):
    """One --scope entry. What it leaves empty, it does not ask for."""

    host: re.Pattern[str] | None = None
    scheme: str = ""
    port: int = 0
    path: re.Pattern[str] | None = None
    url: re.Pattern[str] | None = None

    def names(self, origin: Origin) -> bool:
        return (
            self.host is not None
            and self.host.fullmatch(origin.host) is not None
            and self.scheme in ("", origin.scheme)
            and self.port in (0, origin.port)
        )


def _path_prefix(path: str) -> re.Pattern[str] | None:
    """/app covers /app and /app/x, but not /apple."""
    prefix = glob_source(unquote(path).removesuffix("/*").rstrip("/"))
    return re.compile(f"^{prefix}(?:[/;]|$)") if prefix else None


def _parse_entry(entry: str) -> _Rule:
    if entry.startswith("re:"):
        pattern = compile_regex(entry[3:], entry)
        if "://" in entry.replace("\\", ""):
            return _Rule(url=pattern)
        return _Rule(path=pattern) if "/" in entry else _Rule(host=pattern)
    if entry.startswith("/"):
        return _Rule(path=_path_prefix(entry))
    text = entry.removeprefix("domain:").strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, scheme = ascii_host(parts.hostname or ""), parts.scheme and HTTP_SCHEMES[parts.scheme]
        port = parts.port or DEFAULT_PORTS.get(scheme, 0)
    except (KeyError, ValueError):
        host = ""
    if not _HOST.fullmatch(host) or (parse_address(host) and re.fullmatch(r"/(8|[12]\d|3[012])", parts.path)):
        raise ValueError(f"{entry!r} is not a scope entry: {_ENTRY_FORMS}")
    if entry.startswith("domain:"):
        hosts = r"(.+\.)?" + re.escape(registrable_domain(host))
    else:
        hosts = re.escape(host).replace(r"\*", ".+")
    return _Rule(re.compile(hosts), scheme, port, _path_prefix(parts.path))


def _parse_entries(policy: Policy) -> list[_Rule]:
    return [_parse_entry(entry) for entry in map(str.strip, policy.scope) if entry]


def check_patterns(policy: Policy) -> None:
    """Raise ValueError, with a one-line message, for a bad scope entry or pattern."""
    _parse_entries(policy)
    Pins(policy.resolve)
    Patterns((*policy.exclude, *policy.allow, *policy.hold))


class Scope:
    def __init__(self, policy: Policy, resolver: Resolver = resolve) -> None:
        rules = _parse_entries(policy)
        self._origins = {origin for origin in map(origin_of, policy.origins) if origin}
        self._hosts = [rule for rule in rules if rule.host]
        self._paths = [rule.path for rule in rules if rule.path and not rule.host]
        self._urls = [rule.url for rule in rules if rule.url]
        self._exclude = Patterns(policy.exclude)
        self._external = policy.external
        pinned = {host: list(ports.values()) for host, ports in Pins(policy.resolve).by_host.items()}
        self._addresses = AddressRules((origin.host for origin in self._origins), resolver, pinned)
        self._paths_of = lru_cache(maxsize=4096)(self._find_paths)

    def contains(self, url: str) -> bool:
        match = _URL.match(url)
        origin = match and origin_of(url)
        if not match or not origin or (self._exclude and self._exclude.find(url)):
            return False
        paths = self._paths_of(origin)
        if paths is None:
            return True
        if paths:
            path = posixpath.normpath(unquote(match[2]).replace("\\", "/") or "/")
            if any(pattern.search(path) or pattern.search(f"{path}/") for pattern in paths):
                return True
        return any(
            pattern.match(f"{origin.scheme}://{origin.authority}{url[match.end(1) :] or '/'}")
            for pattern in self._urls
        )

    def reaches(self, origin: Origin) -> bool:
        """Whether a start URL or an entry names this server, for all of its paths or for some."""
        return self._paths_of(origin) != []

    def _find_paths(self, origin: Origin) -> list[re.Pattern[str]] | None:
        """The paths of this origin that are in scope; None for all of them."""
        naming = [rule for rule in self._hosts if rule.names(origin)]
        own = [rule.path for rule in naming if rule.path]
        if len(own) < len(naming) or (not naming and origin in self._origins):
            return own + self._paths if self._paths else None
        return own + self._paths if origin in self._origins else own

    def admit(self, request: Request, cause: Cause, navigation: bool) -> Admission:
        """Inside and resource may be sent, if the guard agrees; a lead is only recorded."""
        if self.contains(request.url):
            return "inside"
        if not origin_of(request.url) or self._exclude.find(request.url):
            return "refused"
        if cause.kind == "login":
            return "resource"
        reads = request.method in READS and not request.header("upgrade")
        if cause.kind == "external":
            return "resource" if reads and self._external else "lead"
        if navigation or cause.kind in ("link", "hint", "probe", "replay"):
            return "lead"
        queries = request.method == "POST" and only_queries(operations(request))
        return "resource" if reads or queries else "lead"

    async def permits_address(self, host: str) -> bool:
        return await self._addresses.permits(host)

    async def permits_peer(self, host: str, peer: str) -> bool:
        return await self._addresses.permits_peer(host, peer)


def same_site(one: Origin, other: Origin) -> bool:
    return one.host.removeprefix("www.") == other.host.removeprefix("www.") and (
        one.port == other.port or other.scheme != one.scheme
    )


def adoptable(start_url: str, location: str) -> bool:
    """Whether a start URL's redirect only moves to https, or to or from www."""
    start, target = origin_of(start_url), origin_of(location)
    if start is None or target is None or start == target:
        return False
    return same_site(start, target) and (start.scheme, target.scheme) != ("https", "http")


def scope_entry(url: str) -> str:
    """The --scope value that brings this URL's host into scope."""
    origin = origin_of(url)
    return origin.authority if origin else url
