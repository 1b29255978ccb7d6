"""The parts of a page that can be operated, blind to their data. A tab is worth most where they are new."""

import re
from itertools import islice
from zlib import crc32

_READ_BYTES = 512_000
_MOST_PARTS = 400
_PART = re.compile(
    rb"<(?:form|button|input|select|textarea|iframe|summary|script)\b[^<>]*"
    rb"|<\w+(?=[^<>]*?\s(?:on\w+=|data-|role=|href=[\"']?#))[^<>]*"
)
# These attributes say what an element is. The values of all others are its data.
_DATA = re.compile(
    rb"""(?<!\sclass)(?<!\sname)(?<!\stype)(?<!\srole)(?<!\sonclick)=(?:"[^"\n]*"|'[^'\n]*')"""
)
_ANCHOR = re.compile(rb"<(?:a|form)[\s>]", re.I)
_MOST_ANCHORS_OF_A_SHELL = 3  # such as a logo, and advice to turn scripts on
_NUMBER = re.compile(rb"\d[\da-f]*")


def page_parts(body: bytes) -> tuple[int, ...]:
    tags = b"\n".join(b" ".join(tag.split()) for tag in set(_PART.findall(body, 0, _READ_BYTES)))
    return tuple(sorted(map(crc32, set(_NUMBER.sub(b"0", _DATA.sub(b"", tags)).splitlines())))[:_MOST_PARTS])


def is_shell(body: bytes) -> bool:
    """Whether it leaves its links and forms to its script, as a single-page application does."""
    beyond = islice(_ANCHOR.finditer(body), _MOST_ANCHORS_OF_A_SHELL, None)
    return b"<script" in body and next(beyond, None) is None
