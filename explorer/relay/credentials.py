"""Swaps the cookies and bearer tokens that the crawl sent for live ones."""

from collections.abc import Iterable
from urllib.parse import unquote

from addon.protocol.records import Headers, Record
from dedup import Request
from dedup.urls import origin
from dedup.vocabulary import NAMES, auth_headers
from explorer.http.cookie import split_cookie
from explorer.http.cookies import Cookies


def cookie_pairs(request: Request) -> list[str]:
    lines = (value for name, value in request.headers if name.lower() == "cookie")
    return [pair.strip() for line in lines for pair in line.split(";") if pair.strip()]


def is_credential(header: str) -> bool:
    return NAMES.says("auth_header", header) and not NAMES.says("anti_csrf", header)


class LiveCredentials:
    """A value that neither the crawl nor the server gave is the scanner's own, and stays."""

    def __init__(self, records: Iterable[Record], given: Headers, keeps_captured: bool) -> None:
        """`given` are the user's headers. `keeps_captured`: a value with no live namesake is still sent."""
        self._given = {name.lower(): (name, value) for name, value in given if name.lower() != "host"}
        self._keeps_captured = keeps_captured
        self._cookies: set[str] = set()
        self._headers: set[tuple[str, str]] = set()
        for record in records:
            self._cookies.update(map(unquote, cookie_pairs(record.request)))
            self._headers.update(auth_headers(record.headers).items())
            self._headers.update(
                (name.lower(), value) for name, value in record.headers if name.lower() in self._given
            )

    def note(self, set_cookie: Iterable[str]) -> None:
        """A scanner may send back what the server sets."""
        self._cookies.update(unquote(line.partition(";")[0].strip()) for line in set_cookie)

    async def put_into(self, request: Request, original: Record | None, jar: Cookies) -> Request:
        tokens = jar.session_check.tokens.get(origin(request.url), {})
        live = {name: (name, value) for name, value in tokens.items()} | self._given
        headers = []
        for name, value in request.headers:
            key = name.lower()
            if (key, value) not in self._headers:
                headers.append((name, value))
            elif key in live:
                headers.append((name, live[key][1]))
            elif self._keeps_captured or not is_credential(key):
                headers.append((name, value))
        present = [name.lower() for name, _ in headers]
        headers += (
            header
            for key, header in live.items()
            if key not in present and (key in self._given or is_credential(key))
        )
        cookie = await self._cookie(request, original, jar)
        place = present.index("cookie") if "cookie" in present else len(headers)
        others = [header for header in headers if header[0].lower() != "cookie"]
        others[place:place] = [("Cookie", cookie)] if cookie else []
        return Request(request.method, request.url, tuple(others), request.body)

    async def _cookie(self, request: Request, original: Record | None, jar: Cookies) -> str:
        header, sent = await jar.header_for(request.url), cookie_pairs(request)
        if not sent:  # an empty header asks for no cookies, and none at all for the session
            return "" if any(name.lower() == "cookie" for name, _ in request.headers) else header
        live: dict[str, list[str]] = {}
        for pair in filter(None, header.split("; ")):
            live.setdefault(split_cookie(pair)[0], []).append(pair)
        pairs: list[str] = []
        for pair in sent:
            if unquote(pair) not in self._cookies:
                pairs.append(pair)
            else:
                fresh = live.get(split_cookie(pair)[0], [pair] * self._keeps_captured)
                pairs += (each for each in fresh if each not in pairs)
        # One that the original had, and this request lacks, was taken out on purpose.
        named = {
            split_cookie(pair)[0] for pair in (*sent, *(cookie_pairs(original.request) if original else ()))
        }
        return "; ".join([*pairs, *(pair for name in live if name not in named for pair in live[name])])
