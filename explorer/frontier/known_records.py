"""The records that answers have shown, and which of a record's fields fits a variable."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from addon.protocol.page_model import Identifiers
from dedup.urls import split_url
from dedup.values import HEX
from dedup.vocabulary import words_of
from dedup.words import VERBS

_MOST_ADDRESSES = 20_000
_MOST_SOURCES = 20
_FOR_NUMBERS = ("id", "pk", "number", "index", "iid")
_FOR_TEXT = ("slug", "key", "login", "username", "handle", "code", "id", "uuid", "guid", "name", "sha", "pk")


class Variable(NamedTuple):
    name: str
    kind: str = ""  # integer, uuid, or anything else for text

    @property
    def resource(self) -> str:
        """`projectId` and `project` are about a project."""
        return next((_singular(word) for word in reversed(words_of(self.name)) if word not in _FOR_TEXT), "")

    def values_in(self, record: Identifiers) -> list[str]:
        """The likeliest first."""
        words = words_of(self.name) or ("",)
        usual = _FOR_NUMBERS if self.kind == "integer" else _FOR_TEXT
        name, last = "".join(words), words[-1]
        inner = (f"{self.resource}.{key}" for key in (last, *usual))
        own = (self.resource + key for key in usual)
        keys = (
            name,
            *inner,
            last,
            *own,
            *usual,
            *(key for key in record if "." not in key and self.kind == "uuid"),
        )
        return list(dict.fromkeys(record[key] for key in keys if key in record and self._fits(record[key])))

    def _fits(self, value: str) -> bool:
        if self.kind == "uuid":
            return bool(HEX.fullmatch(value.lower()))
        return self.kind != "integer" or value.isdecimal()


def address_of(url: str) -> str:
    origin, path, _, _ = split_url(url)
    return origin + path.rstrip("/")


def resource_of(address: str) -> str:
    """`/user/repos` and `/repos/search` are about a repo."""
    words = words_of(" ".join(address.split("/")[3:][-2:]))
    return next((_singular(word) for word in reversed(words) if word not in VERBS), "")


def _singular(word: str) -> str:
    """Only good for comparing: `categories` and `category` are both `categor`."""
    return word.removesuffix("s").removesuffix("e").removesuffix("i").removesuffix("y").removesuffix("s")


class KnownRecords:
    def __init__(self) -> None:
        self._at: dict[str, Sequence[Identifiers]] = {}
        self._sources: dict[tuple[str, str], list[str]] = defaultdict(list)  # by origin and resource

    def learn(self, url: str, records: Sequence[Identifiers]) -> None:
        address = address_of(url)
        if self._at.get(address) or len(self._at) >= _MOST_ADDRESSES:
            return
        self._at[address] = records
        if records:
            self._sources[split_url(url)[0], resource_of(address)].append(address)

    def at(self, address: str) -> Sequence[Identifiers] | None:
        """What the list at this address holds, if it is known to be a list."""
        return self._at.get(address)

    def of(self, resource: str, near: str) -> Iterator[Identifiers]:
        """Records of this resource from any list. Those below the same parents as `near` come first."""
        sources = self._sources.get((split_url(near)[0], resource), [])[:_MOST_SOURCES] if resource else []
        for address in sorted(sources, key=lambda each: -_shared_segments(each, near)):
            yield from self._at[address]


def _shared_segments(a: str, b: str) -> int:
    pairs = list(zip(a.split("/"), b.split("/"), strict=False))
    return next((count for count, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))
