"""Puts fresh anti-CSRF values into a stored request, and leaves all its other bytes alone."""

import re
from collections.abc import Mapping
from urllib.parse import quote_plus, unquote, unquote_plus, urljoin

from selectolax.lexbor import LexborHTMLParser

from dedup import Request, parameters, url_shape
from dedup.vocabulary import NAMES

Token = tuple[str, str, str]  # its place, name and value

_CONTEXT = 24  # characters before a token, by which it is found again
# A shorter value is no token, and might also stand elsewhere in the body.
_SHORTEST = 6
_NAME_SIGNS = re.compile(r"^x-|[\W_]")


def _plain(name: str) -> str:
    """X-CSRF-Token, csrf_token and csrfToken are one name."""
    return _NAME_SIGNS.sub("", name.rpartition(".")[2].lower())


def tokens_in(request: Request) -> list[Token]:
    """Each field or header that may be an anti-CSRF value."""
    found = [*parameters(request), *(("header", *header) for header in request.headers)]
    return [
        (place, name, old)
        for place, name, old in found
        if NAMES.says("page_token", name) and len(old) >= _SHORTEST
    ]


class FreshTokens:
    """What a page, just fetched, and its cookies offer for a request to `target`."""

    def __init__(self, target: str, page_url: str, page: bytes, cookies: str) -> None:
        self._text = page.decode(errors="replace")
        document = LexborHTMLParser(self._text)
        own = [
            field
            for form in document.css("form")
            if url_shape(urljoin(page_url, form.attributes.get("action") or "")) == url_shape(target)
            for field in form.css("input[name]")
        ]
        self._values: dict[str, str] = {}
        for node in (*own, *document.css("input[name], meta[name]")):
            if value := node.attributes.get("value") or node.attributes.get("content"):
                self._values.setdefault(_plain(node.attributes["name"] or ""), value)
        for name, _, value in (pair.partition("=") for pair in cookies.split("; ")):
            if NAMES.says("only_csrf", name):
                self._values.setdefault(_plain(name), unquote(value))

    def value_for(self, name: str, old: str = "", stored: bytes = b"") -> str:
        """`stored` is the page as the crawl saw it, which may show where it gave the `old` value."""
        if value := self._values.get(_plain(name)):
            return value
        before, held, after = stored.decode(errors="replace").partition(old) if old else ("", "", "")
        if held and self._text.count(context := before[-_CONTEXT:]) == 1:
            value = self._text.partition(context)[2].partition(after[:1] or "\n")[0]
            if _SHORTEST <= len(value) <= 2 * len(old):
                return value
        # In a link's query, or in a script.
        last = "[-_]?".join(map(re.escape, re.split("[-_]", re.sub("(?i)^x-", "", name.rpartition(".")[2]))))
        if found := re.search(
            rf"""(?i)[?&;]{last}=([^&"'\s<]+)|\b{last}["']?\s*[:=]\s*["']([^"']+)""", self._text
        ):
            return found[2] or unquote_plus(found[1])
        # A script may send it under another name than the page has for it.
        others = (
            each for key, each in self._values.items() if NAMES.says("only_csrf", key) and "param" not in key
        )
        return next(others, "") if NAMES.says("only_csrf", name) else ""


def refreshed(request: Request, values: Mapping[Token, str]) -> Request:
    url, headers, body = request.url, request.headers, request.body
    for (place, name, old), new in values.items():
        if not new or not new.isprintable():
            continue
        if place == "header":
            headers = tuple((key, new if key == name else value) for key, value in headers)
        elif place == "query":
            address, _, query = url.partition("?")
            url = f"{address}?{_set_pair(query.encode(), name, new).decode()}"
        elif place == "form":
            body = _set_pair(body, name, new)
        elif not set(new) & set('"\\<&'):  # JSON, XML and multipart then need no escapes
            body = body.replace(old.encode(), new.encode())
    return Request(request.method, url, headers, body)


def _set_pair(pairs: bytes, name: str, value: str) -> bytes:
    def renew(pair: bytes) -> bytes:
        key = pair.partition(b"=")[0]
        return (
            key + b"=" + quote_plus(value).encode() if unquote_plus(key.decode("latin-1")) == name else pair
        )

    return b"&".join(map(renew, pairs.split(b"&")))
