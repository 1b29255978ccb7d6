"""Records from what dedup reads (HAR, Burp XML, JSON Lines, URL lists) and from mitmproxy's flow files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element

import msgspec

from addon.formats.decoding import decompress
from addon.formats.notes import Notes
from addon.imports.cleaning import RawExchange, record_of
from addon.protocol.page_model import Hint
from addon.protocol.records import Record
from addon.protocol.risks import RISKS
from dedup.formats import CaptureEntry, CaptureReader
from dedup.request import header_value

_FLOW_FILE = re.compile(rb"\d+:\d+:\w+[;,]")
_OUR_COMMENT = re.compile(rf"(?P<risk>{'|'.join(RISKS)}|held):\s(?P<reason>.*)|https?://.+")


class Imported(NamedTuple):
    record: Record  # with its whole response body
    ours: bool  # from Gillnet's own export or a description's main server, and so in scope
    hint: Hint | None = None  # if it comes from a description: what a crawl is to send


def read_records(file: BinaryIO, problems: list[str]) -> Iterator[Imported]:
    """Adds to `problems` for each part that is no request. Raises FormatError if the whole is broken."""
    for exchange in _exchanges(file, problems):
        try:
            yield Imported(record_of(exchange), exchange.notes is not None)
        except ValueError as error:
            problems.append(f"{exchange.request.url[:80]!r}: {error}")


def _exchanges(file: BinaryIO, problems: list[str]) -> Iterator[RawExchange]:
    reader = CaptureReader(file, problems)
    if _FLOW_FILE.match(reader.opening):
        from addon.imports.flow_files import read_flows

        yield from read_flows(file, problems)
        return
    by_burp = b"burpVersion" in reader.opening
    for entries, parsed in reader:
        when, notes = 0.0, None
        match reader.format:
            case "burp":
                yield _from_item(entries[0], parsed, by_burp)
                continue
            case "jsonl":
                when, notes = _iso_time(parsed.get("timestamp")), _notes(parsed)
            case "har":
                when, notes = _iso_time(parsed.get("startedDateTime")), _notes(parsed.get("_gillnet"))
                if notes and "_webSocketMessages" in parsed:
                    del entries[0]  # our own export has a handshake only to carry the message
        for request, response, _ in entries:
            yield RawExchange(request, response, when, notes)


def _from_item(entry: CaptureEntry, item: Element, by_burp: bool) -> RawExchange:
    """In a file that Burp wrote, comments are the user's, even those that look like our export's."""
    request, response, _ = entry
    if response and (encoding := header_value(response.headers, "content-encoding")):
        response = response._replace(body=decompress(response.body, encoding))
    when, notes = _burp_time(item.findtext("time", "")), None
    if not by_burp and (ours := _OUR_COMMENT.fullmatch(item.findtext("comment", ""))):
        risk, reason = ours["risk"] or "", ours["reason"] or ""
        outcome = "delivered" if response else "held" if risk else "failed"
        notes = _notes(
            {"template": "", "outcome": outcome, "risk": risk if risk in RISKS else "", "reason": reason}
        )
    return RawExchange(request, response, when, notes)


def _notes(fields: object) -> Notes | None:
    try:
        return msgspec.convert(fields, Notes) if fields else None
    except (msgspec.ValidationError, UnicodeError):
        return None


@lru_cache(maxsize=1)  # a page's requests are made within a second
def _burp_time(stamp: str) -> float:
    with suppress(ValueError):  # Sat Jan 02 10:43:16 UTC 2027
        _, month, day, clock, zone, year = stamp.split()
        return parsedate_to_datetime(f"{day} {month} {year} {clock} {zone}").timestamp()
    return 0


def _iso_time(stamp: object) -> float:
    try:
        return datetime.fromisoformat(str(stamp).strip()).timestamp()
    except (ValueError, OverflowError):
        return 0
