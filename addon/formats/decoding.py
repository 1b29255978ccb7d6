"""Unpacks a body and tells its type as a browser does. Unlike mitmproxy's decoder, ours has a size limit."""

import re
import zlib
from contextlib import suppress

import brotli
import zstandard

from addon.protocol.limits import BODY
from dedup.request import media_type

_BROTLI_STEP = 32  # its decoder takes no output limit, and a few bytes can yield megabytes
_GZIP_FOOTER = 8
_MOST_CODINGS = 4
_NO_TYPE = ("", "unknown/unknown", "application/unknown", "*/*")
_STARTS_AS_HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*<"
    rb"(!doctype html|html|head|body|script|iframe|h1|div|font|table|style|title|br|[abp][ >]|!--)",
    re.IGNORECASE,
)


def _brotli(body: bytes) -> bytes:
    decoder, plain = brotli.Decompressor(), bytearray()
    for start in range(0, len(body), _BROTLI_STEP):
        plain += decoder.process(body[start : start + _BROTLI_STEP])
        if len(plain) >= BODY:
            break
    del plain[BODY:]
    return bytes(plain)


def _gunzip(body: bytes) -> bytes:
    """Or unpacks zlib's format, which servers confuse with it."""
    with suppress(zlib.error):
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, BODY)
    # Chromium does not look at the checksum.
    return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body[:-_GZIP_FOOTER], BODY) or body


def _inflate(body: bytes) -> bytes:
    with suppress(zlib.error):
        if (plain := _gunzip(body)) is not body:
            return plain
    raw = zlib.decompressobj(-zlib.MAX_WBITS)
    plain = raw.decompress(body, BODY)
    return plain if raw.eof or len(plain) == BODY else body  # plain text may pass for the start of it


def _zstd(body: bytes) -> bytes:
    return zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True).read(BODY)


_DECODERS = {"gzip": _gunzip, "x-gzip": _gunzip, "deflate": _inflate, "br": _brotli, "zstd": _zstd}


def decompress(body: bytes, encoding: str) -> bytes:
    """At most BODY bytes. A body that is not what its encoding says comes back as it is."""
    for coding in reversed(encoding.lower().split(",")[-_MOST_CODINGS:]):
        if decoder := _DECODERS.get(coding.strip()):
            with suppress(zlib.error, brotli.error, zstandard.ZstdError):
                body = decoder(body)
    return body


def sniffed_type(content_type: str, body: bytes) -> str:
    """The media type that is declared, or else text/html for what looks like it, or an empty string."""
    if (declared := media_type(content_type)) not in _NO_TYPE:
        return declared
    return "text/html" if _STARTS_AS_HTML.match(body) else ""
