"""Recognises a page that has turned up in another language before."""

import re
from collections.abc import Iterable

from dedup import url_shape
from explorer.tasks.words import CONTROL_WORDS


def _without_language(url: str) -> tuple[str, str]:
    """The URL with no /fr/ or lang=fr in it, and that language."""
    found = CONTROL_WORDS.patterns["language_in_url"].search(url)
    return (re.sub(r"[?&]$", "", url.replace(found[0], "", 1)), found[0][1:]) if found else (url, "")


class Translations:
    def __init__(self, start_urls: Iterable[str]) -> None:
        self._own_languages = {""}
        self._language_of: dict[int, str] = {}
        for url in start_urls:
            self._own_languages.add(_without_language(url)[1])
            self.is_translation(url)

    def is_translation(self, url: str) -> bool:
        bare, language = _without_language(url)
        first = self._language_of.setdefault(hash(url_shape(bare).rstrip("/")), language)
        return language != first and language not in self._own_languages
