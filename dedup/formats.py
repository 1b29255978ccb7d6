"""Reading requests from URL lists, HAR, Burp XML and JSON Lines, and writing back a selection unchanged."""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO, TextIOWrapper
from typing import Any, BinaryIO, Literal, NamedTuple
from urllib.parse import urlencode

from dedup.request import WEBSOCKET, Headers, Request, header_value

Format = Literal["urls", "har", "burp", "jsonl"]

_URL = re.compile(r"(?i:https?|wss?)://[^\s/?#]++(?:[/?#][^\x00-\x1f]*+)?")
_SCHEMELESS = re.compile(
    r"(?://)?(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[\da-f:]+\]|[\w-]+(?=:\d))(?::\d+)?(?:[/?#][^\x00-\x1f]*)?",
    re.I,
)
_HAR_OPENING = re.compile(rb'\{\s*"log"\s*:\s*\{')
_HAR_ENTRIES = re.compile(r'"entries"\s*:\s*\[')
_NEXT_ENTRY = re.compile(r"[^\s,]|\Z")
_BLANK = b"\xef\xbb\xbf \t\r\n"
_CHUNK = 1 << 20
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
    source: bytes
    """The line, HAR entry or Burp item, as the file had it. The messages of one socket share theirs."""


@dataclass
class CaptureFile:
    format: Format
    write: Callable[[Sequence[bytes]], bytes]
    """Makes a file of the same format from some of the records' sources."""
    records: list[CaptureEntry]
    problems: list[str]
    """One line for each line or item that is not a request."""


def detect_format(data: bytes) -> Format:
    opening = data[:4096].lstrip(_BLANK)
    if opening.startswith((b"<?xml", b"<!DOCTYPE items", b"<items")):
        return "burp"
    if _HAR_OPENING.match(opening):
        return "har"
    return "jsonl" if opening.startswith(b"{") else "urls"


def read_capture(data: bytes) -> CaptureFile:
    """Read any of the formats. Raises FormatError when a HAR or XML file is broken as a whole."""
    problems: list[str] = []
    reader = CaptureReader(BytesIO(data), problems)
    return CaptureFile(
        reader.format, reader.write, [each for entries, _ in reader for each in entries], problems
    )


class CaptureReader:
    """Reads a seekable file one part at a time, since a whole document's tree is several times its size."""

    def __init__(self, file: BinaryIO, problems: list[str]) -> None:
        self._file, self._problems = file, problems
        self.opening = file.read(_CHUNK)
        self.format = detect_format(self.opening)
        blanks = len(self.opening) - len(self.opening.lstrip(_BLANK))
        self._start = file.seek(blanks if self.format == "burp" else 0)  # XML may not begin with any
        self._head = self._tail = b""  # what stands before the first part, and after the last

    def __iter__(self) -> Iterator[tuple[list[CaptureEntry], Any]]:
        """The requests of each line, entry or item, and its parsed JSON or XML, which may say more."""
        if self.format == "urls":
            lines, urls, problems = read_urls(self._file.read())
            self._problems += problems
            for line, url in zip(lines, urls, strict=True):
                yield [CaptureEntry(Request("GET", url), None, _bytes(line))], None
            return
        name, parts, read = {
            "har": ("entry", self._har_entries, _from_har),
            "burp": ("item", self._burp_items, _from_burp),
            "jsonl": ("line", self._json_lines, _from_jsonl),
        }[self.format]
        for number, (parsed, source) in enumerate(parts(), 1):
            try:
                if source:
                    yield read(parsed, source), parsed
            except MALFORMED:
                self._problems.append(f"{name} {number} is not a request with an http URL")

    def write(self, sources: Sequence[bytes]) -> bytes:
        """The file that was read, with only these parts. sqlmap needs Burp's items byte for byte."""
        if self.format == "har":
            return self._head + b",\n".join(dict.fromkeys(sources)) + self._tail
        return self._head + b"".join(source + b"\n" for source in sources) + self._tail

    def _json_lines(self) -> Iterator[tuple[Any, bytes]]:
        for line in self._file:
            source, parsed = line.lstrip(_BLANK).rstrip(), None
            with suppress(*MALFORMED):
                parsed = json.loads(source.decode(errors="surrogateescape"))
            yield parsed, source

    def _har_entries(self) -> Iterator[tuple[Any, bytes]]:
        decode = json.JSONDecoder().raw_decode
        with TextIOWrapper(self._file, "utf-8-sig", "surrogateescape", newline="") as file:
            text = ""
            while not (opening := _HAR_ENTRIES.search(text)):
                text = _read_on(file, text, "it has no entries")
            self._head, position = _bytes(text[: opening.end()]), opening.end()
            while (start := _NEXT_ENTRY.search(text, position)) and start[0] != "]":
                try:
                    entry, position = decode(text, start.start())
                except MALFORMED:
                    text = _read_on(file, text[position:], "an entry is cut short or is not JSON")
                    position = 0
                else:
                    yield entry, _bytes(text[start.start() : position])
            self._tail = _bytes(text[position:] + file.read())
        try:
            json.loads((self._head + self._tail).decode(errors="replace"))["log"]["entries"]
        except MALFORMED as error:
            raise FormatError(f"not a complete HAR file: {error}") from error

    def _burp_items(self) -> Iterator[tuple[Any, bytes]]:
        from dedup.markup import xml_elements

        try:
            for element, start, end in xml_elements(iter(partial(self._file.read, _CHUNK), b"")):
                if element.tag == "item":
                    self._head = self._head or self._slice(0, start)
                    yield element, self._slice(start, end) + b"</item>"
                    element.clear()
        except ValueError as error:
            raise FormatError(f"not readable as Burp XML: {error}") from error
        if element.tag != "items":  # the last to end is the root
            raise FormatError(f"not Burp XML: it holds <{element.tag[:40]}>, not <items>")
        self._tail = self._slice(end if self._head else 0, self._file.tell())

    def _slice(self, start: int, end: int) -> bytes:
        position = self._file.tell()
        self._file.seek(self._start + start)
        data = self._file.read(end - start)
        self._file.seek(position)
        return data


