"""Looks for the user's keywords and phrases, in any letter case and across line breaks."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote_plus

from addon.protocol.page_model import Hint
from explorer.settings import Settings, Texts
from explorer.tasks.task import Result

PHRASE = "phrase"  # the kind of a match in the store's `pages` table

_CONTEXT = 60  # characters on either side
_MOST_MENTIONS = 3  # a page that repeats one word does not outrank one that has them all
_LINK_WEIGHT = 4  # a link's own words say more about where it leads than those of its page
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b")
_JOINERS = str.maketrans("-_", "  ")


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())


def _folded(text: str) -> str:
    return _plain(text.translate(_JOINERS)).casefold()


@lru_cache
def _keyword_patterns(keywords: Texts) -> list[re.Pattern[str]]:
    """Each matches at the start of a word: "art" finds "artist", but not "start"."""
    return [re.compile(f"(?<![a-z]){re.escape(word)}") for word in filter(None, map(_folded, keywords))]


def link_relevance(keywords: Texts, hint: Hint) -> int:
    label = hint.control.label if hint.control else ""
    words = _folded(f"{label} {unquote_plus(hint.url.split('/', 3)[-1])}")
    return _LINK_WEIGHT * sum(1 for pattern in _keyword_patterns(keywords) if pattern.search(words))


def _page_relevance(keywords: Texts, text: str) -> int:
    words = _folded(text)
    return sum(
        len(list(islice(each.finditer(words), _MOST_MENTIONS))) for each in _keyword_patterns(keywords)
    )


def _contexts(phrases: Texts, text: str) -> list[str]:
    text = _plain(text)
    matches = (re.search(re.escape(phrase), text, re.I) for phrase in filter(None, map(_plain, phrases)))
    return [text[max(match.start() - _CONTEXT, 0) : match.end() + _CONTEXT] for match in matches if match]


def search_text(settings: Settings, text: str, result: Result) -> None:
    """Adds to a page's result what its text holds."""
    if settings.keyword:
        result.relevance = _page_relevance(settings.keyword, text)
    if settings.find and (contexts := _contexts(settings.find, text)):
        result.kept[PHRASE] = "\n".join(contexts)
