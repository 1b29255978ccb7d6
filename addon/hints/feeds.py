"""Hints in XML: sitemaps, RSS, Atom, WSDL and the rest."""

import re
import zlib
from dataclasses import replace

from addon.hints.collector import Collector
from addon.hints.plain import looks_like_url
from addon.hints.response import MAX_BODY, Response

_SOURCES = {"urlset": "sitemap", "sitemapindex": "sitemap", "rss": "feed", "feed": "feed", "RDF": "feed"}
_LINK_ELEMENTS = ("loc", "link", "comments")
_LINK_ATTRIBUTES = ("href", "url", "src", "location")
_GZIP_MAGIC = b"\x1f\x8b"
_ENTITY = re.compile(r"""<!ENTITY(?:[^>"']|"[^"]*"|'[^']*')*+>?""")
_STYLESHEET = re.compile(r"""<\?xml-stylesheet[^>]*href=["']([^"']+)""")


def read_xml(response: Response, found: Collector) -> None:
    from lxml import etree

    if response.body.startswith(_GZIP_MAGIC):
        response = replace(response, body=zlib.decompressobj(wbits=31).decompress(response.body, MAX_BODY))
        found.note_size(response)
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, recover=True)
    # Without their declarations, entities cannot be expanded in attributes either.
    root = etree.fromstring(_ENTITY.sub("", response.text.lstrip()).encode(), parser)
    if root is None:
        return
    kind = _local_name(root.tag)
    source = _SOURCES.get(kind, "xml")
    for reference in _STYLESHEET.findall(response.text, 0, 1024):
        found.link(reference, source, "resource")
    for element in root.iter("{*}*"):
        text = (element.text or "").strip()
        if len(element):
            pass  # an unexpanded entity is a child, and leaves the text incomplete
        elif source != "xml" and _local_name(element.tag) in _LINK_ELEMENTS and "/" in text:
            found.link(text, source, "data" if kind == "sitemapindex" else "page")
        elif looks_like_url(text):
            found.mention(text, source)
        for name, value in element.items():
            if _local_name(name) in _LINK_ATTRIBUTES:
                found.link(str(value), source, guessed=source == "xml")


def _local_name(name: object) -> str:
    return str(name).rpartition("}")[2]
