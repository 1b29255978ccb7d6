"""Undoes Content-Encoding, but never past the size limit: mitmproxy's own decoder has none."""

import zlib

import brotli
import zstandard

from addon.protocol.limits import BODY

_BROTLI_STEP = 32  # its decoder takes no output limit, and a few bytes can yield megabytes


def _brotli(body: bytes) -> bytes:
    decoder, plain = brotli.Decompressor(), bytearray()
    for start in range(0, len(body), _BROTLI_STEP):
        plain += decoder.process(body[start : start + _BROTLI_STEP])
        if len(plain) >= BODY:
            break
    del plain[BODY:]
    return bytes(plain)


def decompress(body: bytes, encoding: str) -> bytes:
    """At most BODY bytes. A body that is not what its encoding says comes back as it is."""
    try:
        match encoding.strip().lower():
            case "gzip" | "x-gzip" | "deflate":
                return zlib.decompressobj(wbits=zlib.MAX_WBITS | 32).decompress(body, BODY)
            case "br":
                return _brotli(body)
            case "zstd":
                return zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True).read(BODY)
    except (zlib.error, brotli.error, zstandard.ZstdError):
        pass
    return body
