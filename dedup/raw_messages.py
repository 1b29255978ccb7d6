"""HTTP/1 messages as Burp and katana save them."""

import re

from dedup.request import Headers, header_value
from dedup.url_lists import read_lines

_INTERIM = re.compile(rb"HTTP/\S+ 1(?!01)\d\d\b")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\n]*)?(?:\r?\n|\Z)")


def split_message(raw: bytes) -> tuple[list[str], Headers, bytes]:
    """The words of its first line, its headers and its body, without interim answers and chunk framing."""
    head, *rest = re.split(rb"\r?\n\r?\n", raw.lstrip(), maxsplit=1)
    body = b"".join(rest)
    if _INTERIM.match(head) and body.startswith(b"HTTP/"):
        return split_message(body)
    opening, *lines = read_lines(head) or [""]
    pairs = (line.partition(":") for line in lines)
    headers = tuple((name, value.strip()) for name, _, value in pairs if name)
    if "chunked" in header_value(headers, "transfer-encoding").lower():
        headers = tuple(pair for pair in headers if pair[0].lower() != "transfer-encoding")
        body = _unchunked(body)
    return opening.split(), headers, body


def _unchunked(body: bytes) -> bytes:
    """Some tools take the framing off and leave the header, so a body without it comes back as it is."""
    chunks: list[bytes] = []
    position = 0
    while size := _CHUNK_SIZE.match(body, position):
        if not (length := int(size[1], 16)):
            return b"".join(chunks) if position or size[0].endswith(b"\n") else body
        position = size.end() + length
        chunks.append(body[size.end() : position])
    return body
