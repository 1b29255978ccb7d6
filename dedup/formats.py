"""Reading requests from URL lists, HAR, Burp XML and JSON Lines, and writing back a selection unchanged."""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from io import BytesIO, TextIOWrapper
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

from dedup.request import WEBSOCKET, Headers, Request, header_value

Format = Literal["urls", "har", "burp", "jsonl"]

_URL = re.compile(r"(?i:https?|wss?)://[^\s/?#]++(?:[/?#][^\x00-\x1f]*+)?")
_SCHEMELESS = re.compile(
    r"(?://)?(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[\da-f:]+\]|[\w-]+(?=:\d))(?::\d+)?(?:[/?#][^\x00-\x1f]*)?",
    re.I,
)
_HAR_OPENING = re.compile(rb'\{\s*"log"\s*:\s*\{')
# What a record of the wrong form raises, when JSON holds another type than the one expected.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class FormatError(ValueError):
    """The input as a whole cannot be read."""


class CapturedResponse(NamedTuple):
    status: int
    headers: Headers = ()
    body: bytes = b""

    @property
    def content_type(self) -> str:
        return header_value(self.headers, "content-type")


class CaptureEntry(NamedTuple):
    request: Request
    response: CapturedResponse | None
    source: Any
    """The record as the file had it."""


