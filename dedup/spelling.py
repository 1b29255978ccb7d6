"""The kind of a request as far as its spelling tells: a route of segment shapes, and a set of fields."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from dedup.fields import VALUE, Field, FieldReader, Fields
from dedup.memo import Memo
from dedup.request import Request
from dedup.rules import Rules
from dedup.urls import ORIGINS, canonical_path, is_noise, is_route, query_pairs, split_url
from dedup.values import PLACEHOLDER, SCRIPT_SUFFIXES, SEGMENTS, SLUG, split_suffix
from dedup.words import is_function_name, listed

Route = tuple[str, ...]
"""The origin, then the shape of each path segment. A `#/route` continues the path after a `#` segment."""

Row = tuple[Any, ...]
"""(index, fields, *route, END): flat, because a million of them must fit in memory."""
INDEX, FIELDS, ORIGIN = 0, 1, 2
END = "/"

_NUMBERED = "|".join(sorted(listed("paths", "numbered")))
_ORDINAL = re.compile(rf"/(?:{_NUMBERED})/(\d\d?)(?![^/])")
_DATED_TITLE = re.compile(r"/(?:19|20)\d\d/[01]?\d(?:/[0-3]?\d)?/([^/]*[^/\d][^/]*)")
# Paths in which a segment's shape depends on its neighbours.
_IN_CONTEXT = re.compile(rf"/(?:\.|\(|19\d\d/\d|20\d\d/\d|(?:{_NUMBERED})/\d)")
_NO_FIELDS: Fields = frozenset()


class Kind(NamedTuple):
    route: Route
    fields: Fields

    def template(self, url: str = "") -> str:
        """The URL with its variables in braces, each named once. `url` supplies a trailing slash."""
        origin, *segments = self.route
        path, mark, fragment = "".join("/" + segment for segment in segments).partition("/#")
        if not path or split_url(url)[1].endswith("/"):
            path += "/"
        query = "&".join(sorted(f"{each.name}={each.value}" for each in self.fields if each.place == "query"))
        return origin + _number_repeats(path) + ("?" + query if query else "") + mark[1:] + fragment

    def variables(self) -> tuple[int, ...]:
        segments = self.route[1 : self.route.index("#") if "#" in self.route[1:] else None]
        return tuple(position for position, segment in enumerate(segments) if "{" in segment)


class Speller:
    def __init__(self, rules: Rules) -> None:
        self._keep = rules.selectors
        self.reader = FieldReader(rules)
        self._pieces = Memo(self._read_piece)
        self._field_sets: Memo[tuple[tuple[Field, ...], ...], Fields] = Memo(
            lambda pieces: frozenset(chain.from_iterable(pieces))
        )

    def of_url(self, url: str) -> Kind:
        origin, path, query, fragment = split_url(url)
        route = (ORIGINS[origin], *_path_shapes(path))
        if is_route(fragment):
            path, _, more = fragment.lstrip("!/").partition("?")
            route += ("#", *_path_shapes("/" + path))
            query += "&" + more
        return Kind(route, self._fields(query))

    def of_request(self, request: Request) -> Kind:
        route, fields = self.of_url(request.url)
        return Kind(route, fields.union(self.reader.beyond_url(request)))

    def rows(self, urls: Iterable[str]) -> list[Row]:
        """`of_url` for many absolute URLs, with a short cut for ordinary ones."""
        rows: list[Row] = []
        shape, fields, in_context = SEGMENTS.__getitem__, self._fields, _IN_CONTEXT.search
        for index, url in enumerate(urls):
            base, _, query = url.partition("?")
            if "#" in url or ";" in base or in_context(base):
                rows.append(as_row(index, self.of_url(url)))
                continue
            parts = base.rstrip("/").split("/")
            origin = ORIGINS[f"{parts[0]}//{parts[2]}"]
            rows.append((index, fields(query) if query else _NO_FIELDS, origin, *map(shape, parts[3:]), END))
        return rows

    def _fields(self, query: str) -> Fields:
        return self._field_sets[tuple(map(self._pieces.__getitem__, query.split("&")))]

    def _read_piece(self, piece: str) -> tuple[Field, ...]:
        pairs = [pair for pair in query_pairs(piece) if not is_noise(*pair, self._keep)]
        return tuple([self.reader.field("query", name, value) for name, value in pairs])


_DEFAULT = Speller(Rules())


def url_shape(url: str) -> str:
    """The template of a URL by its spelling alone."""
    return _DEFAULT.of_url(url).template(url)


def as_row(index: int, kind: Kind) -> Row:
    return (index, kind.fields, *kind.route, END)


def without_ordinals(kind: Kind) -> Kind:
    """The kind without the small numbers that spelling keeps in case they select: `?view=2`, `/step/2`."""
    route = tuple("{int}" if segment.isdigit() else segment for segment in kind.route)
    numbers = {each for each in kind.fields if each.role == "selector" and each.value.isdigit()}
    return Kind(route, kind.fields - numbers | {Field(each.place, each.name, VALUE) for each in numbers})


def _path_shapes(path: str) -> list[str]:
    path = canonical_path(path).rstrip("/")
    shapes = [SEGMENTS[segment] for segment in path.split("/")]
    for ordinal in _ORDINAL.finditer(path):
        shapes[path.count("/", 0, ordinal.start(1))] = ordinal[1]
    if title := _DATED_TITLE.search(path):
        position = path.count("/", 0, title.start(1))
        stem, suffix = split_suffix(shapes[position])
        if suffix not in SCRIPT_SUFFIXES and ("{" in stem or not is_function_name(stem)):
            shapes[position] = SLUG + suffix
    return shapes[1:]


def _number_repeats(path: str) -> str:
    if path.count("{") < 2:
        return path
    seen: Counter[str] = Counter()

    def number(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        seen[name] += 1
        return f"{{{name}{seen[name]}}}" if seen[name] > 1 else placeholder[0]

    return PLACEHOLDER.sub(number, path)
