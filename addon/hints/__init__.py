"""Finds the further requests that a response suggests. Pure: no I/O and no mitmproxy."""

import re
from collections.abc import Callable

from addon.hints import feeds, markup, plain, script, structured
from addon.hints.collector import Collector
from addon.hints.response import Response
from addon.protocol.page_model import Found
from dedup.request import Headers
from dedup.urls import path_of

__all__ = ["find"]

Extractor = Callable[[Response, Collector], None]

# The first row whose pattern is found in "<media type> <path>" reads the body.
_EXTRACTORS: tuple[tuple[re.Pattern[str], Extractor], ...] = tuple(
    (re.compile(pattern), extractor)
    for pattern, extractor in (
        (r"^(text/html|application/xhtml\+xml|image/svg\+xml) ", markup.read_page),
        (r"^\S*(java|ecma|j)script ", script.read_file),
        (r"^text/css ", plain.read_stylesheet),
        (r" /robots\.txt$", plain.read_robots),
        (r"^\S*[/+]xml |\.xml(\.gz)?$|sitemap[^/]*\.gz$", feeds.read_xml),
        (r"^\S*[/+]json |\.(json|map|webmanifest)$", structured.read_json),
        (r"^\S*(yaml|openapi)|\.ya?ml$", structured.read_yaml),
        (r"\.[cm]?js$", script.read_file),
        (r"^text/plain ", structured.read_text),
    )
)


def find(url: str, status: int, headers: Headers, body: bytes, page: str = "") -> Found:
    """Read a response whose body is already decompressed. Never raises.

    `page` is the document that asked for it, if known: a script's URLs are relative to that.
    """
    found = Collector(url)
    with found.tolerating_faults():
        response = Response(url, status, headers, body, page)
        with found.tolerating_faults():
            plain.read_headers(response, found)
        with found.tolerating_faults():
            kind = f"{response.media_type} {path_of(url).lower()}"
            extractor = next((reader for pattern, reader in _EXTRACTORS if pattern.search(kind)), None)
            if extractor and body:
                extractor(response, found)
        found.note_answer(response)
    return found.result()