@dataclass
class Capture:
    format: Format
    write: Callable[[Sequence[Any]], bytes]
    """Makes a file of the same format from some of the records' sources."""
    records: list[CaptureEntry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One line for each line or item that is not a request."""


def detect_format(data: bytes) -> Format:
    opening = data[:4096].lstrip(b"\xef\xbb\xbf \t\r\n")
    if opening.startswith((b"<?xml", b"<!DOCTYPE items", b"<items")):
        return "burp"
    if _HAR_OPENING.match(opening):
        return "har"
    return "jsonl" if opening.startswith(b"{") else "urls"


def read_capture(data: bytes) -> Capture:
    """Read any of the formats. Raises FormatError when a HAR or XML file is broken as a whole."""
    readers = {"urls": _read_urls, "har": _read_har, "burp": _read_burp, "jsonl": _read_jsonl}
    return readers[detect_format(data)](data)


def read_lines(data: bytes) -> list[str]:
    """Stripped lines. Bytes that are not UTF-8 survive the trip through `write_lines`."""
    return list(map(str.strip, TextIOWrapper(BytesIO(data), "utf-8-sig", "surrogateescape")))


def write_lines(lines: Iterable[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode(errors="surrogateescape")


def absolute_url(line: str) -> str | None:
    """The URL that a line stands for, if any. Without a scheme it is taken as http."""
    if _URL.fullmatch(line):
        return line
    line = line.lstrip("\ufeff")  # Files joined with `cat` have a BOM in the middle.
    if _SCHEMELESS.fullmatch(line):
        return "http://" + line.removeprefix("//")
    return line if _URL.fullmatch(line) else None


def read_urls(data: bytes) -> tuple[list[str], list[str], list[str]]:
    """The lines of a list that are URLs, the absolute URL of each, and a complaint about each other line."""
    lines = read_lines(data)
    if all(map(_URL.fullmatch, lines)):
        return lines, lines, []
    good, urls, problems = [], [], []
    for number, line in enumerate(lines, 1):
        if url := absolute_url(line):
            good.append(line)
            urls.append(url)
        elif line:
            problems.append(f"line {number} is not a URL: {line[:80]!r}")
    return good, urls, problems


def _read_urls(data: bytes) -> Capture:
    lines, urls, problems = read_urls(data)
    records = [CaptureEntry(Request("GET", url), None, line) for line, url in zip(lines, urls, strict=True)]
    return Capture("urls", write_lines, records, problems)


def _read_jsonl(data: bytes) -> Capture:
    capture = Capture("jsonl", write_lines)
    for number, line in enumerate(read_lines(data), 1):
        try:
            if line:
                capture.records.append(CaptureEntry(*jsonl_exchange(json.loads(line)), line))
        except MALFORMED:
            capture.problems.append(
                f"line {number} is not JSON with a URL in request.endpoint: {line[:80]!r}"
            )
    return capture


def jsonl_exchange(entry: Any) -> tuple[Request, CapturedResponse | None]:
    sent, answer = entry.get("request") or entry, entry.get("response") or {}
    headers, body = _headers(sent.get("headers")), _body(sent)
    if sent.get("raw"):
        _, raw_headers, raw_body = _split_message(_bytes(sent["raw"]))
        headers, body = raw_headers or headers, body or raw_body
    request = _request(sent.get("method") or "GET", sent.get("endpoint") or sent["url"], headers, body)
    status = int(answer.get("status_code") or 0)
    return request, CapturedResponse(
        status, _headers(answer.get("headers")), _body(answer)
    ) if status else None


def _read_har(data: bytes) -> Capture:
    try:
        log = json.loads(data)["log"]
        entries = list(log["entries"])
    except MALFORMED as error:
        raise FormatError(f"not a complete HAR file: {error}") from error

    def write(kept: Sequence[Any]) -> bytes:
        # A socket's messages share one entry.
        distinct = list({id(entry): entry for entry in kept}.values())
        return json.dumps({"log": {**log, "entries": distinct}}, indent=1).encode() + b"\n"

    capture = Capture("har", write)
    for number, entry in enumerate(entries, 1):
        try:
            capture.records += har_records(entry)
        except MALFORMED:
            capture.problems.append(f"entry {number} is not a request with an http URL")
    return capture


def har_records(entry: Any) -> list[CaptureEntry]:
    sent, answer = entry["request"], entry.get("response") or {}
    posted, content = sent.get("postData") or {}, answer.get("content") or {}
    fields = [(each["name"], each.get("value", "")) for each in posted.get("params") or ()]
    body = _har_body(posted) or urlencode(fields).encode()
    request = _request(sent["method"], sent["url"], _har_headers(sent, posted), body)
    status = int(answer.get("status") or 0)
    response = (
        CapturedResponse(status, _har_headers(answer, content), _har_body(content)) if status > 0 else None
    )
    messages = [
        b64decode(message["data"]) if message.get("opcode") == 2 else _bytes(message["data"])
        for message in entry.get("_webSocketMessages") or ()
        if message["type"] == "send"
    ]
    frames = [
        CaptureEntry(Request(WEBSOCKET, request.url, request.headers, each), None, entry) for each in messages
    ]
    return [CaptureEntry(request, response, entry), *frames]


def _har_headers(message: Any, content: Any) -> Headers:
    pairs = [(str(each["name"]), str(each["value"])) for each in message.get("headers") or ()]
    if content.get("mimeType") and all(name.lower() != "content-type" for name, _ in pairs):
        pairs.append(("Content-Type", str(content["mimeType"])))
    return tuple(pair for pair in pairs if not pair[0].startswith(":"))


def _har_body(content: Any) -> bytes:
    text = content.get("text") or ""
    return b64decode(text) if content.get("encoding") == "base64" else _bytes(text)


def _read_burp(data: bytes) -> Capture:
    from dedup.markup import parse_xml

    data = data.lstrip(b"\xef\xbb\xbf \t\r\n")
    spans: dict[Any, tuple[int, int]] = {}
    try:
        root = parse_xml(data, spans)
    except ValueError as error:
        raise FormatError(f"not readable as Burp XML: {error}") from error
    if root.tag != "items":
        raise FormatError(f"not Burp XML: it holds <{root.tag[:40]}>, not <items>")
    items = root.findall("item")
    # Items are copied byte for byte, because sqlmap matches their spelling.
    head, tail = (data[: spans[items[0]][0]], data[spans[root][1] :]) if items else (data, b"")
    capture = Capture("burp", lambda kept: head + b"".join(item + b"\n" for item in kept) + tail)
    for number, item in enumerate(items, 1):
        start, end = spans[item]
        try:
            capture.records.append(
                CaptureEntry(*burp_exchange(item), data[start : data.index(b">", end) + 1])
            )
        except MALFORMED:
            capture.problems.append(f"item {number} is not a request with an http URL")
    return capture


def burp_exchange(item: Any) -> tuple[Request, CapturedResponse | None]:
    def message(tag: str) -> tuple[list[str], Headers, bytes]:
        text = item.findtext(tag) or ""
        return _split_message(
            b64decode(text) if text and item.find(tag).get("base64") == "true" else _bytes(text)
        )

    opening, headers, body = message("request")
    request = _request(opening[0], item.findtext("url"), headers, body)
    opening, headers, body = message("response")
    status = int(opening[1] if opening else item.findtext("status") or 0)
    return request, CapturedResponse(status, headers, body) if status else None


def _split_message(raw: bytes) -> tuple[list[str], Headers, bytes]:
    """The words of an HTTP message's first line, its headers and its body."""
    head, *body = re.split(rb"\r?\n\r?\n", raw, maxsplit=1)
    opening, *lines = read_lines(head) or [""]
    pairs = (line.partition(":") for line in lines)
    return opening.split(), tuple((name, value.strip()) for name, _, value in pairs if name), b"".join(body)


def _request(method: str, url: str, headers: Headers, body: bytes) -> Request:
    if not (absolute := absolute_url(url.strip())):
        raise ValueError("not a URL")
    return Request(method.strip().upper(), absolute, headers, body)


def _headers(mapping: Any) -> Headers:
    # katana writes content-type as content_type in responses.
    return tuple(
        ("content-type" if name == "content_type" else name, str(value))
        for name, value in (mapping or {}).items()
    )


def _body(message: Any) -> bytes:
    return (
        b64decode(message["body_base64"]) if message.get("body_base64") else _bytes(message.get("body") or "")
    )


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
