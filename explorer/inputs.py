"""Reads what the user typed or saved."""

import re
import sys
from collections.abc import Iterable
from io import BytesIO, TextIOWrapper
from pathlib import Path
from urllib.parse import urlsplit

from explorer.errors import UserError

_SCHEME = re.compile(r"[a-z][a-z\d+.-]*://", re.IGNORECASE)
_HOST = re.compile(r"[\w.:-]+")


def name_of(path: str) -> str:
    return "Standard input" if path == "-" else path


def read_bytes(path: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if path == "-" else Path(path).expanduser().read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: str) -> str:
    try:
        return TextIOWrapper(BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeError:
        raise UserError(f"{name_of(path)} is not UTF-8 text. Save it as UTF-8.") from None


def entries(text: str) -> list[str]:
    """The lines of a list, without blank ones and comments."""
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


def names(values: Iterable[str]) -> tuple[str, ...]:
    """Of a flag that may be repeated, or given a list with commas."""
    return tuple(name for value in values for name in map(str.strip, value.split(",")) if name)


def has_scheme(text: str) -> bool:
    return _SCHEME.match(text.strip()) is not None


def web_url(text: str) -> str:
    """With no scheme it is http; the first request finds out whether the site wants https."""
    from yarl import URL  # the dedup filter need not wait for this import

    text = text.strip()
    try:
        url = URL(text if has_scheme(text) else f"http://{text.removeprefix('//')}")
        if url.scheme in ("http", "https") and _HOST.fullmatch(url.raw_host or ""):
            return str(
                url if urlsplit(str(url)).path else url.with_path("/", keep_query=True, keep_fragment=True)
            )
    except ValueError:
        pass
    raise UserError(f"{text!r} is not an http or https URL.")
