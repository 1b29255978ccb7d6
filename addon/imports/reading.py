"""Records from HAR, Burp XML, JSON Lines, URL lists and mitmproxy's flow files.

Entries are parsed one at a time: a whole document's tree takes several times the size of its file.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, BinaryIO, NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

import msgspec

from addon.formats.decoding import decompress
from addon.formats.notes import Notes
from addon.imports.cleaning import RawExchange, record_of
from addon.protocol.records import Record
from addon.protocol.risks import RISKS
from dedup import FormatError, Request
from dedup.formats import MALFORMED, burp_exchange, detect_format, har_records, jsonl_exchange, read_urls
from dedup.request import header_value

_OPENING_BYTES = 1 << 16
_BLANK = b"\xef\xbb\xbf \t\r\n"
_FLOW_FILE = re.compile(rb"\d+:\d+:\w+[;,]")
_OUR_COMMENT = re.compile(rf"(?P<risk>{'|'.join(RISKS)}|held):\s(?P<reason>.*)|https?://.+")


class Imported(NamedTuple):
    record: Record  # with its whole response body
    ours: bool  # from Gillnet's own export, and so in scope and judged already


class _Log(msgspec.Struct):
    entries: list[msgspec.Raw]


class _Har(msgspec.Struct):
    log: _Log


def read_records(file: BinaryIO, problems: list[str]) -> Iterator[Imported]:
    """Adds to `problems` for each part that is no request. Raises FormatError if the whole is broken."""
    for exchange in _exchanges(file, problems):
        try:
            yield Imported(record_of(exchange), exchange.notes is not None)
        except ValueError as error:
            problems.append(f"{exchange.request.url[:80]!r}: {error}")


def _exchanges(file: BinaryIO, problems: list[str]) -> Iterator[RawExchange]:
    def each(
        name: str, parts: Iterable[Any], read: Callable[[Any], list[RawExchange]]
    ) -> Iterator[RawExchange]:
        for number, part in enumerate(parts, 1):
            try:
                yield from read(part)
            except MALFORMED:
                problems.append(f"{name} {number} is not a request with an http URL")

    opening = file.read(_OPENING_BYTES)
    file.seek(0)
    if _FLOW_FILE.match(opening):
        from addon.imports.flow_files import read_flows

        return read_flows(file, problems)
    match detect_format(opening):
        case "har":
            return each("entry", _har_entries(file.read().lstrip(_BLANK)), _from_entry)
        case "jsonl":
            return each("line", file, _from_line)
        case "burp":
            return each("item", _burp_items(file, opening), partial(_from_item, b"burpVersion" in opening))
    _, urls, complaints = read_urls(file.read())
    problems += complaints
    return (RawExchange(Request("GET", url), None) for url in urls)


def _json(text: bytes | msgspec.Raw) -> Any:
    """msgspec is the quicker, but refuses the broken text that captured bodies may hold."""
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return json.loads(bytes(text).decode(errors="surrogateescape"))


def _har_entries(data: bytes) -> Iterable[Any]:
    with suppress(*MALFORMED):
        return msgspec.json.decode(data, type=_Har).log.entries
    try:
        return list(_json(data)["log"]["entries"])
    except MALFORMED as error:
        raise FormatError(f"not a complete HAR file: {error}") from error


def _from_entry(entry: Any) -> list[RawExchange]:
    entry = _json(entry) if isinstance(entry, msgspec.Raw) else entry
    when, notes = _iso_time(entry.get("startedDateTime")), _notes(entry.get("_gillnet"))
    records = har_records(entry)
    if notes and "_webSocketMessages" in entry:  # our own export has a handshake only to carry the message
        del records[0]
    return [RawExchange(request, response, when, notes) for request, response, _ in records]


def _from_line(text: bytes) -> list[RawExchange]:
    if not (text := text.lstrip(_BLANK)):
        return []
    line = _json(text)
    request, response = jsonl_exchange(line)
    if response and not response.headers and (content_type := line["response"].get("content_type")):
        response = response._replace(headers=(("Content-Type", str(content_type)),))
    return [RawExchange(request, response, _iso_time(line.get("timestamp")), _notes(line))]


def _burp_items(file: BinaryIO, opening: bytes) -> Iterator[Element]:
    if b"<!ENTITY" in opening.partition(b"<items")[0]:
        raise FormatError("not readable as Burp XML: it declares an XML entity")
    file.seek(len(opening) - len(opening.lstrip(_BLANK)))
    try:
        for _, element in iterparse(file):
            if element.tag == "item":
                yield element
                element.clear()
    except (ParseError, ValueError, LookupError) as error:
        raise FormatError(f"not readable as Burp XML: {error}") from error
    if element.tag != "items":  # the last to end is the root
        raise FormatError(f"not Burp XML: it holds <{element.tag[:40]}>, not <items>")


def _from_item(by_burp: bool, item: Element) -> list[RawExchange]:
    """`by_burp`: its comments are then the user's, whatever they look like."""
    request, response = burp_exchange(item)
    if response and (encoding := header_value(response.headers, "content-encoding")):
        response = response._replace(body=decompress(response.body, encoding))
    when, notes = 0.0, None
    with suppress(ValueError):  # Sat Jan 02 10:43:16 UTC 2027
        _, month, day, clock, zone, year = item.findtext("time", "").split()
        when = parsedate_to_datetime(f"{day} {month} {year} {clock} {zone}").timestamp()
    if not by_burp and (ours := _OUR_COMMENT.fullmatch(item.findtext("comment", ""))):
        risk, reason = ours["risk"] or "", ours["reason"] or ""
        outcome = "delivered" if response else "held" if risk else "failed"
        notes = _notes(
            {"template": "", "outcome": outcome, "risk": risk if risk in RISKS else "", "reason": reason}
        )
    return [RawExchange(request, response, when, notes)]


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
