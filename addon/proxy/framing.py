"""Reads an HTTP/1 response as forgivingly as Chromium does, and writes its head in the one strict form.

The client is thus never shown a message that it could frame differently from the proxy.
"""

import re
from string import punctuation
from urllib.parse import quote_from_bytes

from addon.formats.decoding import decompress

HEAD_BYTES = 256 * 1024  # as in Chromium

_START = re.compile(rb".{0,4}?(?=http)", re.IGNORECASE | re.DOTALL)
_START_BYTES = 8  # so many show whether there is a status line
_END = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb"http(?:/(\d)[^.\s]*\.(\d))?\S*(?:[ \t]+0*(\d{0,9})[ \t]*(.*))?", re.IGNORECASE)
_FOLD = re.compile(rb"\n+[ \t]+")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*(.*)", re.MULTILINE)
_PLAIN = bytes.maketrans(b"\r\0", b"\n ")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;.*)?")
_LINE_BYTES = 16 * 1024
_HEADLESS = b"HTTP/1.0 200 OK\r\n\r\n"
_ENDS_PAGE = re.compile(rb"</html\s*>\s*\Z", re.IGNORECASE)

Fields = list[tuple[bytes, bytes]]


class FramingError(Exception):
    """Chromium would refuse this response too."""


def split_head(data: bytes, *, headless: bool = False) -> tuple[bytes, bytes] | None:
    """The final response's head in strict form, and what follows it; None while more is to come.

    `headless` allows HTTP/0.9, which has nothing but a body.
    """
    offset = 0
    while start := _START.match(data, offset):
        if not (end := _END.search(data, start.end(), HEAD_BYTES)):
            if len(data) >= HEAD_BYTES:
                raise FramingError(f"the headers are longer than {HEAD_BYTES} bytes")
            return None
        status, head = _strict_head(data[start.end() : end.start()])
        offset = end.end()
        if status // 100 != 1 or status == 101:
            return head, data[offset:]
    if len(data) - offset < _START_BYTES:
        return None
    if headless and not offset:
        return _HEADLESS, data
    raise FramingError(f"the answer is not HTTP: {data[offset : offset + 40]!r}")


def _strict_head(head: bytes) -> tuple[int, bytes]:
    first, _, rest = head.translate(_PLAIN).partition(b"\n")
    line = _STATUS.match(first)
    assert line, "it starts with http"
    modern = (line[1] or b"0", line[2]) >= (b"1", b"1")
    status = int(line[3] or 200)
    fields = _framed(_FIELD.findall(_FOLD.sub(b" ", rest)), status, modern)
    lines = (b"HTTP/1.%d %d %s" % (modern, status, line[4] or b""), *map(b": ".join, fields), b"\r\n")
    return status, b"\r\n".join(lines)


def _framed(fields: Fields, status: int, modern: bool) -> Fields:
    """With at most one field that says where the body ends."""
    kept: Fields = []
    lengths: list[bytes] = []
    codings: list[bytes] = []
    spelling, place = {}, None
    for name, value in fields:
        if (key := name.lower()) in (b"content-length", b"transfer-encoding"):
            values = lengths if key == b"content-length" else codings
            values += [each.strip().lower() for each in value.split(b",")]
            spelling[key], place = name, len(kept)
        else:
            kept.append((name, _escaped(value) if key == b"location" else value))
    place = len(kept) if place is None else place
    if status == 205:  # which has no body, but mitmproxy would wait for one
        kept.insert(place, (b"Content-Length", b"0"))
    elif modern and b"chunked" in codings:
        if status not in (101, 204, 304):
            kept.insert(place, (spelling[b"transfer-encoding"], b"chunked"))
    elif len(set(lengths)) > 1:
        raise FramingError("the answer has several lengths")
    elif lengths and lengths[0].isdigit() and len(lengths[0]) < 19:
        kept.insert(place, (spelling[b"content-length"], b"%d" % int(lengths[0])))
    if lengths and codings:  # the server may have meant the other, so what follows is not to be trusted
        kept.append((b"Connection", b"close"))
    return kept


def _escaped(location: bytes) -> bytes:
    """A browser follows the very bytes, whatever their encoding."""
    try:
        location.decode()
    except UnicodeDecodeError:
        return quote_from_bytes(location, punctuation).encode()
    return location


class Dechunker:
    """Takes bare line feeds and padded sizes, and drops trailers."""

    def __init__(self) -> None:
        self.rest: bytes | None = None  # what follows the body, once that has ended
        self._line = b""
        self._remaining = 0
        self._after_chunk = self._in_trailers = False

    def feed(self, data: bytes) -> bytes:
        data, self._line = self._line + data, b""
        pieces, offset = [], 0
        while offset < len(data):
            if self._remaining:
                pieces.append(piece := data[offset : offset + self._remaining])
                offset += len(piece)
                self._remaining -= len(piece)
            elif (end := data.find(b"\n", offset)) < 0:
                self._line = data[offset:]
                if len(self._line) > _LINE_BYTES:
                    raise FramingError("a chunk's size has no end")
                break
            else:
                line, offset = data[offset:end].removesuffix(b"\r"), end + 1
                if not self._in_trailers:
                    self._read_line(line)
                elif not line:
                    self.rest = data[offset:]
                    break
        return b"".join(pieces)

    def _read_line(self, line: bytes) -> None:
        if self._after_chunk and not line:
            self._after_chunk = False
        elif not self._after_chunk and (size := _CHUNK_SIZE.fullmatch(line)):
            self._remaining = int(size[1], 16)
            self._after_chunk, self._in_trailers = True, not self._remaining
        else:
            raise FramingError("the chunks are malformed")


def is_whole_page(body: bytes, encoding: str = "") -> bool:
    """Whether nothing is missing from it, whatever the server said of its length."""
    return bool(_ENDS_PAGE.search(decompress(body, encoding)[-256:]))
