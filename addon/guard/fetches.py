"""What sort of fetch a request is: a page, an asset, or one too plain to examine."""

import re

from addon.cause import Cause
from addon.guard.evidence import OVERRIDE_HEADERS
from addon.guard.paths import is_plain, path_of
from dedup import Request

_ASSET = re.compile(
    r"\.(m?js|css|map|wasm|woff2?|[ot]tf|eot|png|jpe?g|gif|svg|ico|webp|avif|mp[34]|webm)$", re.I
)
_ASSET_DESTINATIONS = frozenset({"script", "style", "font", "image", "worker", "manifest", "audio", "video"})
# Deletes a file, and so only looks like one: /delete/a.png, /a.png?do=delete, /items/7/delete.js
_DELETES_FILE = re.compile(r"[/?&=](delete|remove|destroy|del)([/=&]|$)|/\d+/(delete|remove|destroy)\.", re.I)


def _is_static_file(request: Request) -> bool:
    return (
        request.method == "GET"
        and bool(_ASSET.search(path_of(request.url)))
        and not _DELETES_FILE.search(request.url)
    )


def is_plain_get(request: Request) -> bool:
    """Most requests: nothing in them needs a closer look."""
    if request.method != "GET" or request.body:
        return False
    if any(name.lower() in OVERRIDE_HEADERS for name, _ in request.headers if name[0] in "xX"):
        return False
    return ("?" not in request.url and is_plain(path_of(request.url))) or _is_static_file(request)


def is_asset(request: Request) -> bool:
    return request.method == "GET" and (
        request.header("sec-fetch-dest") in _ASSET_DESTINATIONS
        or request.header("accept").startswith(("text/css", "image/"))
        or bool(request.header("upgrade"))
        or _is_static_file(request)
    )


def navigates(request: Request, cause: Cause) -> bool:
    if destination := request.header("sec-fetch-dest"):
        return destination == "document"
    return (
        cause.kind in ("link", "hint", "probe")
        or request.header("accept").startswith("text/html,application/xhtml")
        or (cause.kind == "load" and request.url == cause.page.partition("#")[0])
    )


def is_shared_page(url: str, cause: Cause, navigation: bool) -> bool:
    """The home page, the control's own page or the shell of a #/route: no one control speaks for it."""
    page, _, fragment = cause.page.partition("#")
    if url == page:
        return cause.kind != "load" or bool(fragment)
    return navigation and path_of(url) in ("", "/") and "?" not in url
