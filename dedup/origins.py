"""What is known of values from where they came."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from dedup.vocabulary import words_of
from dedup.words import listed

_IDS = listed("records", "ids")
_NAMES = listed("records", "names")


@dataclass(frozen=True, slots=True)
class Origins:
    given: Set[str] = frozenset()
    """The ids, names and slugs of records that the application has shown."""
    marker: str = ""
    """In lower case. Whatever the crawler typed holds it."""
    shells: Set[str] = frozenset()
    """URLs that were answered with the page that starts a single-page application."""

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
