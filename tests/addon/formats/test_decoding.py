import gzip
import zlib

import brotli
import pytest
import zstandard

from addon.formats import decoding

CODECS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstandard.compress}


@pytest.mark.parametrize("encoding", CODECS)
def test_decompresses_up_to_the_limit(encoding, monkeypatch):
    monkeypatch.setattr(decoding, "BODY", 1000)
    assert decoding.decompress(CODECS[encoding](b"page"), encoding.upper()) == b"page"
    assert decoding.decompress(CODECS[encoding](b"x" * 100_000), encoding) == b"x" * 1000
    assert decoding.decompress(b"<html>not compressed</html>", encoding) == b"<html>not compressed</html>"
