"""Reads a field's names and label with the tables of words.toml."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from addon.guard import names_destruction
from addon.protocol.page_model import Field
from dedup.vocabulary import Topics, load_toml, split_camel_case

DATA = load_toml(__package__, "words.toml")

_TOPICS = Topics(DATA["words"])
_SEPARATOR = re.compile(r"(?<=[A-Za-z])(?=\d)|[\s_.:\[\]$/()-]+")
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
_MEANING_WORDS = [(re.compile(meaning.words), meaning) for meaning in _MEANINGS if meaning.words]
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
    """`billing_ZipCode2` becomes `billing zip code 2`."""
    return plain(_SEPARATOR.sub(" ", split_camel_case(text[:_MAX_TEXT]))).strip()


@lru_cache(maxsize=8192)
def says(topic: str, *texts: str) -> bool:
    return _TOPICS.says(topic, *map(as_words, texts))


@lru_cache(maxsize=8192)
def sounds_destructive(*texts: str) -> bool:
    harmless = _TOPICS.patterns["not_destructive"]
    return any(names_destruction(harmless.sub("", as_words(text))) for text in texts)


def names_of(field: Field) -> tuple[str, ...]:
    # An id often has a prefix that would read as a meaning of its own, so it comes last.
    return field.label, field.name, field.placeholder, field.id


@lru_cache(maxsize=4096)
def meaning_in(text: str) -> Meaning | None:
    return next((meaning for words, meaning in _MEANING_WORDS if words.search(as_words(text))), None)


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
