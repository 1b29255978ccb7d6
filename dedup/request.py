"""The request type that dedup works on, and helpers for its headers."""

from dataclasses import dataclass

# A WebSocket message travels as a request to the socket's URL, with the message as its body.
WEBSOCKET = "WS"
READS = frozenset({"GET", "HEAD", "OPTIONS"})

Headers = tuple[tuple[str, str], ...]


def header_value(headers: Headers, name: str) -> str:
    """The first value of the header with this lower-case name, or an empty string."""
    for key, value in headers:
        if key.lower() == name:
            return value
    return ""


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    url: str
    headers: Headers = ()
    body: bytes = b""

    def header(self, name: str) -> str:
        return header_value(self.headers, name)
