"""Remembers what has been met before, by its hash alone."""

from collections.abc import Iterable


class Seen:
    def __init__(self) -> None:
        self._hashes: set[int] = set()

    def any_new(self, kinds: Iterable[str]) -> bool:
        """Notes all of them."""
        before = len(self._hashes)
        self._hashes.update(map(hash, kinds))
        return len(self._hashes) > before
