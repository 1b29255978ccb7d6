"""Which of the things found are worth a request, wherever they are."""

from addon.protocol.page_model import Hint
from addon.scope import Patterns, asset_of
from dedup import Request
from dedup.urls import path_of
from explorer.errors import UserError
from explorer.inputs import names
from explorer.settings import Settings, Texts

_READ_FOR_HINTS = (".js", ".mjs", ".css", ".map", ".json", ".webmanifest")
_INDEXES = ("well-known", "robots", "sitemap")


def _names(entries: Texts) -> list[str]:
    """Takes "PDF", ".pdf", "*.pdf", "<iframe>" and "pdf, zip" alike."""
    return list(filter(None, (name.strip("*.<> ").lower() for name in names(entries))))


def patterns(entries: Texts) -> Patterns:
    try:
        return Patterns(entries)
    except ValueError as error:
        raise UserError(str(error)) from None


def _leads_onward(hint: Hint) -> bool:
    """Scripts, sitemaps and redirects lie on the way to the pages in focus."""
    return (
        hint.role == "resource"
        or hint.source == "redirect"
        or (hint.role == "data" and hint.source in _INDEXES)
    )


def is_request(hint: Hint) -> bool:
    """Whether it may be a function of the server or hold hints, as a picture cannot."""
    address = hint.url.partition("#")[0]
    if not address.startswith("http"):
        return False
    return not asset_of(Request(hint.method, address)) or address.partition("?")[0].endswith(_READ_FOR_HINTS)


class LinkFilter:
    def __init__(self, settings: Settings) -> None:
        self._focus = patterns(settings.focus)
        self._extensions = tuple(f".{name}" for name in _names(settings.ignore_extension))
        self._tags = frozenset(_names(settings.ignore_tag))
        self._narrows = bool(self._focus or self._extensions or self._tags)

    def is_ignored(self, hint: Hint) -> bool:
        if not self._narrows:
            return False
        if hint.source in self._tags or path_of(hint.url).lower().endswith(self._extensions):
            return True
        return bool(self._focus) and not _leads_onward(hint) and not self._focus.find(hint.url)
