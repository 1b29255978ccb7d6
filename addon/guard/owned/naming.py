"""Which records a request names. An id counts only under its resource: the nouns and parents before it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from addon.guard.address import Segment
from addon.guard.calls import Call, calls_of
from addon.guard.parameters import IDS, leaf
from addon.guard.words import Word, phrase
from addon.protocol.creation import RecordId
from dedup import Parameter, Request
from dedup.urls import split_url
from dedup.values import split_suffix
from dedup.vocabulary import load_toml

_NUMBERED = re.compile(r"([a-z]{3,})[-_]?(\d+)")  # issue61
_NUMBERS = re.compile(r"\d+(?:\s*[,;|]\s*\d+)*")
_SLUG = re.compile(r"[\w.-]+")
_ARGUMENT = re.compile(r'(\w+)\s*:\s*("(?:[^"\\]|\\.)*"|\d+|\[[^\]$]*\])')
_LITERAL = re.compile(r'"((?:[^"\\]|\\.)*)"|(\d+)')
_PLAIN_CLASSES = frozenset({"add", "edit", "save", "delete"})


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(load_toml(__package__, "words.toml")[name].split())


def singular(word: str) -> str:
    """Not always English, but the same for "category" and "categories", or "box" and "boxes"."""
    return re.sub(r"(?<=..)(ie|y|(?<=[sxhz])e)$", "", word.rstrip("s")).rstrip("s") if len(word) > 3 else word


def is_plain(word: Word) -> bool:
    return word.text in listed("plain") or not word.classes.isdisjoint(_PLAIN_CLASSES)


def nouns(text: str, *verbs: str) -> list[str]:
    """Its words, less the plain verbs and those of these classes."""
    words = (word for word in phrase(text).words if not is_plain(word) and word.classes.isdisjoint(verbs))
    return [singular(word.text) for word in words]


class NamedId(NamedTuple):
    id: RecordId
    parameter: Parameter | None = None  # None if it stands in the path


class Naming:
    """The ids in one call, and the resource that the call as a whole is about."""

    def __init__(self, call: Call, marker: str) -> None:
        self.call, self._marker = call, marker
        self.in_path: list[RecordId] = []
        self.tail: list[Segment] = []  # what follows the last id of the path
        self._path = [split_url(call.url)[0]]
        for segment, following in pairwise((*call.address.segments, None)):
            assert segment
            self._take(segment, following)

    def _take(self, segment: Segment, following: Segment | None) -> None:
        text = split_suffix(unquote(segment.text))[0]
        if text.lower() in listed("listing"):
            self.tail.append(segment)
            return
        if self.is_marked(text):
            number = text.partition("-")[0]  # /notes/5-its-title
            value = number if number.isdecimal() else text.lower()
        elif numbered := _NUMBERED.fullmatch(text):
            self._path += nouns(numbered[1])
            value = numbered[2]
        elif segment.record:
            value = text
        else:
            # Before a collection it may be a project's name, and "shop-data" is not "shop".
            found = nouns(text, "toggle")
            loses_words = len({*found} - {*self._path}) < len(segment.words.words) > 1
            is_name = loses_words and following and following.words.ends_with("plural")
            if self.tail and self.tail[-1].text.lower() == text.lower():
                found = [f"{text}/", *found]  # a record may be named after its kind, as /wiki/Wiki is
            self._path += [text] if is_name or re.search(r"\d", text) else found
            self.tail.append(segment)
            return
        self.in_path.append(RecordId(_once([*self._path, *self._kinds]), value))
        self._path.append(f"{self._path[-1]}={value}")
        self.tail = []

    def is_marked(self, text: str) -> bool:
        return bool(self._marker) and self._marker in text.lower()

    @cached_property
    def _document(self) -> str:
        queries = (each.value for each in self.call.parameters.all if each.name == "query")
        return next((text for text in queries if "{" in text and self.call.names), "")

    @cached_property
    def operations(self) -> Sequence[str]:
        """A GraphQL operation's own name is the page's choice. Its fields are the server's."""
        if not self._document:
            return self.call.names
        from dedup.graphql_documents import read_document

        return [field for definition in read_document(self._document) for field in definition.fields]

    @cached_property
    def parameters(self) -> list[Parameter]:
        """With the arguments that a GraphQL document holds itself."""
        written = [
            Parameter("json", name, text or number)
            for name, value in _ARGUMENT.findall(self._document)
            for text, number in _LITERAL.findall(value)
        ]
        return [*self.call.parameters.all, *written]

    @cached_property
    def marked(self) -> list[Parameter]:
        hidden = set(self.call.parameters.of("return", "ignored", "view"))
        return [each for each in self.parameters if self.is_marked(each.value) and each not in hidden]

    @cached_property
    def _kinds(self) -> list[str]:
        """As in ?type=comment. In a form that we filled, a field of such a name only describes the record."""
        filled = any(each.place != "query" for each in self.marked)
        given = (each for each in self.parameters if each.place == "query" or not filled)
        return [noun for each in given if leaf(each.name) in listed("kind") for noun in nouns(each.value)]

    @property
    def selects_kind(self) -> bool:
        return bool(self._kinds)

    @cached_property
    def resource(self) -> tuple[str, ...]:
        selected = (noun for name in self.operations for noun in nouns(name, "toggle", "change", "discard"))
        return _once([*self._path, *selected, *self._kinds])

    @cached_property
    def in_parameters(self) -> list[NamedId]:
        return [
            NamedId(RecordId(_once([*self.resource, *nouns(leaf(each.name))]), value), each)
            for each in self.parameters
            for value in self._ids_in(each)
        ]

    def _ids_in(self, parameter: Parameter) -> list[str]:
        given, value = self.call.parameters, parameter.value
        if parameter in self._incidental:
            return []
        if _NUMBERS.fullmatch(value):
            return re.findall(r"\d+", value)
        if self.is_marked(value):  # in a body, it is what we typed
            is_id = parameter.place == "query" or parameter in given.of("record", "rows")
            return [value.lower()] if is_id and _SLUG.fullmatch(value) else []
        written = parameter not in given.all and re.search(r"(?i)ids?$", parameter.name)
        return [value] if written or parameter in given.of(*IDS) else []

    @cached_property
    def _incidental(self) -> frozenset[Parameter]:
        return frozenset(
            self.call.parameters.of("view", "unset", "ignored", "return", "csrf", "token", "pager")
        )

    @cached_property
    def ids(self) -> list[RecordId]:
        return [*self.in_path, *(each.id for each in self.in_parameters)]

    @property
    def subjects(self) -> list[RecordId]:
        """Those that it may be about. The earlier ids of a path are parents."""
        return [*self.in_path[-1:], *(each.id for each in self.in_parameters)]

    @property
    def objects(self) -> list[RecordId]:
        """Its subjects, less those that it only refers to, as `object_id` does beside `object_type`."""
        names = {each.name for each in self.parameters}
        typed = {f"{name.removesuffix('_type')}_id" for name in names if name.endswith("_type")}
        plain = [id for id, parameter in self.in_parameters if parameter and parameter.name not in typed]
        return [*self.in_path[-1:], *plain]

    @property
    def deletes_whole(self) -> bool:
        """Whether it says that it deletes, and names no part such as a picture."""
        says = self.call.method == "DELETE" or self.call.address.says("delete", "discard")
        tail = self.tail if self.in_path and not self.in_parameters else []
        return says and all(is_plain(word) for each in tail for word in each.words.words)


