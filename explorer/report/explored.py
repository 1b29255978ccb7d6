"""Tells whether an address leads to a function that the crawl has seen already."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from dedup import url_shape
from dedup.urls import is_route, split_url

_ANY = "{}"

Route = tuple[str, ...]
_Trie = dict[str, "_Trie"]
_END = "/"  # no segment can be this


def _general(segment: str) -> str:
    return _ANY if "{" in segment else segment


def _options(shape: str) -> list[tuple[str, str]]:
    pairs = (pair.partition("=") for pair in split_url(shape)[2].split("&") if pair)
    return [(name, _general(value)) for name, _, value in pairs]


class Explored:
    """A function is a method, a route, and each parameter with the value that selects, if it does."""

    def __init__(self, templates: Iterable[str]) -> None:
        """The templates bring the routes that were learnt, such as /{name}/settings."""
        self._routes: _Trie = {}
        for template in templates:
            node = self._routes
            for segment in (*self._segments(template), _END):
                node = node.setdefault(segment, {})
        self._seen: defaultdict[tuple[str, Route], dict[str, set[str]]] = defaultdict(dict)
        self._read = cache(self._route_and_options)

    def add(self, method: str, url: str) -> bool:
        """Returns whether it was new."""
        is_new = not self.has(method, url)
        route, options = self._read(url)
        values = self._seen[method, route]
        for name, value in options:
            values.setdefault(name, set()).add(value)
        return is_new

    def add_template(self, method: str, url: str, template: str) -> None:
        """Where the log has learnt that a parameter holds data, no other value of it is new."""
        self.add(method, url)
        values = self._seen[method, self._read(url)[0]]
        for name, value in _options(template):
            values.setdefault(name, set()).add(value)

    def has(self, method: str, url: str) -> bool:
        route, options = self._read(url)
        if (values := self._seen.get((method, route))) is None:
            return False
        return all(
            name in values and (value == _ANY or not values[name].isdisjoint((value, _ANY)))
            for name, value in options
        )

    @staticmethod
    def _segments(shape: str) -> Route:
        origin, path, _, _ = split_url(shape)
        return (origin, *map(_general, filter(None, path.split("/")[:30])))

    def _route_and_options(self, url: str) -> tuple[Route, list[tuple[str, str]]]:
        address, _, fragment = url.partition("#")
        shape = url_shape(address)
        segments = self._segments(shape)
        route = self._match(self._routes, segments) or segments
        if is_route(fragment):
            route += self._segments(url_shape(f"http://view/{fragment.lstrip('!/')}"))
        return route, _options(shape)

    def _match(self, node: _Trie, segments: Route) -> Route | None:
        if not segments:
            return () if _END in node else None
        for name in dict.fromkeys((segments[0], _ANY)):
            if name in node and (rest := self._match(node[name], segments[1:])) is not None:
                return (name, *rest)
        return None
