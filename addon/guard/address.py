"""What a request's address says: its path, with the parameters and operations that select a function."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from addon.guard.words import Phrase, phrase
from dedup.values import SCRIPT_SUFFIXES, SEGMENTS, split_suffix
from dedup.words import COLLECTIONS, VOCABULARY, listed

_DATE = re.compile(r"/(19|20)\d\d(/[0-3]?\d){1,2}(?=/|$)")
_CUSTOM_METHOD = re.compile(r"(?<=[^/]):(?=[a-z][A-Za-z]+$)")  # /orders/7:cancel
_ID = re.compile(r"\{(int|id|date|email)\}")
_NUMBERED_SLUG = re.compile(r"\d+(-[^\W\d_]+){2,}")  # 12-light-switch
_FUNCTION_SUFFIXES = {"", *SCRIPT_SUFFIXES, *(f".{each}" for each in listed("suffixes", "pages"))}
_FUNCTION_SUFFIXES |= {".json", ".xml", ".js"}
_NUMBERED = listed("paths", "numbered")
TITLE_WORDS = 4
HARMLESS = ("read", "edit", "create", "advance", "agree")


class Segment(NamedTuple):
    text: str
    words: Phrase
    record: bool  # an id, or a name that stands in place of one
    title: bool = False  # of an article, as in /blog/how-to-delete-your-account


@lru_cache(maxsize=16384)
def _segment(text: str, before: str) -> Segment:
    stem, suffix = split_suffix(unquote(text.partition(";")[0]))
    words = phrase(stem)
    title = "-" in stem and len(words.words) >= TITLE_WORDS + words.starts_with("verb")
    title |= bool(_NUMBERED_SLUG.fullmatch(stem)) and not words.starts_with("verb")
    if title or suffix.lower() not in _FUNCTION_SUFFIXES:
        return Segment(text, words, True, title)
    if _ID.search(SEGMENTS[text]) and before not in _NUMBERED:
        return Segment(text, phrase("") if _ID.fullmatch(SEGMENTS[text]) else words, True)
    in_collection = before in COLLECTIONS and before.endswith("s") and not suffix
    is_function = stem.lower() in VOCABULARY or words.says(*HARMLESS) or commands(words)
    return Segment(text, words, in_collection and not is_function)


def segments(path: str) -> list[Segment]:
    texts = [text for text in _CUSTOM_METHOD.sub("/", _DATE.sub("", path)).split("/") if text]
    return [_segment(text, before.lower()) for before, text in zip(["", *texts], texts, strict=False)]


def reads(words: Phrase) -> bool:
    """As getUser, user-list and "Show all" do, but not "Save search"."""
    leads = words.starts_with("read") or (words.ends_with("read") and not commands(words))
    return leads and not words.says("create", "save")


def opens(words: Phrase) -> bool:
    """Whether a GET of this only shows something, if only the form that would edit or create it."""
    return reads(words) or words.starts_with(*HARMLESS[1:]) or words.ends_with("edit", "create")


def commands(words: Phrase) -> bool:
    """Whether it starts with a verb that is not known to be harmless."""
    return words.starts_with("verb", "change", "discard", "toggle") and not words.starts_with(*HARMLESS)


def names_a_thing(words: Phrase) -> bool:
    """Whether it cannot be a command: "comments" and "time_entries", but not "ship" or "ship-parcel"."""
    if commands(words) or not words.ends_with("noun"):
        return False
    return words.ends_with("plural") or not words.starts_with("either") or words.starts_with("term")


class Address:
    """`actions` are the values of action parameters and the names of operations. `routes` are more paths."""

    def __init__(self, path: str, routes: Sequence[str], actions: Sequence[str]) -> None:
        self.path = segments(path)
        self.segments = self.path + [each for route in routes for each in segments(route)]
        self.actions = [phrase(action) for action in actions]
        self.has_record = any(each.record for each in self.segments)
        named = [each.words for each in self.segments if each.words.words and not each.record]
        self.last = named[-1] if named else phrase("")
        self.phrases = [each.words for each in self.segments if not each.title] + self.actions

    def says(self, *classes: str) -> bool:
        return any(words.says(*classes) for words in self.phrases)

    @property
    def verbs(self) -> list[Phrase]:
        """What stands where a verb would."""
        return [*self.actions, self.last]

    @cached_property
    def applied(self) -> Phrase | None:
        """The words that follow a record and end the path: "refund" in /orders/7/refund."""
        match self.segments:
            case [*_, Segment(record=True), Segment(record=False) as last] if last.words.words:
                return last.words
        return None

    @property
    def ends_in_record(self) -> bool:
        return bool(self.segments) and self.segments[-1].record

    @cached_property
    def reads(self) -> bool:
        """Whether each action, or else the end of the path, is a word for reading."""
        return all(map(reads, self.actions or [self.last]))

    @cached_property
    def opens(self) -> bool:
        """The same, with the words that open a form, such as "edit" and "new"."""
        return all(map(opens, self.actions or [self.last]))

    @property
    def is_noun(self) -> bool:
        """Whether it only names a kind of record, as /product.php and /merge_requests/7 do."""
        last = self.last
        collection = self.ends_in_record and last.ends_with("plural")
        noun = collection or names_a_thing(last) or (last.ends_with("term") and not commands(last))
        return noun and not self.actions
