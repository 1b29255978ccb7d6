"""Reading requests from URL lists, HAR, Burp XML and JSON Lines, and writing back a selection unchanged."""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from html import unescape
from io import BytesIO, TextIOWrapper
from itertools import chain
from typing import Any, BinaryIO, Literal, NamedTuple
from urllib.parse import urlencode

from dedup.multipart import Part, encode_multipart
from dedup.raw_messages import split_message
from dedup.request import WEBSOCKET, Headers, Request, header_value
from dedup.url_lists import absolute_url, read_urls

Format = Literal["urls", "har", "burp", "jsonl"]

_MEMBER = re.compile(r'\s*[{,]\s*"((?:[^"\\]|\\.)*+)"\s*:\s*')
_decode_value = json.JSONDecoder(strict=False).raw_decode
_NEXT_ENTRY = re.compile(r"[^\s,]|\Z")
_BLANK = b"\xef\xbb\xbf \t\r\n"
_CHUNK = 1 << 20
# Burp writes any byte into its XML. The parser gets a stand-in for each, so that all offsets stay right.
_STAND_IN = "\x7f"
_PARSEABLE = bytes(byte if 32 <= byte < 127 or byte in b"\t\n\r" else ord(_STAND_IN) for byte in range(256))
_XML_TEXT = re.compile(r"<!\[CDATA\[(.*?)\]\]>|(&#?\w+;)", re.DOTALL)
# What a record of the wrong form raises, when JSON holds another type than the one expected.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)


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
    opening = data[:_CHUNK].lstrip(_BLANK)
    if opening.startswith((b"<?xml", b"<!DOCTYPE items", b"<items")):
        return "burp"
    if not opening.startswith(b"{"):
        return "urls"
    return "har" if _member(opening.decode(errors="replace"), 0, "log", "{") else "jsonl"


def _member(text: str, position: int, name: str, bracket: str) -> int:
    """Where this member's bracket stands in the JSON object at `position`, or else 0."""
    with suppress(*MALFORMED):
        while member := _MEMBER.match(text, position):
            if member[1] == name and text.startswith(bracket, member.end()):
                return member.end()
            position = _decode_value(text, member.end())[1]
    return 0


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
            lines, urls, methods, problems = read_urls(self._file.read())
            self._problems += problems
            for index, (line, url) in enumerate(zip(lines, urls, strict=True)):
                yield [CaptureEntry(Request(methods.get(index, "GET"), url), None, _bytes(line))], None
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
                cause = "with an http URL" if parsed is not None else "as one whole line of JSON"
                self._problems.append(f"{name} {number} is not a request {cause}")

    def write(self, sources: Sequence[bytes]) -> bytes:
        """The file that was read, with only these parts. sqlmap needs Burp's items byte for byte."""
        if self.format == "har":
            return self._head + b",\n".join(dict.fromkeys(sources)) + self._tail
        return self._head + b"".join(source + b"\n" for source in sources) + self._tail

    def _json_lines(self) -> Iterator[tuple[Any, bytes]]:
        for line in chain.from_iterable(map(bytes.splitlines, self._file)):
            source, parsed = line.lstrip(_BLANK).rstrip(), None
            with suppress(*MALFORMED):
                parsed = json.loads(source.decode(errors="surrogateescape"))
            yield parsed, source

    def _har_entries(self) -> Iterator[tuple[Any, bytes]]:
        with TextIOWrapper(self._file, "utf-8-sig", "surrogateescape", newline="") as file:
            text = ""
            while not (position := _member(text, _member(text, 0, "log", "{"), "entries", "[")):
                text = _read_on(file, text, "it has no entries")
            position += 1
            self._head = _bytes(text[:position])
            while (start := _NEXT_ENTRY.search(text, position)) and start[0] != "]":
                try:
                    entry, position = _decode_value(text, start.start())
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
            chunks = iter(partial(self._file.read, _CHUNK), b"")
            for element, start, end in xml_elements(chunk.translate(_PARSEABLE) for chunk in chunks):
                if element.tag == "item":
                    self._head = self._head or self._slice(0, start)
                    yield element, self._slice(start, end) + b"</item>"
                    element.clear()
                elif _may_be_altered(element):
                    element.text = _xml_text(self._slice(start, end))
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


def _may_be_altered(element: Any) -> bool:
    """The parser saw stand-ins, and turns CRLF into LF, which would break a multipart body."""
    if not element.text or element.get("base64") == "true":
        return False
    return _STAND_IN in element.text or element.tag in ("request", "response")


def _xml_text(element: bytes) -> str:
    """The text after an element's start tag, with every byte that it had."""
    content = element.partition(b">")[2].decode(errors="surrogateescape")
    return _XML_TEXT.sub(lambda piece: unescape(piece[2]) if piece[2] else piece[1], content)


def _response(read: Callable[[], tuple[Any, Headers, bytes]]) -> CapturedResponse | None:
    """None for an answer that is missing or unreadable, which must not cost its request."""
    with suppress(*MALFORMED):
        status, headers, body = read()
        if 100 <= int(status) <= 999:
            return CapturedResponse(int(status), headers, body)
    return None


