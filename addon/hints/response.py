"""A response as the extractors see it."""

from dataclasses import dataclass
from functools import cached_property

from addon.formats.decoding import sniffed_type
from addon.hints.charsets import charset_of
from addon.protocol import limits
from dedup.request import Headers, header_value

MAX_BODY = limits.BODY  # what follows is not read


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Headers
    body: bytes
    page: str = ""

    @cached_property
    def content_type(self) -> str:
        """Of several, a browser takes the last."""
        return header_value(self.headers[::-1], "content-type")

    @property
    def media_type(self) -> str:
        return sniffed_type(self.content_type, self.body) or "text/plain"

    @cached_property
    def charset(self) -> str:
        return charset_of(self.body[:MAX_BODY], self.content_type, self.media_type == "text/html")

    @cached_property
    def text(self) -> str:
        return self.body[:MAX_BODY].decode(self.charset, "replace").removeprefix("\ufeff")
