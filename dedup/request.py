"""What a request is."""

from dataclasses import dataclass

# A WebSocket message travels as a request to the socket's URL, with the message as its body.
WEBSOCKET = "WS"


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    url: str
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""

    def header(self, name: str) -> str:
        """The first value of the header with this lower-case name, or an empty string."""
        return next((value for key, value in self.headers if key.lower() == name), "")