def _once(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(words))


@lru_cache(maxsize=4096)
def _naming_of_url(url: str, marker: str) -> Naming | None:
    return next((Naming(call, marker) for call in calls_of(Request("GET", url))), None)


def naming_of(request: Request, marker: str) -> Naming | None:
    """None for a request that is too large to read, or that holds several calls."""
    if request.method == "GET":
        return _naming_of_url(request.url, marker)
    calls = calls_of(request)
    return Naming(calls[0], marker) if len(calls) == 1 else None


def ids_in(requests: Iterable[Request], marker: str) -> Iterator[tuple[RecordId, Request]]:
    for request in requests:
        if naming := naming_of(request, marker):
            yield from ((each, request) for each in naming.subjects)


def record_ids(url: str, marker: str, parents: bool = True) -> list[RecordId]:
    """Those in a URL, and in a route such as #/notes/5."""
    naming = _naming_of_url(re.sub(r"/?#!?/", "/", url, count=1), marker)
    return (naming.ids if parents else naming.subjects) if naming else []


def noun_of(resource: tuple[str, ...]) -> str:
    """The kind of its records, if it names one."""
    return resource[-1] if len(resource) > 1 and "=" not in resource[-1] else ""


def is_kin(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether two resources may be of one kind, as /notes/5/comments and /admin/comment.php are."""
    ones, others = (set(takewhile(lambda noun: "=" not in noun, each[:0:-1])) for each in (one, other))
    prefix = {noun for noun, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))}
    shared = (ones & others) - (prefix - {noun_of(one), noun_of(other)})
    return one[0] == other[0] and bool(shared)


def is_one_of(noun: str, name: str) -> bool:
    return noun in map(singular, listed(name))


@cache
def is_access(noun: str) -> bool:
    """Whether a noun of a resource stands for users, keys, webhooks, mail or the like."""
    return any(phrase(noun + end).says("access", "credentials") for end in ("", "y", "s", "se"))
