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
        urls = list(start_urls)
        self._own_languages = {"", *(_without_language(url)[1] for url in urls)}
        self._foreign_languages: set[str] = set()
        self._language_of: dict[int, str] = {}
        for url in urls:
            self.is_translation(url)

    def is_translation(self, url: str) -> bool:
        bare, language = _without_language(url)
        page = hash(url_shape(bare).rstrip("/"))
        if language in self._own_languages:
            self._language_of[page] = language
        elif self._language_of.setdefault(page, language) != language:
            self._foreign_languages.add(language)
            return True
        return False

    def is_foreign(self, url: str) -> bool:
        """Whether it is a translation, or may prove one, since other pages in its language are."""
        return self.is_translation(url) or _without_language(url)[1] in self._foreign_languages
