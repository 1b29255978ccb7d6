"""What is known of values from where they came."""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from urllib.parse import unquote

from dedup.vocabulary import words_of
from dedup.words import RESERVED, is_command, listed

_IDS = listed("records", "ids")
_NAMES = listed("records", "names")
# A link's address, and its text if that is one word. An icon may stand before the word.
_LINK = re.compile(
    r"""<a\s[^<>]*?href=["']([^"'<>]*)[^<>]*>(?:\s*<(?!/?a\b)[^<>]*>){0,8}+\s*([\w.-]{2,64})\s*</"""
)
_URL_SEPARATORS = re.compile("[/=&;?#]")


@dataclass(frozen=True, slots=True)
class Origins:
    given: Set[str] = frozenset()
    """The ids, names and slugs of records that the application has shown."""
    marker: str = ""
    """In lower case. Whatever the crawler typed holds it."""
    shells: Set[str] = frozenset()
    """URLs that were answered with the page that starts a single-page application."""
    outlines: Mapping[str, int] = field(default_factory=dict)
    """The `page_outline` of each URL whose page may be built just like another's."""

    def is_typed(self, value: str) -> bool:
        return bool(self.marker) and self.marker in value.lower()

    def is_data(self, value: str) -> bool:
        return value in self.given or self.is_typed(value)


def record_names(document: object) -> Iterator[str]:
    """The ids, names and slugs in a JSON document, of those objects that have an id."""
    pending = [document]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += node
        elif isinstance(node, dict):
            pending += node.values()
            if not _IDS.isdisjoint(node):
                for key, value in node.items():
                    if isinstance(value, str) and "".join(words_of(key)[-1:]) in _IDS | _NAMES:
                        yield value


def link_names(page: str) -> Iterator[str]:
    """Words that a link shows just as its address spells them. A menu's words are written for people."""
    for address, text in set(_LINK.findall(page)):
        is_spelt = text in _URL_SEPARATORS.split(unquote(address))
        if is_spelt and not (text.isdigit() or text in RESERVED or is_command(text)):
            yield text
