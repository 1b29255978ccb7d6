"""HTTP/1 messages as Burp and katana save them."""

import re
from functools import lru_cache

from dedup.request import Headers, header_value

_INTERIM = re.compile(rb"HTTP/\S+ 1(?!01)\d\d\b")
_LINE_END = re.compile(rb"\r?\n|\r")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n|\r)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?(?:\r?\n|\r|\Z)")


def split_message(raw: bytes) -> tuple[list[str], Headers, bytes]:
    """The words of its first line, its headers and its body, without interim answers and chunk framing."""
    raw = raw.lstrip()
    first = _LINE_END.search(raw)
    line_end = first[0] if first else b"\r\n"
    if line_end == b"\r":
        head, _, body = raw.partition(b"\r\r")
    else:
        head, body, *_ = *_BLANK_LINE.split(raw, maxsplit=1), b""
    if _INTERIM.match(head) and body.startswith(b"HTTP/"):
        return split_message(body)
    opening, *lines = head.splitlines() or [b""]
    headers = tuple(filter(None, map(_header, lines)))
    if b"chunked" in head.lower() and "chunked" in header_value(headers, "transfer-encoding").lower():
        headers = tuple(pair for pair in headers if pair[0].lower() != "transfer-encoding")
        body = _unchunked(body)
    elif line_end != b"\r\n":
        body = _restored(body, line_end, header_value(headers, "content-length"))
    return opening.decode("utf-8-sig", "surrogateescape").split(), headers, body


@lru_cache(maxsize=4096)
def _header(line: bytes) -> tuple[str, str] | None:
    name, _, value = line.decode(errors="surrogateescape").strip().partition(":")
    return (name, value.strip()) if name else None


def _restored(body: bytes, line_end: bytes, length: str) -> bytes:
    """Converting a file's line ends changes its bodies too. The declared length shows what they were."""
    spellings = (body, body.replace(line_end, b"\r\n"))
    return next((each for each in spellings if str(len(each)) == length), body)


def _unchunked(body: bytes) -> bytes:
    """Some tools take the framing off and leave the header, so a body without it comes back as it is."""
    chunks: list[bytes] = []
    position = 0
    while size := _CHUNK_SIZE.match(body, position):
        if not (length := int(size[1], 16)):
            return b"".join(chunks) if position or size[0].endswith((b"\n", b"\r")) else body
        position = size.end() + length
        chunks.append(body[size.end() : position])
    return body
