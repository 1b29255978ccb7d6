"""Taking a URL apart, and removing what makes two spellings of one URL differ."""

import re
from string import ascii_letters, digits
from urllib.parse import quote, unquote_plus

from dedup.memo import Memo
from dedup.words import listed

_PARTS = re.compile(r"((?:[^:/?#]+://)?[^/?#]*)([^?#]*)\??([^#]*)#?(.*)", re.DOTALL)
_DEFAULT_PORTS = {"http": ":80", "ws": ":80", "https": ":443", "wss": ":443"}
_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_RESPELT = re.compile(r"%[0-9A-Fa-f]{2}|[^!#-;=?-~]+")
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\((?:[A-Z]\([\w-]{16,}\))+\)", re.I
)
_ODD_SEPARATOR = re.compile(r"[?;](?=[\w.\[\]%-]+=)")
_HOLDS_URL = re.compile(r"[^=]*=(?:https?:|/)")

_NOISE = listed("noise", "always")
_NOISE_PREFIXES = tuple(listed("noise", "prefixes"))
_CLOCK_READING = re.compile(r"1[4-9]\d{8}(?:\d{3})?|0\.\d{6,}")
_NOISY_VALUES = {
    **dict.fromkeys(listed("noise", "counters"), re.compile(r"[\d.]*")),
    **dict.fromkeys(listed("noise", "clocks"), _CLOCK_READING),
    **dict.fromkeys(listed("noise", "sessions"), re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w-]{16,}")),
}


def split_url(url: str) -> tuple[str, str, str, str]:
    """Origin, path, query and fragment. Unlike `urlsplit`, it accepts any text."""
    parts = _PARTS.match(url)
    assert parts, "every part is optional"
    return parts[1], parts[2], parts[3], parts[4]


def canonical_url(url: str, keep: frozenset[str] = frozenset()) -> str:
    """One spelling for all exact repeats of a URL. Parameters named in `keep` are never taken for noise."""
    origin, path, query, fragment = split_url(url.strip())
    pieces = [piece for piece in respell(query).replace("%20", "+").split("&") if piece]
    pieces = [piece for piece in pieces if not is_noise(*piece.partition("=")[::2], keep)]
    # By name only: the order of a repeated parameter's values can matter.
    pieces.sort(key=lambda piece: piece.partition("=")[0])
    return "".join(
        (
            ORIGINS[origin],
            canonical_path(path),
            "?" + "&".join(pieces) if pieces else "",
            "#" + fragment if is_route(fragment) else "",
        )
    )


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
    pairs = []
    for piece in filter(None, query.split("&")):
        odd = ("?" in piece or ";" in piece) and not _HOLDS_URL.match(piece)
        for pair in _ODD_SEPARATOR.split(piece) if odd else (piece,):
            name, _, value = pair.partition("=")
            pairs.append((_decode(name), _decode(value)))
    return pairs


def _canonical_origin(origin: str) -> str:
    scheme, slashes, authority = origin.rpartition("://")
    user, at, host = authority.rpartition("@")
    scheme = scheme.lower()
    return scheme + slashes + user + at + host.lower().removesuffix(_DEFAULT_PORTS.get(scheme, ""))


ORIGINS = Memo(_canonical_origin)


def _decode(text: str) -> str:
    return unquote_plus(text, errors="backslashreplace")


def respell(text: str) -> str:
    """The text with exactly those characters escaped that must be, in upper case."""
    return _RESPELT.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    text = match[0]
    if not text.startswith("%"):
        return quote(text, errors="backslashreplace")
    character = chr(int(text[1:], 16))
    return character if character in _UNRESERVED else text.upper()
