"""Carries cookies that are not UTF-8 past the browser's driver and JSON, which take only text.

Between the proxy and its clients, each stray byte is a private character, as in WHATWG's x-user-defined.
"""

from mitmproxy import http

_TO_PRIVATE = {0xDC00 + byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_TO_BYTES = {private: escaped for escaped, private in _TO_PRIVATE.items()}


def escape_cookies(response: http.Response) -> None:
    _translate(response.headers, "set-cookie", _TO_PRIVATE)


def restore_cookies(request: http.Request) -> None:
    _translate(request.headers, "cookie", _TO_BYTES)


def _translate(headers: http.Headers, name: str, table: dict[int, int]) -> None:
    if not all(value.isascii() for _, value in headers.fields):
        headers.set_all(name, [line.translate(table) for line in headers.get_all(name)])
