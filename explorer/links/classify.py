"""What a hint or a page's words say about a link."""

import re
from typing import Literal, get_args

from addon.protocol.page_model import Hint
from addon.scope import asset_of
from dedup import Request
from dedup.urls import path_of
from dedup.vocabulary import Topics, load_toml

# By what the owner of the domain could do to the site's visitors, least first.
LinkKind = Literal["link", "resource", "image", "stylesheet", "frame", "script"]
KINDS: tuple[LinkKind, ...] = get_args(LinkKind)

_DATA = load_toml(__package__, "classify.toml")
_KIND_OF: dict[str, LinkKind] = {
    source: kind for kind, sources in _DATA["kinds"].items() for source in sources
}
_DOWNLOADS = tuple(f".{extension}" for extension in _DATA["downloads"])
_PAGES = Topics({topic: _DATA[topic] for topic in ("not_found", "parked")})
_FILLERS = re.compile("|".join(sorted(_DATA["title_fillers"], key=len, reverse=True)) + r"|\W", re.I)
_TITLE_PARTS = re.compile(r" [-–—|·»] ")
_PARKING_SERVICES = tuple(f".{host}" for host in _DATA["parking_services"])
_SHORT_PAGE = 2000  # characters; a longer page that has these words is likely to be about them


def kind_of(hint: Hint) -> LinkKind | None:
    """The kind of link that a hint makes, or None if it makes none or is only a guess at a URL."""
    kind = _KIND_OF.get(hint.source)
    is_guess = hint.guessed and hint.source not in ("a", "area")  # their clicks may be taken over by script
    if is_guess or hint.method != "GET" or hint.role == "data":
        return None
    if hint.source != "link":
        return kind
    if hint.role == "page":
        return "link"
    path = path_of(hint.url).lower()
    if path.endswith((".js", ".mjs")):
        return "script"
    return kind if path.endswith((".css", ".php")) or "." not in path.rpartition("/")[2] else "resource"


def is_file(url: str) -> bool:
    return (
        path_of(url).lower().endswith(_DOWNLOADS)
        or asset_of(Request("GET", url.partition("?")[0])) is not None
    )


def says_not_found(text: str) -> bool:
    return _PAGES.says("not_found", text)


def is_titled_not_found(text: str) -> bool:
    """ "Page not found | Shop" is, but not "Fixing 404 errors", nor a long article called "404 Not Found"."""
    title = _TITLE_PARTS.split(text.partition("\n")[0])
    return len(text) < _SHORT_PAGE and any(
        says_not_found(part) and not _FILLERS.sub("", _PAGES.patterns["not_found"].sub("", part))
        for part in title
    )


def looks_parked(text: str) -> bool:
    return len(text) < _SHORT_PAGE and _PAGES.says("parked", text)


def is_parking_service(host: str) -> bool:
    return f".{host.lower().rstrip('.')}".endswith(_PARKING_SERVICES)
