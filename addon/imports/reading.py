"""Records from HAR, Burp XML, JSON Lines, URL lists and mitmproxy's flow files."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from html import unescape
from string import punctuation
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec

from addon import limits
from addon.decoding import decompress
from addon.exports.notes import Notes
from addon.exports.selection import RISKS
from addon.records import Headers, Record
from addon.scope import origin_of
from dedup import WEBSOCKET, Request, Response, read_capture
from dedup.request import header_value, media_type
from dedup.urls import is_route, split_url

_FLOW_FILE = re.compile(rb"\d+:\d+:\w+[;,]")
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_UNPRINTABLE = re.compile(r"[^!-~]")
_CONTROL = re.compile("[\0\r\n\ud800-\udfff]")
_BURP_TIME = re.compile(rb"<time>([^<]*)")
_OUR_COMMENT = re.compile(rf"(?P<risk>{'|'.join(RISKS)}|held):\s(?P<reason>.*)|https?://.+")


class Exchange(NamedTuple):
    request: Request
    response: Response | None  # its body is unpacked
    time: float = 0
    notes: Notes | None = None  # only in Gillnet's own exports


class Imported(NamedTuple):
    record: Record  # with its whole response body
    ours: bool  # from Gillnet's own export, and so in scope and judged already


def read_records(data: bytes, problems: list[str]) -> Iterator[Imported]:
    """Adds to `problems` for each part that is no request. Raises FormatError if the whole is broken."""
    exchanges: Iterator[Exchange]
    if _FLOW_FILE.match(data):
        from addon.imports.flow_files import read_flows

        exchanges = (Exchange(*each) for each in read_flows(data, problems))
    else:
        exchanges = _read_capture(data, problems)
    for exchange in exchanges:
        try:
            yield Imported(_record(exchange), exchange.notes is not None)
        except ValueError as error:
            problems.append(f"{exchange.request.url[:80]!r}: {error}")


def _read_capture(data: bytes, problems: list[str]) -> Iterator[Exchange]:
    capture = read_capture(data)
    problems += capture.problems
    by_burp = b"burpVersion" in data[:4096]  # then its comments are the user's, whatever they look like
    capture.records.reverse()
    while capture.records:  # each is freed once it has been read
        request, response, source = capture.records.pop()
        if capture.format == "har":
            notes = _notes(source.get("_gillnet"))
            # Our own export has a handshake only to carry the message.
            if not (notes and "_webSocketMessages" in source and request.method != WEBSOCKET):
                yield Exchange(request, response, _iso_time(source.get("startedDateTime")), notes)
        elif capture.format == "jsonl":
            yield _from_line(request, response, json.loads(source))
        elif capture.format == "burp":
            yield _from_item(request, response, source, by_burp)
        else:
            yield Exchange(request, response)


def _from_line(request: Request, response: Response | None, line: dict[str, Any]) -> Exchange:
    if response and not response.headers and (content_type := line["response"].get("content_type")):
        response = response._replace(headers=(("Content-Type", str(content_type)),))
    return Exchange(request, response, _iso_time(line.get("timestamp")), _notes(line))


def _from_item(request: Request, response: Response | None, item: bytes, by_burp: bool) -> Exchange:
    if response:
        encoding = header_value(response.headers, "content-encoding")
        response = response._replace(body=decompress(response.body, encoding))
    when, notes = 0.0, None
    with suppress(ValueError):
        if stamp := _BURP_TIME.search(item):  # Sat Jan 02 10:43:16 UTC 2027
            _, month, day, clock, zone, year = stamp[1].decode().split()
            when = parsedate_to_datetime(f"{day} {month} {year} {clock} {zone}").timestamp()
    comment = item.rpartition(b"<comment>")[2].partition(b"</comment>")[0]
    if not by_burp and (ours := _OUR_COMMENT.fullmatch(unescape(comment.decode(errors="replace")))):
        risk, reason = ours["risk"] or "", ours["reason"] or ""
        outcome = "delivered" if response else "held" if risk else "failed"
        notes = _notes(
            {"template": "", "outcome": outcome, "risk": risk if risk in RISKS else "", "reason": reason}
        )
    return Exchange(request, response, when, notes)


def _notes(fields: object) -> Notes | None:
    try:
        return msgspec.convert(fields, Notes) if fields else None
    except msgspec.ValidationError:
        return None


def _iso_time(stamp: object) -> float:
    try:
        return datetime.fromisoformat(str(stamp).strip()).timestamp()
    except (ValueError, OverflowError):
        return 0


def _record(exchange: Exchange) -> Record:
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
        record.outcome, record.risk, record.reason = notes.outcome, notes.risk, notes.reason
        record.structure = int(notes.structure, 16) if notes.structure else None
    return record


def _url(request: Request) -> str:
    """As the proxy would have logged it."""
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
    """A line break in a header would start another one, or another request, in what we export."""
    names, values = zip(*headers, strict=True) if headers else ((), ())
    if all(names) and _TOKEN.fullmatch("".join(names)) and "".join(values).isprintable():
        return headers
    return tuple(
        (name.strip(), _CONTROL.sub(" ", value)) for name, value in headers if _TOKEN.fullmatch(name.strip())
    )


def _request_headers(headers: Headers) -> Headers:
    """Without those meant for a proxy, and with HTTP/2's cookie fields joined."""
    others: list[tuple[str, str]] = []
    cookie_at = None
    for name, value in _clean(headers):
        lowered = name.lower()
        if lowered == "cookie" and cookie_at is not None:
            others[cookie_at] = name, f"{others[cookie_at][1]}; {value}"
        elif not lowered.startswith("proxy-"):
            cookie_at = len(others) if lowered == "cookie" else cookie_at
            others.append((name, value))
    return tuple(others)
