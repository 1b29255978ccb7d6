"""A page's visible text and a digest of its scripts, for text search and link audits."""

import re
from zlib import crc32

from selectolax.lexbor import LexborHTMLParser

from addon.hints.response import Response
from addon.hints.vocabulary import DATA

_HTML = DATA["html"]
_BREAKS_WORDS = re.compile(rf"<(?=/?[a-z])(?!/?(?:{'|'.join(_HTML['inline_tags'])})[\s>/])", re.I)
_BETWEEN_CELLS = re.compile(r"</t[dh]>\s*+<t[dh]\b[^<>]*+>", re.I)
_SCRIPT = re.compile(rb"<script\b.*?(?:</script|\Z)|<body\b[^<>]*\bonload[^<>]*", re.I | re.S)
_VARIES_BY_PAGE = re.compile(rb"""nonce=[^\s>]*|data-[\w-]+="[./]*"|\.\.?/|\d+""")


def _without(markup: str, selector: str) -> LexborHTMLParser:
    tree = LexborHTMLParser(markup)
    # Inner ones first: removing an element frees all that it holds.
    for unwanted in reversed(tree.css(selector)):
        unwanted.decompose()
    return tree


def main_text(response: Response) -> str:
    """The title, then what the page itself says, a line for each block."""
    markup = _BREAKS_WORDS.sub(r"\n<", _BETWEEN_CELLS.sub(" · ", response.text))
    tree = _without(markup, f":is({_HTML['unseen']}, {_HTML['furniture']})")
    parts = (tree.css_first("title"), tree.css_first(_HTML["main"]) or tree.body)
    lines = (
        " ".join(line.split()).strip("· ") for part in parts if part for line in part.text().splitlines()
    )
    return "\n".join(filter(None, lines))


def text_of(response: Response) -> str:
    """The title on a line of its own, then the text that shows without script or style sheets."""
    if response.media_type == "text/plain":
        return "\n" + response.text
    if "html" not in response.media_type:
        return ""
    tree = _without(_BREAKS_WORDS.sub(" <", response.text), _HTML["unseen"])
    parts = (tree.css_first("title"), tree.body)
    return "\n".join(" ".join(part.text().split()) if part else "" for part in parts)


def script_digest(body: bytes) -> int:
    """The same for pages that run the same scripts, whatever their folder and their numbers."""
    return crc32(_VARIES_BY_PAGE.sub(b"", b"".join(_SCRIPT.findall(body))))
