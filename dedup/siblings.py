"""Whether the words found at one position are fixed names or the values of a variable."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Set
from enum import IntEnum
from typing import NamedTuple

from dedup.memo import Memo
from dedup.values import (
    FILE,
    INT,
    NAME,
    PLACEHOLDER,
    SCRIPT_SUFFIXES,
    SLUG,
    TEXT,
    VERSION,
    is_listed,
    split_suffix,
)
from dedup.vocabulary import words_of
from dedup.words import COLLECTIONS, PRONOUNS, RESERVED, SECTIONS, is_function_name, listed

# How many unfamiliar siblings can still be fixed words.
DOZEN = 12  # where names are expected
_NEUTRAL = 48
_SECTION = 100  # where functions are expected
_MENU = 200  # where many of the others are known to be functions
_SERIES = 2  # when they are one word with numbers
_TITLES = 2  # when they are not plain words, but titles

_MEDIA_SUFFIXES = frozenset("." + suffix for suffix in listed("suffixes", "media"))
_PAGE_SUFFIXES = frozenset("." + suffix for suffix in listed("suffixes", "pages"))
_DIGITS = re.compile(r"\d+")
_LOCALE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2})?")


class Standing(IntEnum):
    """How strongly a word's spelling says that it is fixed."""

    STRANGE = 0
    FAMILIAR = 1
    RESERVED = 2
    FIXED = 3


class Sibling(NamedTuple):
    standing: Standing
    as_name: str
    """The variable that any of its siblings with the same suffix may join."""
    as_title: str = ""
    """The variable for long slugs, or for text in other scripts."""
    as_numbered: str = ""
    """The variable for the same word with other numbers."""

    def variable(self, variables: Set[str]) -> str:
        """Which of these variables takes the word for its spelling alone, if any."""
        if self.standing is Standing.STRANGE and self.as_name in variables:
            return self.as_name
        if self.as_title in variables:
            return self.as_title
        return self.as_numbered if self.as_numbered in variables else ""


def _read_word(shape: str) -> Sibling:
    stem, suffix = split_suffix(shape)
    as_name = NAME + suffix
    if suffix.lower() in _MEDIA_SUFFIXES:
        return Sibling(Standing.STRANGE, FILE)
    if suffix.lower() in SCRIPT_SUFFIXES or stem in PRONOUNS or stem in ("", "#") or VERSION.fullmatch(stem):
        return Sibling(Standing.FIXED, as_name)
    as_numbered = _DIGITS.sub(INT, stem) + suffix if "%" not in stem and _DIGITS.search(stem) else ""
    if stem == INT or stem.isdigit():
        return Sibling(Standing.RESERVED, as_name, as_numbered=as_numbered)
    if is_listed(stem):  # no database pads its ids
        return Sibling(
            Standing.FAMILIAR if stem[0] == "0" else Standing.STRANGE, as_name, as_numbered=as_numbered
        )
    spelt = PLACEHOLDER.sub("", stem)
    words = words_of(spelt)
    if words and not as_numbered and is_function_name(spelt):
        return Sibling(Standing.RESERVED if stem in RESERVED else Standing.FAMILIAR, as_name)
    as_title = TEXT + suffix if not stem.isascii() else SLUG + suffix if len(words) >= 3 else ""
    return Sibling(Standing.STRANGE, as_name, as_title, as_numbered)


WORDS = Memo(_read_word)


def find_variables(
    parent: str, shapes: Collection[str], values_elsewhere: Set[str] = frozenset()
) -> set[str]:
    """The variables among the shapes seen after `parent`, which is a path segment or a parameter's name."""
    words = list(map(WORDS.__getitem__, shapes))
    families: dict[str, list[str]] = defaultdict(list)
    for shape, word in zip(shapes, words, strict=True):
        families[word.as_name].append(shape)
    variables = {
        name for name, family in families.items() if _is_crowd(parent, name, family, values_elsewhere)
    }
    rest = [word for word in words if (word.as_numbered or word.as_title) and not word.variable(variables)]
    if not rest:
        return variables
    series = Counter(word.as_numbered for word in rest if word.as_numbered)
    most = _SECTION if _noun(parent) in SECTIONS else DOZEN
    if max(series.values(), default=0) > most:
        most = _SERIES  # beside `issue1` to `issue60`, `user1` to `user3` are records too
    for numbered, count in series.items():
        # `user7` joins `user{int}` once `user700` has been seen.
        if count > most or (numbered in shapes and numbered != INT):
            variables.add(numbered)
    for title, count in Counter(word.as_title for word in rest if word.as_title).items():
        if count > _TITLES and (
            holds_names(parent) or (title.startswith(TEXT) and not _holds_functions(parent))
        ):
            variables.add(title)
    return variables


def holds_names(parent: str) -> bool:
    return _noun(parent) in COLLECTIONS


def _holds_functions(parent: str) -> bool:
    """The origin, a language, a version, a word that we cannot read, or a word such as `admin`."""
    return (
        "://" in parent
        or parent == "#"
        or not parent.isascii()
        or _noun(parent) in SECTIONS
        or bool(_LOCALE.fullmatch(parent) or VERSION.fullmatch(parent))
    )


def _noun(parent: str) -> str:
    words = () if "://" in parent or "{" in parent else words_of(split_suffix(parent)[0])
    return words[-1] if words else ""


def _is_crowd(parent: str, variable: str, family: list[str], values_elsewhere: Set[str]) -> bool:
    strangers = [shape for shape in family if not WORDS[shape].standing]
    if len(strangers) <= DOZEN:
        return False
    familiar, suffix = len(family) - len(strangers), variable.removeprefix(NAME)
    if not holds_names(parent) and variable != FILE:
        # `issue1` to `issue60` are a variable of their own, and say nothing of the words beside them.
        series = Counter(WORDS[shape].as_numbered for shape in strangers)
        series[""] = 0
        if max(series.values()) > DOZEN:
            strangers = [shape for shape in strangers if series[WORDS[shape].as_numbered] <= _SERIES]
        if len(strangers) <= DOZEN:
            return False
    if familiar * 3 >= len(family):
        return len(strangers) > _MENU
    if variable == FILE or holds_names(parent):
        return True
    # Programmers seldom pick a name that is a value somewhere else, and seldom put digits in one.
    if sum(shape in values_elsewhere for shape in strangers) * 2 >= len(strangers):
        return True
    stems = {WORDS[shape].as_numbered or shape for shape in strangers}
    if sum("{" in stem for stem in stems) * 5 >= len(strangers) and _noun(parent) not in SECTIONS:
        return True
    return len(strangers) > (_SECTION if _holds_functions(parent) or suffix in _PAGE_SUFFIXES else _NEUTRAL)
