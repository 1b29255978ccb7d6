"""A response as the extractors see it."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from dedup.request import Headers, header_value, media_type

MAX_BODY = 16 * 2**20  # what follows is not read

_CHARSET = re.compile(r"""(?:charset|<\?xml[^<>]*encoding)\s*=\s*+["']?\s*([\w-]+)""", re.I)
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

    @property
    def path(self) -> str:
        return urlsplit(self.url).path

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
    """The label in lower case when it names a text encoding, or else an empty string."""
    with suppress(LookupError, ValueError):
        "é".encode(label, "replace")
        # Browsers read both of these as windows-1252.
        return "windows-1252" if codecs.lookup(label).name in ("iso8859-1", "ascii") else label.lower()
    return ""
