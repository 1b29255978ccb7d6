"""Spares the browser the pages that would show it nothing new. A tab costs as much as fifty fetches."""

import re
import sys
from collections import Counter, defaultdict

from dedup import alike, url_shape
from dedup.structure import fields_of
from explorer.tasks.task import Result, Task
from explorer.tasks.words import CONTROL_WORDS

# How many visits in a row may give nothing: to one kind of URL, and to one page under other parameters.
_KIND_PATIENCE = 2
_PAGE_PATIENCE = 4
_SHELL_PATIENCE = 12
_MIX_PATIENCE = 2
_MIX_RANK = 3  # from here on, a URL is a later sample or only recombines known parameters
_MOST_LOOKS = 30


def _without_language(url: str) -> tuple[str, str]:
    """The URL with no /fr/ or lang=fr in it, and that language."""
    found = CONTROL_WORDS.patterns["language_in_url"].search(url)
    return (re.sub(r"[?&]$", "", url.replace(found[0], "", 1)), found[0][1:]) if found else (url, "")


class PageBudget:
    def __init__(self, start_urls: tuple[str, ...]) -> None:
        self._unproductive: Counter[tuple[str, int | None]] = Counter()
        self._looks: dict[str, list[int]] = defaultdict(list)
        self._own_languages = {"", *(_without_language(url)[1] for url in start_urls)}
        self._language_of: dict[int, str] = {}
        self._is_missing: dict[int, bool] = {}  # by structure: whether it has only come with an error status
        for url in start_urls:
            self.is_translation(url)

    def is_translation(self, url: str) -> bool:
        """Whether the page has turned up in another language before."""
        bare, language = _without_language(url)
        first = self._language_of.setdefault(hash(url_shape(bare).rstrip("/")), language)
        return language != first and language not in self._own_languages

    def skips(self, task: Task) -> bool:
        if task.lane != "tab" or task.round or task.attempts:
            return False
        counters = self._counters(task)
        return self.is_translation(task.url) or any(
            self._unproductive[key] >= patience for key, patience in counters
        )

    def note_answer(self, result: Result) -> None:
        if result.needs_tab and result.structure is not None:
            self._is_missing[result.structure] = (
                self._is_missing.get(result.structure, True) and result.status >= 400
            )

    def learn(self, task: Task, productive: bool) -> None:
        productive &= not self._is_wrong_guess(task)  # its own address is all that is new
        if task.lane == "tab" and not task.round:
            for key, _ in self._counters(task):
                self._unproductive[key] = 0 if productive else self._unproductive[key] + 1

    def _is_wrong_guess(self, task: Task) -> bool:
        return (
            task.target.guessed
            and task.target.source != "a"
            and self._is_missing.get(task.structure or 0, False)
        )

    def _counters(self, task: Task) -> list[tuple[tuple[str, int | None], int]]:
        if task.structure is None:  # nobody has seen the page yet
            return []
        if self._is_wrong_guess(task):
            return [(("missing", task.structure), 1)]
        shape = url_shape(task.url)
        path = shape.partition("?")[0]
        looks = self._looks[path]
        look = next((each for each in looks if alike(each, task.structure)), task.structure)
        if look not in looks and len(looks) < _MOST_LOOKS:
            looks.append(look)
        # A page with no fields may be the shell of an application that routes by its query string.
        patience = _PAGE_PATIENCE if fields_of(look) else _SHELL_PATIENCE
        # A list's filters are hidden fields of its search form, so each mix of them has another structure.
        whatever = _MIX_PATIENCE if task.rank >= _MIX_RANK and "&" in shape else sys.maxsize
        return [
            ((shape, task.structure), _KIND_PATIENCE),
            ((f"any {path}", look), patience),
            ((f"any {path}", None), whatever),
        ]
