"""Reads a field's names and label with the tables of words.toml."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from addon.protocol.page_model import Field

DATA = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|[\s_.:\[\]$/()-]+")
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_INPUT_MODES = {"email": "email", "tel": "phone", "url": "url", "search": "search"}
_MAX_TEXT = 500


@dataclass(frozen=True)
class Meaning:
    name: str
    words: str = ""
    kinds: tuple[str, ...] = ()
    autocomplete: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


_MEANINGS = [Meaning(**entry) for entry in DATA["meanings"]]
_BY_NAME = {meaning.name: meaning for meaning in _MEANINGS}
# These types leave room for a closer meaning: a number may be an age, and a date a birthday.
_LOOSE_KINDS = {
    "number": ("phone", "card", "card code", "postcode", "year", "day or month", "age", "code", "amount"),
    "date": ("birth date",),
    "tel": ("card", "card code", "card expiry", "postcode", "code"),
    "textarea": ("json", "street", "email", "url", "search"),
}


def plain(text: str) -> str:
    """Lower case, without accents."""
    stripped = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text[:_MAX_TEXT].casefold()))
    return unicodedata.normalize("NFC", stripped)


@lru_cache(maxsize=4096)
def as_words(text: str) -> str:
    return plain(_WORD_BREAK.sub(" ", text[:_MAX_TEXT])).strip()


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def matches(pattern: str, *texts: str) -> bool:
    return any(_compiled(pattern).search(as_words(text)) for text in texts)


@lru_cache(maxsize=8192)
def says(topic: str, *texts: str) -> bool:
    return matches(DATA["words"][topic], *texts)


@lru_cache(maxsize=8192)
def sounds_destructive(*texts: str) -> bool:
    harmless = _compiled(DATA["words"]["not_destructive"])
    return says("destructive", *(harmless.sub("", as_words(text)) for text in texts))


def names_of(field: Field) -> tuple[str, ...]:
    # An id often has a prefix that would read as a meaning of its own, so it comes last.
    return field.label, field.name, field.placeholder, field.id


@lru_cache(maxsize=4096)
def meaning_in(text: str) -> Meaning | None:
    if not text:
        return None
    return next((each for each in _MEANINGS if each.words and matches(each.words, text)), None)


@lru_cache(maxsize=1024)
def meaning_of(field: Field) -> Meaning:
    token = (field.autocomplete.lower().split() or [""])[-1]
    if field.kind != "password" and token == "new-password":  # a common way to switch autofill off
        token = ""
    declared = next((each for each in _MEANINGS if token in each.autocomplete), None)
    moded = _BY_NAME.get(_INPUT_MODES.get(field.inputmode, ""))
    named = declared or next(filter(None, map(meaning_in, names_of(field))), None) or moded
    typed = next((each for each in _MEANINGS if field.kind in each.kinds), None)
    if typed and not (named and named.name in _LOOSE_KINDS.get(field.kind, ())):
        return typed
    return named or _BY_NAME["number" if field.inputmode in ("numeric", "decimal") else "text"]
