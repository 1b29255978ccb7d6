"""A cache for the hottest loops."""

from collections.abc import Callable
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_CAPACITY = 50_000


class Memo(dict[K, V]):
    """A function's results as a bounded dict: a hit costs half of what `lru_cache` takes."""

    __slots__ = ("_function",)

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= _CAPACITY:
            self.clear()
        value = self[key] = self._function(key)
        return value


def interner() -> Callable[[V], V]:
    """Gives the first of equal values, so that they take memory once and compare by identity."""
    return Memo[Any, Any](lambda value: value).__getitem__
