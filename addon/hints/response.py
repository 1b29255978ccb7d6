"""A response as the extractors see it."""

import codecs
import re
from dataclasses import dataclass
from functools import cached_property

import webencodings

from dedup.request import Headers, header_value, media_type

MAX_BODY = 16 * 2**20  # what follows is not read

_CHARSET = re.compile(r"""(?:charset|<\?xml[^<>]*encoding)\s*=\s*+["']?\s*([\w-]+)""", re.I)
_NO_CODEC = ("replacement", "x-user-defined")
_META = re.compile(r"<(?:meta|\?xml)[^>]*>", re.I)
_STARTS_AS_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|script|a |p>|div|!--)", re.I)


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Headers
    body: bytes
    page: str = ""

    @cached_property
    def content_type(self) -> str:
        return header_value(self.headers, "content-type")

    @property
    def media_type(self) -> str:
        declared = media_type(self.content_type)
        return declared or ("text/html" if _STARTS_AS_HTML.match(self.body) else "text/plain")

    @cached_property
    def charset(self) -> str:
        if self.body.startswith(codecs.BOM_UTF8):
            return "utf-8"
        if self.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
        tags = _META.findall(self.body[:2048].decode("latin-1"))
        declared = _CHARSET.search(" ".join((self.content_type, *tags)))
        return known_charset(declared[1] if declared else "") or "utf-8"

    @cached_property
    def text(self) -> str:
        return self.body[:MAX_BODY].decode(self.charset, "replace").removeprefix("\ufeff")


def known_charset(label: str) -> str:
    """Python's name for the encoding that a browser takes this label for, or else an empty string."""
    encoding = webencodings.lookup(label)
    return encoding.codec_info.name if encoding and encoding.name not in _NO_CODEC else ""
