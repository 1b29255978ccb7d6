"""Turns a reference into the URL that a browser would ask for."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

from dedup.urls import DEFAULT_PORTS, Origin, is_route, punycode

MAX_URL = 4096

_PLAIN_PATH = re.compile(r"(?:/[\w~%+,:;=@-][\w.~%+,:;=@-]*)*/?(?:\?[\w.~%+,:;=@&/-]+)?", re.ASCII)
_FOLDER = re.compile(r"\w+://[^?#]*/")
_UNRENDERED = re.compile(r"\{\{|\$\{|<[%?]|\{%|\[\[")
_HOST = re.compile(r"[a-z0-9_][a-z0-9_.-]*|[0-9a-f:.]+")
_CHARACTER_REFERENCE = re.compile(rb"&#(\d+);")
_SAFE = "!$%&'()*+,/:;=?@[]^|~"


def resolve(base: str, reference: str, charset: str = "utf-8") -> str:
    """The absolute http(s) URL, or an empty string. A fragment stays only when it is a route."""
    reference, _, fragment = reference.strip().partition("#")
    route = "#" + quote(fragment, _SAFE, errors="replace") if is_route(fragment) else ""
    if not (reference or route) or len(reference) > MAX_URL or "%7B%7B" in route:
        return ""
    # Join to no more of the base than matters, so that pages share the cache.
    origin, folder = _origin_and_folder(_folder_of(base))
    if reference.startswith(("/", "http://", "https://")):
        url = origin + reference if _PLAIN_PATH.fullmatch(reference) else _join(origin, reference, charset)
    else:
        url = _join(base if reference[:1] in "?" else folder, reference, charset)
    return url and url + route


@lru_cache(maxsize=4)
def _folder_of(base: str) -> str:
    match = _FOLDER.match(base)
    return match[0] if match else base


@lru_cache(maxsize=64)
def _origin_and_folder(base: str) -> tuple[str, str]:
    return _join(base, "/", "utf-8")[:-1], _join(base, "./", "utf-8")


@lru_cache(maxsize=16384)
def _join(base: str, reference: str, charset: str) -> str:
    if _UNRENDERED.search(reference):
        return ""
    path, mark, query = reference.partition("?")
    try:
        parts = urlsplit(urljoin(base, path.replace("\\", "/") + mark + query))
        host = punycode(unquote(parts.hostname or "").lower())
        port = parts.port
    except ValueError:
        return ""
    if parts.scheme not in DEFAULT_PORTS or not _HOST.fullmatch(host):
        return ""
    port = DEFAULT_PORTS[parts.scheme] if port is None else port
    url = f"{parts.scheme}://{Origin(parts.scheme, host, port).authority}"
    path = quote(parts.path, _SAFE, errors="replace") or "/"
    # urljoin leaves the dot segments of an absolute reference.
    url = urljoin(url, "/." + path) if "/." in path else url + path
    # A character that the charset lacks becomes &#NNN; which must not be read as separators.
    encoded = _CHARACTER_REFERENCE.sub(rb"%26%23\1%3B", parts.query.encode(charset, "xmlcharrefreplace"))
    query = quote(encoded, _SAFE + "{}`\\")
    return f"{url}?{query}" if query else url
