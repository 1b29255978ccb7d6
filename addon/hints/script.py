"""Hints in JavaScript."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from addon.hints import plain
from addon.hints.collector import Collector
from addon.hints.response import Response
from addon.protocol.cause import Control
from dedup.references import resolve
from dedup.urls import host_of

if TYPE_CHECKING:
    from addon.hints.javascript.program import Findings

_MAY_HOLD_URLS = re.compile(r"""[/?]|\.(?:php|asp|jsp|htm|cgi|do)|fetch|open|location|ajax|get|post|url""")
_STATEMENT_END = re.compile(r"[;}]\s*(?=(?:function|var|let|const|class) )|;\n")
_PIECE = 6 << 20  # characters
_SHORT = 32_768  # characters of an inline script


def may_hold_urls(code: str) -> bool:
    return ("'" in code or '"' in code or "`" in code or "//" in code) and bool(_MAY_HOLD_URLS.search(code))


def read_file(response: Response, found: Collector) -> None:
    plain.read_source_map_comment(response.text, found)
    for piece in _pieces(response.text):
        read_code(piece, response, found, "javascript")


def _pieces(code: str) -> Iterator[str]:
    """A syntax tree takes sixty times the memory of its code, so a large bundle is cut between statements."""
    start = 0
    while cut := _STATEMENT_END.search(code, start + _PIECE):
        yield code[start : cut.end()]
        start = cut.end()
    yield code[start:]


def read_code(code: str, response: Response, found: Collector, source: str) -> None:
    """Modules are relative to the script. All else is relative to its page, or failing that to the root."""
    findings = _analyse(code)
    for reference in findings.modules:
        if source == "javascript":
            found.link(resolve(response.url, reference), source, "resource", guessed=True)
    found.base = response.page or resolve(response.url, "/")
    _collect(findings, found, source, None)


def read_inline(code: str, found: Collector, control: Control | None = None) -> None:
    """Read a script element, or the event handler of the element with these words."""
    with found.tolerating_faults():
        findings = _analyse_short(code) if len(code) <= _SHORT else _analyse_long(code)
        for reference in findings.modules:
            found.link(reference, "javascript", "resource", guessed=True)
        _collect(findings, found, "javascript", control)


def _collect(findings: "Findings", found: Collector, source: str, control: Control | None) -> None:
    if not findings.complete:
        found.unread = "a part of its script was too intricate to read"
    for hint in findings.requests:
        origin = hint.source if hint.source == "router" else source
        found.add(msgspec.structs.replace(hint, source=origin, control=control or hint.control))
    for reference, words in findings.mentions:
        # Libraries name their own sites in messages and comments.
        if _site(found.resolve(reference)) == _site(found.base) or control:
            found.mention(reference, source, control or words)


def _site(url: str) -> list[str]:
    return host_of(url).split(".")[-2:]


def _analyse(code: str) -> "Findings":
    from addon.hints.javascript.program import analyse

    return analyse(code)


# The pages of a site repeat their inline scripts.
_analyse_short, _analyse_long = lru_cache(maxsize=512)(_analyse), lru_cache(maxsize=8)(_analyse)
