"""Splits labels and names into words, and gives each word its classes from words.toml and english.toml."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache, partial
from typing import NamedTuple

from dedup.vocabulary import load_toml, split_camel_case
from dedup.words import VERBS, VOCABULARY

_MAX_TEXT = 400  # characters read of one label, name or dialog
_LONGEST_PHRASE = 3
_ACCENTS = {**dict.fromkeys(range(0x300, 0x370)), ord("ı"): "i", ord("ł"): "l"}
# Scripts in which a word is found anywhere in a run of letters: Indic, Thai, Japanese, Chinese and Korean.
_UNSPACED = "\u0900-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PLURAL = re.compile(r".{2,}[^su]s")
_NOUN_ENDING = re.compile(r".{3,}(ed|ing|tion|ment|ity)")
_DERIVED = re.compile(r"(?:(?<=(\w))\1)?(?:ed|ing|ion|al|ation)$")  # deleted, banned, removal
_INFLECTION = re.compile(r"e?[dsr]|e?rs|ing|able|al|less|ment")


class Word(NamedTuple):
    """Besides those of words.toml, `classes` has what is known of its part of speech in English.

    verb: mostly a verb (forget). either: may be one (ship). noun: never one (device). plural: ends as one.
    create: is of the class "add" or "new".
    term: a noun that applications name their pages with, even if it is also a verb (invoice).
    """

    text: str
    classes: frozenset[str] = frozenset()


class Phrase(NamedTuple):
    words: tuple[Word, ...]
    classes: frozenset[str]  # of all its words

    def says(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)

    def starts_with(self, *classes: str) -> bool:
        return bool(self.words) and not self.words[0].classes.isdisjoint(classes)

    def ends_with(self, *classes: str) -> bool:
        return bool(self.words) and not self.words[-1].classes.isdisjoint(classes)


load = partial(load_toml, __package__)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text.casefold()).translate(_ACCENTS))


def _script_of(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


class _Lexicon:
    def __init__(self) -> None:
        lists = [(name, " ".join(languages.values())) for name, languages in load("words.toml").items()]
        lists += [pair for each in load("profiles.toml").values() for pair in each.get("words", {}).items()]
        self.listed: dict[str, set[str]] = defaultdict(set)
        for name, words in lists:
            for word in _fold(words).split():
                self.listed[word].add(name)
                self.listed[word.replace("_", "")].add(name)  # moveup
        self.english = {word: part for part, words in load("english.toml").items() for word in words.split()}
        self.english |= dict.fromkeys(VERBS, "verb")
        self.scripts = set(map(_script_of, self.listed))
        unspaced = (word for word in self.listed if re.match(rf"[{_UNSPACED}]|[^\w=]", word))
        found = "|".join(map(re.escape, sorted(unspaced, key=len, reverse=True)))
        self.token = re.compile(rf"{found}|(?:(?!{found})[{_UNSPACED}])+|[^\W\d_{_UNSPACED}]+")

    def word(self, text: str) -> Word:
        classes = set(self.listed.get(text, ()))
        if not classes.isdisjoint(("add", "new")):
            classes.add("create")
        if part := self.english.get(text):
            classes.add(part)
        elif _PLURAL.fullmatch(text):
            classes |= {"noun", "plural"}
        elif _NOUN_ENDING.fullmatch(text):
            classes.add("noun")
        if text in VOCABULARY and part != "verb":
            classes |= {"term"} if part else {"term", "noun"}
        return Word(text, frozenset(classes))

    def split(self, token: str) -> list[Word]:
        """One word, or the two of a compound such as adduser, userlogout or deletefoo."""
        if token in self.listed or self._is_word(token) or not 5 <= len(token) <= 32:
            return [self.word(token)]
        for cut in range(len(token) - 2, 1, -1):
            head, tail = token[:cut], token[cut:]
            if not _INFLECTION.fullmatch(tail) and (self._joins(head, tail, True) or self._joins(tail, head)):
                return [self.word(head), self.word(tail)]
        return [self.word(token)]

    def _joins(self, known: str, rest: str, leads: bool = False) -> bool:
        classes = self.listed.get(known, set()) if len(known) > 2 else set()
        if classes & {"change", "discard"}:  # setstatus, but neither dataset nor markdown
            return leads and rest in VOCABULARY
        unmistakable = len(known) > 5 and not classes.isdisjoint(("delete", "sign-out"))
        return bool(classes) and (unmistakable or rest in self.listed or self._is_word(rest))

    def _is_word(self, text: str) -> bool:
        return len(text) > 2 and (text in VOCABULARY or not self.english.keys().isdisjoint((text, text[:-1])))


_lexicon = cache(_Lexicon)


@lru_cache(maxsize=16384)
def phrase(text: str) -> Phrase:
    """Numbers are no words, so "Order 41" has one."""
    lexicon = _lexicon()
    folded = _fold(split_camel_case(text[:_MAX_TEXT]))
    tokens = re.findall(r"2fa|[a-z]+", folded) if folded.isascii() else lexicon.token.findall(folded)
    if len(tokens) == 1 and f"={tokens[0]}" in lexicon.listed:
        return Phrase((Word(tokens[0], classes := frozenset(lexicon.listed[f"={tokens[0]}"])),), classes)
    words: list[Word] = []
    while tokens:
        lengths = range(min(_LONGEST_PHRASE, len(tokens)), 1, -1)
        length = next((length for length in lengths if "_".join(tokens[:length]) in lexicon.listed), 1)
        words += lexicon.split("_".join(tokens[:length]))
        del tokens[:length]
    if " " in text or "-" in text:  # "del" is short for delete, but in prose it is Spanish
        words[1:-1] = [
            Word(w.text) if len(w.text) < 4 and "delete" in w.classes and w.text.isascii() else w
            for w in words[1:-1]
        ]
    return Phrase(tuple(words), frozenset().union(*(word.classes for word in words)))


def names_destruction(text: str) -> bool:
    """Whether a choice in a form, such as "Remove" or "Disabled", destroys or withdraws something."""
    said = phrase(text)
    stems = {_DERIVED.sub(ending, word.text) for word in said.words for ending in ("", "e")}
    classes = said.classes.union(*(_lexicon().listed.get(stem, ()) for stem in stems))
    return not classes.isdisjoint(("delete", "discard", "withdraw", "operate", "sign-out"))


def knows_script(words: Phrase) -> bool:
    return _script_of(words.words[0].text) in _lexicon().scripts


def knows_language(tag: str) -> bool:
    """Whether "delete" and "sign out" are listed for a language tag such as pt-BR."""
    primary = tag.replace("_", "-").partition("-")[0].lower()
    return {"nb": "no", "nn": "no", "fil": "tl"}.get(primary, primary) in load("words.toml")["delete"]
