"""The kinds of control, link and API route that one worker has seen."""

from collections.abc import Iterable

from dedup import url_shape

_SAMPLES = 4


class Novelty:
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._ages: dict[str, int] = {}
        self._samples: dict[str, set[str]] = {}

    def is_sample(self, url: str) -> bool:
        """Whether this is one of the first few URLs of its shape, met for the first time."""
        samples = self._samples.setdefault(url_shape(url), set())
        if is_new := len(samples) < _SAMPLES and url not in samples:
            samples.add(url)
        return is_new

    def youngest(self, routes: Iterable[str]) -> str:
        """The one that was first met last, and so is the least likely to be common to all pages."""
        return max(routes, key=lambda route: self._ages.setdefault(route, len(self._ages)), default="")

    def any_new(self, kinds: Iterable[str]) -> bool:
        before = len(self._seen)
        self._seen.update(map(hash, kinds))
        return len(self._seen) > before
