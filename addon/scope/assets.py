"""Static assets and preflights: requests that are left out of the log, and mostly need not be sent."""

import re

import msgspec

from dedup.request import Request
from dedup.vocabulary import load_toml


class Asset(msgspec.Struct, frozen=True):
    extensions: tuple[str, ...]
    content_type: str = ""
    stub: bytes = b""


_DATA = load_toml(__package__, "assets.toml")
_BY_EXTENSION = {
    extension: asset
    for asset in msgspec.convert(_DATA["kinds"], dict[str, Asset]).values()
    for extension in asset.extensions
}
IMAGE = _BY_EXTENSION["png"]
_BUSTER = rf"(?:{'|'.join(_DATA['cache_busters'])})=[\w.~+%-]*"
_NO_INPUT = re.compile(rf"[\w.-]*|{_BUSTER}(?:&{_BUSTER})*&?", re.IGNORECASE)
# /thumb.php/cat.png runs a program.
_PROGRAM = re.compile(r"[^/]/[^/]+\.(?:php|aspx?|ashx|jsp|cgi)/", re.IGNORECASE)


def asset_of(request: Request) -> Asset | None:
    address, _, query = request.url.partition("?")
    asset = _BY_EXTENSION.get(address.rpartition(".")[2].partition(";")[0].lower())
    if asset and request.method in ("GET", "HEAD") and _NO_INPUT.fullmatch(query):
        return None if _PROGRAM.search(address) else asset
    return None


def is_preflight(request: Request) -> bool:
    return request.method == "OPTIONS" and bool(request.header("access-control-request-method"))
