"""The parts of a page that can be operated, blind to their data. A tab is worth most where they are new."""

import re
from functools import lru_cache
from itertools import islice
from zlib import crc32

_READ_BYTES = 512_000
_MOST_PARTS = 400
_TAG = re.compile(rb"<\w[^<>]{0,2000}")
_PART = re.compile(
    rb"<(?:form|button|input|select|textarea|iframe|summary|script)\b|<[^<>]*?\s(?:on\w+=|data-|role=|href=[\"']?#)"
)
# These attributes say what an element is. The values of all others are its data.
_DATA = re.compile(
    rb"""(?<!\sclass)(?<!\sname)(?<!\stype)(?<!\srole)(?<!\sonclick)=(?:"[^"\n]*"|'[^'\n]*')"""
)
_ANCHOR = re.compile(rb"<(?:a|form)[\s>]", re.I)
_MOST_ANCHORS_OF_A_SHELL = 3  # such as a logo, and advice to turn scripts on
_NUMBER = re.compile(rb"\d[\da-f]*")


def page_parts(body: bytes) -> tuple[int, ...]:
    digests = set(map(_digest_of, set(_TAG.findall(body, 0, _READ_BYTES))))
    return tuple(sorted(filter(None, digests))[:_MOST_PARTS])


@lru_cache(maxsize=8192)  # the pages of a site share most of their tags
def _digest_of(tag: bytes) -> int:
    """0 if it cannot be operated."""
    return crc32(_NUMBER.sub(b"0", _DATA.sub(b"", b" ".join(tag.split())))) if _PART.match(tag) else 0


def is_shell(body: bytes) -> bool:
    """Whether it leaves its links and forms to its script, as a single-page application does."""
    beyond = islice(_ANCHOR.finditer(body), _MOST_ANCHORS_OF_A_SHELL, None)
    return b"<script" in body and next(beyond, None) is None
