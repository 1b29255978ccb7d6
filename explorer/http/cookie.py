"""One cookie, and the rules by which Chromium accepts it (RFC 6265bis).

The jars of Python's HTTP libraries know no prefixes, SameSite, partitions or public suffixes.
"""

import calendar
import re
import time
from email.utils import parsedate
from typing import Literal

import msgspec
from msgspec.structs import replace

from addon.scope import parse_address, registrable_domain
from dedup.urls import Origin

SameSite = Literal["Strict", "Lax", "None"]

SAME_SITE: dict[str, SameSite] = {"strict": "Strict", "lax": "Lax", "none": "None"}
_BLANKS = " \t"
_CONTROL = re.compile(r"[\x00-\x1f\x7f;]")
_MOST_BYTES, _MOST_ATTRIBUTE_BYTES = 4096, 1024
_LONGEST_LIFE = 400 * 24 * 3600
_HTTP_PREFIXES = ("__http-", "__host-http-")
_SECURE_PREFIXES = ("__secure-", "__host-", "__http-")


class Cookie(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """Its fields are named as in Playwright's storage state."""

    name: str
    value: str
    domain: str  # with a leading dot if subdomains get it too
    path: str
    expires: float = -1  # at the end of the session
    secure: bool = False
    http_only: bool = False
    same_site: SameSite | None = None
    partition_key: str | None = None  # the top-level site
    cross_site_ancestor: bool | None = msgspec.field(default=None, name="_crHasCrossSiteAncestor")
    guessed: bool = False  # it came from a Cookie header, which gives no attributes

    @property
    def key(self) -> tuple[object, ...]:
        return self.domain, self.path, self.name, self.partition_key, bool(self.cross_site_ancestor)

    @property
    def pair(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value

    @property
    def host(self) -> str:
        return self.domain.strip(".[]")

    @property
    def has_expired(self) -> bool:
        return 0 <= self.expires <= time.time()

    @property
    def is_well_formed(self) -> bool:
        return (
            0 < len((self.name + self.value).encode()) <= _MOST_BYTES
            and not _CONTROL.search(self.name + self.value)
            and "=" not in (self.name or self.value)
            and (bool(self.name) or not self.value.lower().startswith(_SECURE_PREFIXES))
        )

    def covers_host(self, host: str) -> bool:
        return host == self.host or (self.domain.startswith(".") and host.endswith(self.domain))

    def covers_path(self, path: str) -> bool:
        return path == self.path or path.startswith(self.path.removesuffix("/") + "/")

    def overlaps(self, other: "Cookie") -> bool:
        """Whether a server could take one for the other."""
        return self.name == other.name and (self.covers_host(other.host) or other.covers_host(self.host))


def is_trustworthy(origin: Origin) -> bool:
    """Whether it may set and get Secure cookies."""
    if origin.scheme == "https" or f".{origin.host}".endswith(".localhost"):
        return True
    address = parse_address(origin.host)
    return bool(address and address.is_loopback)


def site_of(origin: Origin) -> str:
    return f"{origin.scheme}://{_as_domain(registrable_domain(origin.host))}"


def split_cookie(pair: str) -> tuple[str, str]:
    """A pair with no equals sign is a value with no name."""
    name, named, value = pair.partition("=")
    return (name.strip(_BLANKS), value.strip(_BLANKS)) if named else ("", name.strip(_BLANKS))


def guess_cookie(name: str, value: str, host: str) -> Cookie:
    return acceptable(Cookie(name, value, host, "/", guessed=True))


def acceptable(cookie: Cookie) -> Cookie:
    """With the attributes that it must have had. Files and headers lose some, and Chromium insists."""
    name, path = cookie.name.lower(), cookie.path if cookie.path.startswith("/") else "/"
    for_one_host = name.startswith("__host-")
    shared = cookie.domain.startswith(".") and not for_one_host and _can_share(cookie.host)
    secure = cookie.secure or name.startswith(_SECURE_PREFIXES) or bool(cookie.partition_key)
    return replace(
        cookie,
        domain="." * shared + _as_domain(cookie.host),
        path="/" if for_one_host else path,
        expires=min(cookie.expires, time.time() + _LONGEST_LIFE),
        secure=secure,
        http_only=cookie.http_only or name.startswith(_HTTP_PREFIXES),
        same_site=None if cookie.same_site == "None" and not secure else cookie.same_site,
    )


def parse_set_cookie(line: str, origin: Origin, path: str, date: str = "") -> Cookie | None:
    """None if a browser would refuse it. `path` is the request's, and `date` the response's header."""
    pair, *parts = line.split(";")
    attributes = {
        name.strip(_BLANKS).lower(): value.strip(_BLANKS)
        for name, _, value in (part.partition("=") for part in parts)
        if len(value) <= _MOST_ATTRIBUTE_BYTES
    }
    if not (domain := _domain(attributes.get("domain", "").lower(), origin.host)):
        return None
    own_path, partitioned = attributes.get("path", ""), "partitioned" in attributes
    cookie = Cookie(
        *split_cookie(pair),
        domain=domain,
        path=own_path if own_path.startswith("/") else path.rpartition("/")[0] or "/",
        expires=_expiry(attributes, date),
        secure="secure" in attributes,
        http_only="httponly" in attributes,
        same_site=SAME_SITE.get(attributes.get("samesite", "").lower()),
        partition_key=site_of(origin) if partitioned else None,
        cross_site_ancestor=False if partitioned else None,
    )
    names_domain = attributes.get("domain") and not parse_address(origin.host)
    if cookie.name.lower().startswith("__host-") and (own_path != "/" or names_domain):
        return None
    allowed = cookie.is_well_formed and (is_trustworthy(origin) or not cookie.secure)
    return cookie if allowed and cookie == acceptable(cookie) else None


def _as_domain(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _can_share(domain: str) -> bool:
    """Addresses and public suffixes, such as co.uk and any name with no dot, have no cookies in common."""
    return not parse_address(domain) and registrable_domain(f"a.{domain}") != f"a.{domain}"


def _domain(attribute: str, host: str) -> str | None:
    domain = attribute.removeprefix(".").strip("[]")
    if not attribute or (domain == host and not _can_share(host)):
        return _as_domain(host)
    within = f".{host}".endswith(f".{domain}") and registrable_domain(domain) == registrable_domain(host)
    return f".{domain}" if within else None


def _expiry(attributes: dict[str, str], date: str) -> float:
    now = time.time()
    if re.fullmatch(r"[-+]?[0-9]+", attributes.get("max-age", "")):
        life = float(attributes["max-age"])
    elif (expires := _seconds(attributes.get("expires", ""))) is not None:
        life = expires - (_seconds(date) or now)  # the server's clock may be wrong
    else:
        return -1
    return int(now + min(life, _LONGEST_LIFE)) if life > 0 else 0


def _seconds(date: str) -> int | None:
    try:
        parts = parsedate(date.strip('"'))
        return calendar.timegm(parts) if parts else None
    except (ValueError, OverflowError):
        return None