def _from_jsonl(entry: Any, source: bytes) -> list[CaptureEntry]:
    """In katana's form, or in httpx's, which is flat and has the messages as text."""
    sent, answer = (entry.get(key) for key in ("request", "response"))
    sent = sent if sent and isinstance(sent, dict) else {"raw": sent, "url": entry.get("url")} | _sent(entry)
    _, headers, body = split_message(_bytes(sent["raw"])) if sent.get("raw") else ((), (), b"")
    headers, body = headers or _headers(sent.get("headers")), _body(sent) or body
    request = _request(sent.get("method") or "GET", sent.get("endpoint") or sent["url"], headers, body)

    def answered() -> tuple[Any, Headers, bytes]:
        if isinstance(answer, str):
            return entry["status_code"], *split_message(_bytes(answer))[1:]
        fields = answer or entry
        headers = _headers(answer and answer.get("headers"))
        if not headers and fields.get("content_type"):
            headers = (("Content-Type", str(fields["content_type"])),)
        return fields["status_code"], headers, _body(fields)

    return [CaptureEntry(request, _response(answered), source)]


def _sent(flat: dict[str, Any]) -> dict[str, Any]:
    """Beside a status, `body` is that of the answer."""
    return {"method": flat.get("method")} if "status_code" in flat and "url" in flat else flat


def _from_har(entry: Any, source: bytes) -> list[CaptureEntry]:
    sent = entry["request"]
    posted = sent.get("postData") or {}
    headers, body = _har_headers(sent, posted), _har_body(posted)
    if not body and posted.get("params"):
        headers, body = _from_params(headers, posted["params"])
    request = _request(sent["method"], sent["url"], headers, body)

    def answered() -> tuple[Any, Headers, bytes]:
        answer = entry["response"]
        content = answer.get("content") or {}
        return answer["status"], _har_headers(answer, content), _har_body(content)

    messages = [
        b64decode(message["data"]) if message.get("opcode") == 2 else _bytes(message["data"])
        for message in entry.get("_webSocketMessages") or ()
        if message["type"] == "send"
    ]
    frames = [CaptureEntry(Request(WEBSOCKET, request.url, headers, each), None, source) for each in messages]
    return [CaptureEntry(request, _response(answered), source), *frames]


def _from_params(headers: Headers, params: Any) -> tuple[Headers, bytes]:
    """The body that a HAR gives only as its fields, and the headers that go with it."""
    parts: list[Part] = [
        (
            str(each["name"]),
            _bytes("" if each.get("value") is None else str(each["value"])),
            each.get("fileName") or None,
            each.get("contentType") or "application/octet-stream",
        )
        for each in params
    ]
    content_type = header_value(headers, "content-type") or "application/x-www-form-urlencoded"
    if content_type.lower().startswith("multipart/"):
        content_type, body = encode_multipart(parts)
    else:
        body = urlencode([part[:2] for part in parts]).encode()
    others = (pair for pair in headers if pair[0].lower() not in ("content-type", "content-length"))
    return (*others, ("Content-Type", content_type)), body


def _har_headers(message: Any, content: Any) -> Headers:
    pairs = [
        (name, str(each.get("value", "")))
        for each in message.get("headers") or ()
        if (name := str(each.get("name") or ""))[:1] not in ("", ":")
    ]
    if content.get("mimeType") and "content-type" not in [name.lower() for name, _ in pairs]:
        pairs.append(("Content-Type", str(content["mimeType"])))
    return tuple(pairs)


def _har_body(content: Any) -> bytes:
    if exact := content.get("_base64"):  # Gillnet's own, for a binary request
        return b64decode(exact)
    text = content.get("text") or ""
    return b64decode(text) if content.get("encoding") == "base64" else _bytes(text)


def _from_burp(item: Any, source: bytes) -> list[CaptureEntry]:
    def message(tag: str) -> tuple[list[str], Headers, bytes]:
        text = item.findtext(tag) or ""
        return split_message(
            b64decode(text) if text and item.find(tag).get("base64") == "true" else _bytes(text)
        )

    opening, headers, body = message("request")
    request = _request(opening[0], item.findtext("url"), headers, body)

    def answered() -> tuple[Any, Headers, bytes]:
        opening, headers, body = message("response")
        return opening[1] if opening else item.findtext("status"), headers, body

    return [CaptureEntry(request, _response(answered), source)]


def _request(method: str, url: str, headers: Headers, body: bytes) -> Request:
    if not (absolute := absolute_url(url.strip())):
        raise ValueError("not a URL")
    return Request(method.strip().upper(), absolute, headers, body)


def _headers(mapping: Any) -> Headers:
    # katana writes content-type as content_type in responses.
    return tuple(
        ("content-type" if name == "content_type" else name, str(value))
        for name, values in (mapping or {}).items()
        for value in (values if isinstance(values, list) else [values])  # Go's tools write lists
    )


def _body(message: Any) -> bytes:
    return (
        b64decode(message["body_base64"]) if message.get("body_base64") else _bytes(message.get("body") or "")
    )


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
