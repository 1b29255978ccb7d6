"""Keeps a target's text from steering the terminal, whichever message, log line or traceback holds it."""

import re
import sys
from typing import IO, Any

# Control characters but tab and line feed, and those that reorder text.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _Plain:
    """A stream of text or bytes that writes a space for each control character."""

    def __init__(self, stream: IO[Any]) -> None:
        self._stream = stream

    @property
    def buffer(self) -> Any:
        """Bytes are data, such as an export, and must reach a file or a pipe as they are."""
        buffer = self._stream.buffer  # type: ignore[attr-defined]
        return _Plain(buffer) if buffer.isatty() else buffer

    def write(self, data: str | bytes) -> int:
        if isinstance(data, str):
            self._stream.write(_CONTROL.sub(" ", data))
        else:
            self._stream.write(_CONTROL.sub(" ", bytes(data).decode(errors="replace")).encode())
        return len(data)

    def writelines(self, lines: list[str] | list[bytes]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def plain_output() -> None:
    """Filters standard output and standard error from now on."""
    sys.stdout, sys.stderr = (stream and _Plain(stream) for stream in (sys.stdout, sys.stderr))
