"""The elastic frontier."""

from collections import Counter
from typing import Literal, NamedTuple

from dedup.rules import Rules
from dedup.urls import canonical_url, url_shape


class Admission(NamedTuple):
    verdict: Literal["take", "park", "drop"]
    kind: str
    rank: int


class Trap(NamedTuple):
    template: str
    reason: str
    skipped: int


class Sampler:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._seen: set[int] = set()
        self._taken: Counter[str] = Counter()

    def offer(self, url: str, backlog: int) -> Admission:
        key, kind = hash(canonical_url(url)), url_shape(url)
        rank = self._taken[kind]
        if key in self._seen or (rank >= 10 and self._rules.mode != "exact"):
            return Admission("drop", kind, rank)
        self._seen.add(key)
        self._taken[kind] += 1
        return Admission("take", kind, rank)

    def report(self, url: str, structure: int | None, fruitful: bool) -> list[str]:
        return []

    def traps(self) -> list[Trap]:
        return []
