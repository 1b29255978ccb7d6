"""Taking a URL apart, and removing what makes two spellings of one URL differ."""

import re
from functools import lru_cache
from operator import itemgetter
from string import ascii_letters, digits
from typing import NamedTuple
from urllib.parse import quote, unquote_plus, urlsplit

from dedup.memo import Memo
from dedup.words import listed

DEFAULT_PORTS = {"http": 80, "https": 443}
HTTP_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}

_PARTS = re.compile(r"((?:[^:/?#]+://)?[^/?#]*)([^?#]*)\??([^#]*)#?(.*)", re.DOTALL)
# A browser ends the authority at a backslash too.
_ORIGIN = re.compile(r"[a-zA-Z]+://[^/\\?#]*")
_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_WELL_SPELT = re.compile(r"[!#$&-;=?-~]*+")
_RESPELT = re.compile(r"%[0-9A-Fa-f]{2}|[^!#-;=?-~]+")
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\((?:[A-Z]\([\w-]{16,}\))+\)", re.I
)
_ODD_SEPARATOR = re.compile(r"[?;](?=[\w.\[\]%-]+=)")
_ENCODED_OR_ODD = re.compile("[%+?;]")
_HOLDS_URL = re.compile(r"[^=]*=(?:https?:|/)")

_NOISE = listed("noise", "always")
_NOISE_PREFIXES = tuple(listed("noise", "prefixes"))
_CLOCK_READING = re.compile(r"1[4-9]\d{8}(?:\d{3})?|0\.\d{6,}")
_NOISY_VALUES = {
    **dict.fromkeys(listed("noise", "counters"), re.compile(r"[\d.]*")),
    **dict.fromkeys(listed("noise", "clocks"), _CLOCK_READING),
    **dict.fromkeys(listed("noise", "sessions"), re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w-]{16,}")),
}


class Origin(NamedTuple):
    """Where a request is sent. A WebSocket has the scheme of its handshake, http or https."""

    scheme: str
    host: str
    port: int

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"


def split_url(url: str) -> tuple[str, str, str, str]:
    """Origin, path, query and fragment. Unlike `urlsplit`, it accepts any text."""
    parts = _PARTS.match(url)
    assert parts, "every part is optional"
    return parts.groups()  # type: ignore[return-value]


def origin(url: str) -> str:
    """The URL up to its path, normalised: `https://shop.test` for `HTTPS://Shop.test:443/cart`."""
    return ORIGINS[split_url(url)[0]]


def path_of(url: str) -> str:
    """`/cart` for `https://shop.test/cart?step=2`."""
    return split_url(url)[1]


def area_of(url: str) -> str:
    """`https://shop.test/api` for `https://shop.test/api/cart`."""
    return f"{origin(url)}/{path_of(url).lstrip('/').partition('/')[0]}"


def after_origin(url: str) -> str:
    """`/cart?step=2#top` for `https://shop.test/cart?step=2#top`."""
    return url.removeprefix(split_url(url)[0])


def origin_of(url: str) -> Origin | None:
    """The parsed origin, or None for anything that is not a web address."""
    match = _ORIGIN.match(url)
    return _parse_origin(match[0]) if match else None


def host_of(url: str) -> str:
    """The host in lower-case ASCII and without its port, or an empty string."""
    parsed = origin_of(url)
    return parsed.host if parsed else ""


def ascii_host(host: str) -> str:
    return punycode(host).rstrip(".")


def punycode(host: str) -> str:
    """The name as a browser looks it up (UTS 46). Python's codec makes `faß` into `fass`, another host."""
    if host.isascii():
        return host
    from idna import uts46_remap

    labels = uts46_remap(host, std3_rules=False).split(".")
    return ".".join(each if each.isascii() else "xn--" + each.encode("punycode").decode() for each in labels)


@lru_cache(maxsize=4096)
def _parse_origin(text: str) -> Origin | None:
    try:
        parts = urlsplit(text)
        scheme = HTTP_SCHEMES[parts.scheme]
        host = ascii_host(parts.hostname or "")
        return Origin(scheme, host, parts.port or DEFAULT_PORTS[scheme]) if host else None
    except (KeyError, ValueError):
        return None


def canonical_url(url: str, keep: frozenset[str] = frozenset()) -> str:
    """One spelling for all exact repeats of a URL. Parameters named in `keep` are never taken for noise."""
    start, path, query, fragment = split_url(url.strip())
    route = "#" + fragment if is_route(fragment) else ""
    return f"{ORIGINS[start]}{canonical_path(path)}{query and _canonical_query(query, keep)}{route}"


def _canonical_query(query: str, keep: frozenset[str]) -> str:
    pieces = [piece.partition("=") for piece in respell(query).replace("%20", "+").split("&") if piece]
    pieces = [piece for piece in pieces if not is_noise(piece[0], piece[2], keep)]
    pieces.sort(key=itemgetter(0))  # by name only: the order of a repeated parameter's values can matter
    return "?" + "&".join(map("".join, pieces)) if pieces else ""


def is_route(fragment: str) -> bool:
    return fragment.startswith(("/", "!"))


def is_noise(name: str, value: str, keep: frozenset[str]) -> bool:
    """Whether a parameter only tracks the visitor, names the session or defeats a cache."""
    lowered = name.lower()
    if pattern := _NOISY_VALUES.get(lowered):
        noise = bool(pattern.fullmatch(value))
    else:
        noise = lowered in _NOISE or lowered.startswith(_NOISE_PREFIXES)
    return (noise or bool(not value and _CLOCK_READING.fullmatch(name))) and name not in keep


def canonical_path(path: str) -> str:
    path = respell(path)
    if ";" in path or "(" in path:
        path = _PATH_SESSION.sub("", path)
    if "/." not in path:
        return path or "/"
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if segments[-1] in (".", "..") else kept)


def query_pairs(query: str) -> list[tuple[str, str]]:
    """Decoded names and values. `?` and `;` separate too, except inside a value that is itself a URL."""
    if not _ENCODED_OR_ODD.search(query):
        return [piece.partition("=")[::2] for piece in query.split("&") if piece]
    pairs = []
    for piece in filter(None, query.split("&")):
        odd = ("?" in piece or ";" in piece) and not _HOLDS_URL.match(piece)
        for pair in _ODD_SEPARATOR.split(piece) if odd else (piece,):
            name, _, value = pair.partition("=")
            pairs.append((_decode(name), _decode(value)))
    return pairs


def _canonical_origin(text: str) -> str:
    scheme, slashes, authority = text.rpartition("://")
    user, at, host = authority.rpartition("@")
    scheme = scheme.lower()
    default_port = f":{DEFAULT_PORTS[HTTP_SCHEMES[scheme]]}" if scheme in HTTP_SCHEMES else ""
    return scheme + slashes + user + at + host.lower().removesuffix(default_port)


ORIGINS = Memo(_canonical_origin)


def _decode(text: str) -> str:
    return unquote_plus(text, errors="backslashreplace")


def respell(text: str) -> str:
    """The text with exactly those characters escaped that must be, in upper case."""
    return text if _WELL_SPELT.fullmatch(text) else _RESPELT.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    text = match[0]
    if not text.startswith("%"):
        return quote(text, errors="backslashreplace")
    character = chr(int(text[1:], 16))
    return character if character in _UNRESERVED else text.upper()
