from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from mitmproxy.net.http import http1, validate

from addon.proxy.framing import Dechunker, FramingError, split_head

PIECES = [b"\r\n", b"\n", b"\r", b" ", b"\t", b":", b",", b"\0", b"5", b"05", b"-1", b"x", b"\xe9"]
PIECES += [b"\r\nContent-Length: ", b"\r\nTransfer-Encoding: ", b"chunked", b"gzip"]
STARTS = [b"HTTP/1.1 200 OK", b"HTTP/1.0 200", b"HTTP/1.1 204 ", b"HTTP/1.1 205 ", b"http", b"HTTP/1.1 103 "]


@given(st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), max_size=20))
def test_whatever_is_accepted_passes_the_check_against_smuggling(start, pieces):
    with suppress(FramingError):
        if parts := split_head(start + b"".join(pieces) + b"\r\n\r\n"):
            lines = parts[0].removesuffix(b"\r\n\r\n").split(b"\r\n")
            assert not any(b"\r" in line or b"\n" in line for line in lines)
            validate.validate_headers(http1.read_response_head(lines))


def test_a_sound_head_is_unchanged():
    head = b"HTTP/1.1 404 Not Found\r\nServer: x\r\ncontent-length: 2\r\nSet-Cookie: a=1\r\n\r\n"
    assert split_head(head + b"no") == (head, b"no")
    assert all(split_head(head[:end]) is None for end in range(len(head)))


def test_an_answer_without_a_head_is_all_body():
    assert split_head(b"<html>old</html>", headless=True)[1] == b"<html>old</html>"


def test_chunks_may_arrive_byte_by_byte():
    dechunker = Dechunker()
    wire = b"2\r\na\n\r\n1;x\nb\n0\r\nTrailer: 1\r\n\r\n"
    assert b"".join(dechunker.feed(bytes([byte])) for byte in wire) == b"a\nb"
    assert dechunker.rest == b""
