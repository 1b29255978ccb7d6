"""Reads what the user typed or saved."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from yarl import URL

from explorer.errors import UserError

_SCHEME = re.compile(r"[a-z][a-z\d+.-]*://", re.IGNORECASE)
_HOST = re.compile(r"[\w.:-]+")


def read_text(path: str) -> str:
    try:
        return Path(path).expanduser().read_text("utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def entries(text: str) -> list[str]:
    """The lines of a list, without blank ones and comments."""
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


def has_scheme(text: str) -> bool:
    return _SCHEME.match(text.strip()) is not None


def web_url(text: str) -> str:
    """With no scheme it is http; the first request finds out whether the site wants https."""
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


def origin(url: str) -> str:
    scheme, _, host = url.split("/", 3)[:3]
    return f"{scheme}//{host}"
