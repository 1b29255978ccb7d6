"""Splits labels and names into words, and gives each word its senses from the word lists."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

MAX_TEXT = 400  # characters read of one label, name or dialog

_CAMEL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_ACCENTS = {**dict.fromkeys(range(0x300, 0x370)), ord("ı"): "i", ord("ł"): "l"}
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_INFLECTION = re.compile(r"|e?[dsr]|e?rs|ing|able|al|less|ment")
_LONGEST_PHRASE = 3


class Word(NamedTuple):
    text: str
    senses: frozenset[str] = frozenset()


class Phrase(NamedTuple):
    words: tuple[Word, ...]
    senses: frozenset[str]  # of all its words

    def first(self, *senses: str) -> str:
        """The first word with one of these senses, or an empty string."""
        if self.senses.isdisjoint(senses):
            return ""
        return next(word.text for word in self.words if not word.senses.isdisjoint(senses))


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text.casefold()).translate(_ACCENTS))


class _Lexicon:
    def __init__(self) -> None:
        senses = defaultdict(set)
        for sense, groups in (load("harm.toml") | load("harmless.toml")).items():
            for word in _fold(" ".join(groups.values())).split():
                senses[word].add(sense)
        self.known = {word: Word(word, frozenset(found)) for word, found in senses.items()}
        joined = {text.replace("_", ""): word for text, word in self.known.items()}  # moveup
        self.known = joined | self.known
        self.stems = [word for word, found in senses.items() if "stem" in found]
        # Chinese, Japanese and Korean words, and symbols, are found without spaces around them.
        unspaced = [word for word in senses if re.match(rf"[{_UNSPACED}]|\W", word)]
        listed = "|".join(map(re.escape, sorted(unspaced, key=len, reverse=True)))
        self.token = re.compile(rf"{listed}|(?:(?!{listed})[{_UNSPACED}]){{1,2}}|[^\W_{_UNSPACED}]+")

    def split(self, token: str) -> list[Word]:
        """One word, or the parts of a compound such as adduser or deletethread."""
        if found := self.known.get(token) or self.known.get(token.rstrip("0123456789")):
            return [found]
        if not 5 <= len(token) <= 32 or not token.isalpha():
            return [Word(token)]
        for cut in range(2, len(token) - 2):
            head, tail = self.known.get(token[:cut]), self.known.get(token[cut:])
            if head and tail and (cut > 2 or head.text == "do"):
                return [head, tail]
        for stem in self.stems:
            if token.startswith(stem) and not _INFLECTION.fullmatch(token[len(stem) :]):
                return [self.known[stem], Word(token[len(stem) :])]
            if token.endswith(stem) and len(token) > len(stem) + 1:
                return [Word(token[: -len(stem)]), self.known[stem]]
        return [Word(token)]


_lexicon = cache(_Lexicon)


@lru_cache(maxsize=8192)
def phrase(text: str) -> Phrase:
    lexicon = _lexicon()
    folded = _fold(_CAMEL.sub(" ", text[:MAX_TEXT]))
    tokens = re.findall(r"[a-z0-9]+", folded) if folded.isascii() else lexicon.token.findall(folded)
    words: list[Word] = []
    at = 0
    while at < len(tokens):
        for length in range(min(_LONGEST_PHRASE, len(tokens) - at), 1, -1):
            if found := lexicon.known.get("_".join(tokens[at : at + length])):
                words.append(found)
                at += length
                break
        else:
            words += lexicon.split(tokens[at])
            at += 1
    return Phrase(tuple(words), frozenset().union(*(word.senses for word in words)))
