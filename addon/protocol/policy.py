"""The rules that the explorer arms the addon with."""

from typing import Literal

import msgspec

Writes = Literal["none", "safe", "all"]

PASSWORD_SCHEMES = ("Negotiate", "NTLM", "Digest", "Basic")  # of HTTP authentication, the strongest first


def names_password_scheme(authorization: str) -> bool:
    return authorization.partition(" ")[0].lower() in map(str.lower, PASSWORD_SCHEMES)


class HttpLogin(msgspec.Struct, frozen=True):
    """A name and a password, for servers in scope that ask for them."""

    name: str
    password: str
    site: str = ""  # the origin that alone may have them, if they came in its URL
    from_form: bool = False  # they were given for a form login, and the site has none


class Policy(msgspec.Struct, frozen=True, kw_only=True):
    origins: tuple[str, ...] = ()  # scheme://host:port of the start URLs, and of adopted redirects
    scope: tuple[str, ...] = ()  # --scope entries, which widen or narrow `origins`
    exclude: tuple[str, ...] = ()
    resolve: tuple[str, ...] = ()  # --resolve entries
    writes: Writes = "safe"
    allow: tuple[str, ...] = ()
    hold: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()  # the kinds of held request that a replay was told to send
    cleans_up: bool = False  # every record that is proven ours may be deleted
    marker: str = ""  # carried by the text that we type
    headers: tuple[tuple[str, str], ...] = ()  # the user's; added to requests in scope, and to no other
    http_login: HttpLogin | None = None
    challenges: tuple[tuple[str, str], ...] = ()  # origins, each with the scheme that it is known to ask for
    typed_cookies: tuple[str, ...] = ()  # the names of the user's; ports beyond the scope do not get them
    rate: float = 150  # requests a second for each host; 0 lifts the limit
    concurrency: int = 16  # requests in flight for each host
    delay: float = 0  # seconds between two requests to a host
    bandwidth: int = 0  # response bytes a second for each host; 0 lifts the limit
    external: bool = False  # whether "external" causes may read beyond the scope
    external_rate: float = 2  # their requests a second for each host; 0 lifts the limit
    page_text: int = 0  # report this many characters of each page that the HTTP client reads
    dedup: Literal["exact", "smart", "strict"] = "smart"
    selectors: tuple[str, ...] = ()  # parameters pinned as selectors
    data: tuple[str, ...] = ()  # parameters pinned as data
    store_pages: bool = False  # keep every response body
    page_cache: bool = True  # keep each page that the HTTP client reads, for a tab to load
    repeat_hints: bool = False  # report a hint for every page that holds it, not once a crawl

    def for_foreign_hosts(self) -> "Policy":
        """The caps for hosts that did not ask to be tested."""
        return msgspec.structs.replace(self, rate=self.external_rate, concurrency=min(self.concurrency, 2))
