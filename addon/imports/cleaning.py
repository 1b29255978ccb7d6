"""Makes another tool's request and response into a record that is safe to store and to export."""

import re
import time
from functools import lru_cache
from operator import itemgetter
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from addon.formats.notes import Notes
from addon.protocol import limits
from addon.protocol.records import Headers, Record
from dedup import WEBSOCKET, CapturedResponse, Request
from dedup.request import header_value, media_type
from dedup.urls import is_route, origin_of, split_url

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_UNPRINTABLE = re.compile(r"[^!-~]")
_CONTROL = re.compile("[\0\r\n\ud800-\udfff]")


class RawExchange(NamedTuple):
    request: Request
    response: CapturedResponse | None  # its body is unpacked
    time: float = 0
    notes: Notes | None = None  # only in Gillnet's own exports


def record_of(exchange: RawExchange) -> Record:
    """The exchange as a record. Raises ValueError if its method, URL, size or status is not valid."""
    request, response, when, notes = exchange
    if not _TOKEN.fullmatch(request.method):
        raise ValueError(f"{request.method[:20]!r} is not a method")
    if len(request.url) > limits.URL_LENGTH or len(request.body) > limits.BODY:
        raise ValueError("its URL or its body is over the limit")
    headers = _request_headers(request.headers)
    record = Record(
        method=request.method,
        url=_url(request),
        headers=headers,
        body=request.body,
        time=when if 0 < when < 1 << 33 else time.time(),
        page=header_value(headers, "referer"),
    )
    if response and request.method != WEBSOCKET:
        if not 100 <= response.status <= 999:
            raise ValueError(f"{response.status} is not a status")
        record.status, record.response_headers = response.status, _clean(response.headers)
        record.content_type = media_type(header_value(record.response_headers, "content-type"))
        record.response_body = response.body[: limits.BODY] or None
    elif request.method != WEBSOCKET:
        record.outcome, record.reason = "failed", "it was imported with no answer"
    if notes:
        msgspec.json.encode(notes)  # raises ValueError for text that could not be stored
        record.count += min(max(notes.merged, 0), 1 << 32)
        record.cause, record.page, record.steps = notes.cause, notes.page or record.page, notes.steps
        record.outcome, record.risk = notes.outcome, notes.risk
        record.rule, record.reason = notes.rule, notes.reason
        record.structure = int(notes.structure, 16) % (1 << 64) if notes.structure else None
    return record


def _url(request: Request) -> str:
    """The URL as the proxy would have logged it: normalised, escaped, and with no fragment but a route."""
    start, path, query, fragment = split_url(request.url)
    origin = origin_of(request.url)
    if not origin or _UNPRINTABLE.search(origin.host) or "\\" in start:
        raise ValueError("its host or port is not valid")
    scheme = origin.scheme.replace("http", "ws") if request.method == WEBSOCKET else origin.scheme
    target = f"{path or '/'}?{query}" if query else path or "/"
    target += f"#{fragment}" if is_route(fragment) else ""
    if _UNPRINTABLE.search(target):
        target = quote(target, punctuation, errors="surrogateescape")
    return f"{scheme}://{origin.authority}{target}"


def _clean(headers: Headers) -> Headers:
    return tuple(filter(None, map(_clean_header, headers)))


@lru_cache(maxsize=4096)
def _clean_header(header: tuple[str, str]) -> tuple[str, str] | None:
    """The header without line breaks, which would inject a header into an export. None for a bad name."""
    name = header[0].strip()
    return (name, _CONTROL.sub(" ", header[1])) if _TOKEN.fullmatch(name) else None


def _request_headers(headers: Headers) -> Headers:
    """The headers without Proxy-*, and with HTTP/2's cookie fields joined."""
    headers = _clean(headers)
    if _needs_no_change(tuple(map(itemgetter(0), headers))):
        return headers
    others: list[tuple[str, str]] = []
    cookie_at = None
    for name, value in headers:
        lowered = name.lower()
        if lowered == "cookie" and cookie_at is not None:
            others[cookie_at] = name, f"{others[cookie_at][1]}; {value}"
        elif not lowered.startswith("proxy-"):
            cookie_at = len(others) if lowered == "cookie" else cookie_at
            others.append((name, value))
    return tuple(others)


@lru_cache(maxsize=256)
def _needs_no_change(names: tuple[str, ...]) -> bool:
    lowered = list(map(str.lower, names))
    return lowered.count("cookie") <= 1 and not any(name.startswith("proxy-") for name in lowered)