def _read_on(file: TextIOWrapper, text: str, problem: str) -> str:
    """At least doubles the text, so that parsing it again and again takes linear time."""
    if not (more := file.read(max(len(text), _CHUNK))):
        raise FormatError(f"not a complete HAR file: {problem}")
    return text + more


def _read_lines(data: bytes) -> list[str]:
    """Stripped lines. Bytes that are not UTF-8 survive the trip through `write_lines`."""
    return list(map(str.strip, TextIOWrapper(BytesIO(data), "utf-8-sig", "surrogateescape")))


def write_lines(lines: Iterable[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode(errors="surrogateescape")


def _absolute_url(line: str) -> str | None:
    """The URL that a line stands for, if any. Without a scheme it is taken as http."""
    if _URL.fullmatch(line):
        return line
    line = line.lstrip("\ufeff")  # Files joined with `cat` have a BOM in the middle.
    if _SCHEMELESS.fullmatch(line):
        return "http://" + line.removeprefix("//")
    return line if _URL.fullmatch(line) else None


def read_urls(data: bytes) -> tuple[list[str], list[str], list[str]]:
    """The lines of a list that are URLs, the absolute URL of each, and a complaint about each other line."""
    lines = _read_lines(data)
    if all(map(_URL.fullmatch, lines)):
        return lines, lines, []
    good, urls, problems = [], [], []
    for number, line in enumerate(lines, 1):
        if url := _absolute_url(line):
            good.append(line)
            urls.append(url)
        elif line:
            problems.append(f"line {number} is not a URL: {line[:80]!r}")
    return good, urls, problems


def _from_jsonl(entry: Any, source: bytes) -> list[CaptureEntry]:
    sent, answer = entry.get("request") or entry, entry.get("response") or {}
    headers, body = _headers(sent.get("headers")), _body(sent)
    if sent.get("raw"):
        _, raw_headers, raw_body = _split_message(_bytes(sent["raw"]))
        headers, body = raw_headers or headers, body or raw_body
    request = _request(sent.get("method") or "GET", sent.get("endpoint") or sent["url"], headers, body)
    status = int(answer.get("status_code") or 0)
    headers = _headers(answer.get("headers"))
    if not headers and answer.get("content_type"):
        headers = (("Content-Type", str(answer["content_type"])),)
    return [
        CaptureEntry(request, CapturedResponse(status, headers, _body(answer)) if status else None, source)
    ]


def _from_har(entry: Any, source: bytes) -> list[CaptureEntry]:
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
    frames = (Request(WEBSOCKET, request.url, request.headers, each) for each in messages)
    return [CaptureEntry(request, response, source), *(CaptureEntry(each, None, source) for each in frames)]


def _har_headers(message: Any, content: Any) -> Headers:
    pairs = [(str(each["name"]), str(each["value"])) for each in message.get("headers") or ()]
    if content.get("mimeType") and all(name.lower() != "content-type" for name, _ in pairs):
        pairs.append(("Content-Type", str(content["mimeType"])))
    return tuple(pair for pair in pairs if not pair[0].startswith(":"))


def _har_body(content: Any) -> bytes:
    text = content.get("text") or ""
    return b64decode(text) if content.get("encoding") == "base64" else _bytes(text)


def _from_burp(item: Any, source: bytes) -> list[CaptureEntry]:
    def message(tag: str) -> tuple[list[str], Headers, bytes]:
        text = item.findtext(tag) or ""
        return _split_message(
            b64decode(text) if text and item.find(tag).get("base64") == "true" else _bytes(text)
        )

    opening, headers, body = message("request")
    request = _request(opening[0], item.findtext("url"), headers, body)
    opening, headers, body = message("response")
    status = int(opening[1] if opening else item.findtext("status") or 0)
    return [CaptureEntry(request, CapturedResponse(status, headers, body) if status else None, source)]


def _split_message(raw: bytes) -> tuple[list[str], Headers, bytes]:
    """The words of an HTTP message's first line, its headers and its body."""
    head, *body = re.split(rb"\r?\n\r?\n", raw, maxsplit=1)
    opening, *lines = _read_lines(head) or [""]
    pairs = (line.partition(":") for line in lines)
    return opening.split(), tuple((name, value.strip()) for name, _, value in pairs if name), b"".join(body)


def _request(method: str, url: str, headers: Headers, body: bytes) -> Request:
    if not (absolute := _absolute_url(url.strip())):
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
