"""The structure of a response."""

import re
from zlib import crc32


def page_structure(body: bytes, content_type: str) -> int | None:
    return crc32(b" ".join(sorted(set(re.findall(rb"<\w+", body))))) if "html" in content_type else None


def alike(a: int | None, b: int | None) -> bool:
    return a is not None and a == b
