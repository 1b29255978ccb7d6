"""The kind of a request as far as its spelling tells: a route of segment shapes, and a set of fields."""

import re
from collections import Counter
from collections.abc import Iterable
from sys import intern
from typing import Any, NamedTuple

from dedup.combinations import core
from dedup.fields import VALUE, FieldReader, Fields, ShapedParameter
from dedup.identity import telling_headers
from dedup.memo import Memo, interner
from dedup.operations import may_call
from dedup.request import Headers, Request
from dedup.rules import Rules
from dedup.urls import ORIGINS, canonical_path, is_noise, is_route, query_pairs, split_url
from dedup.values import HEX, INT, PLACEHOLDER, SCRIPT_SUFFIXES, SEGMENTS, SLUG, split_suffix
from dedup.words import RESERVED, VOCABULARY, listed

Route = tuple[str, ...]
"""The origin, then the shape of each path segment. A `#/route` continues the path after a `#` segment."""

Row = tuple[Any, ...]
"""(index, fields, *route, END): flat, because a million of them must fit in memory."""
INDEX, FIELDS, ORIGIN = 0, 1, 2
END = "/"

_Directory = tuple[Route, Memo[str, str]]
_DEEPEST_SHORT_CUT = 32
_COUNTING = listed("paths", "numbered")
_NUMBERED = "|".join(sorted(_COUNTING))
_CONTEXT = re.compile(rf"/(?:(?P<date>(?:19|20)\d\d/[01]?\d(?:/[0-3]?\d)?)|{_NUMBERED})$")
_CONTEXT_LENGTH = 12
_NOT_CANONICAL = re.compile(r"/(?:[.(]|%2[Ee])")
_UNUSUAL = re.compile(rf"/(?:[.(]|%2[Ee]|(?:19|20)\d\d/\d|(?:{_NUMBERED})/\d)")
_PLAIN_PATH = re.compile(r"(?:/[\w-][\w.-]*+)*+/?", re.ASCII)
_HAS_CONTEXT = re.compile(rf"/(?:(?:19|20)\d\d/\d|(?:{_NUMBERED})/)")
_SAMPLE_IDS = ("1", "1700000000", "0123456789abcdef")
_SIMPLE = re.compile(r"[\w+-]+")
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
        self._as_data = Memo(self._try_values)
        self._bare = Memo(self._read_bare)
        self._pieces = Memo(self._read_piece)
        self._shared = interner()
        self._field_sets = Memo(self._join)

    def of_url(self, url: str) -> Kind:
        origin, path, query, fragment = split_url(url)
        route = (ORIGINS[origin], *_path_shapes(path))
        if is_route(fragment):
            path, _, more = fragment.lstrip("!/").partition("?")
            route += ("#", *_path_shapes("/" + path))
            query += "&" + more
        return Kind(route, self._field_sets[tuple(map(self._pieces.__getitem__, query.split("&")))])

    def of_request(self, request: Request) -> Kind:
        route, fields = self.of_url(request.url)
        if request.body or any(may_call(name) for name, _ in query_pairs(split_url(request.url)[2])):
            beyond = frozenset(self.reader.beyond_url(request))
        else:
            beyond = self._bare[request.method, telling_headers(request.headers)]
        return Kind(route, self._field_sets[fields, beyond])

    def _read_bare(self, bare: tuple[str, Headers]) -> Fields:
        method, headers = bare
        return frozenset(self.reader.beyond_url(Request(method, "", headers)))

    def rows(self, urls: Iterable[str]) -> list[Row]:
        """`of_url` for many absolute URLs, with short cuts for ordinary ones."""
        rows: list[Row] = []
        # Whole URLs seldom repeat, but directories do, and so do the addresses that take a query.
        directories: Memo[str, _Directory] = Memo(lambda directory: _read_directory(directory, directories))
        scripts = Memo(_route)
        piece, field_sets = self._pieces.__getitem__, self._field_sets
        for index, url in enumerate(urls):
            if "#" in url:
                rows.append(as_row(index, self.of_url(url)))
            elif "?" in url:
                base, _, query = url.partition("?")
                rows.append((index, field_sets[tuple(map(piece, query.split("&")))], *scripts[base], END))
            else:
                directory, _, last = url.rstrip("/").rpartition("/")
                route, shapes = directories[directory]
                if route and last[0] not in ".(%" and ";" not in last:
                    rows.append((index, _NO_FIELDS, *route, shapes[last], END))
                else:
                    rows.append((index, _NO_FIELDS, *_route(url), END))
        return rows

    def _join(self, pieces: tuple[Fields, ...]) -> Fields:
        return self._shared(_NO_FIELDS.union(*pieces))

    def _read_piece(self, piece: str) -> Fields:
        name, _, value = piece.partition("=")
        fields, for_any_value = self._as_data[name]
        # Ids and searches seldom repeat, so that no cache spares us from reading them.
        if fields and (value.isdigit() or (_SIMPLE if for_any_value else HEX).fullmatch(value)):
            return fields
        return self._read_pairs(piece)

    def _read_pairs(self, piece: str) -> Fields:
        pairs = [pair for pair in query_pairs(piece) if not is_noise(*pair, self._keep)]
        return self._shared(frozenset([self.reader.field("query", *pair) for pair in pairs]))

    def _try_values(self, name: str) -> tuple[Fields, bool]:
        """The field that all ids give under this name, if they give one; and whether words give it too."""
        fields, *others = {self._read_pairs(f"{name}={value}") for value in _SAMPLE_IDS}
        return _NO_FIELDS if others else fields, self._read_pairs(f"{name}=word") == fields


_DEFAULT = Speller(Rules())


def url_shape(url: str) -> str:
    """The template of a URL by its spelling alone."""
    return _DEFAULT.of_url(url).template(url)


def function_shape(url: str) -> str:
    """The same, without the parameters that are only options."""
    route, fields = _DEFAULT.of_url(url)
    return Kind(route, core(fields)).template(url)


def as_row(index: int, kind: Kind) -> Row:
    return (index, kind.fields, *kind.route, END)


def without_ordinals(kind: Kind) -> Kind:
    """The kind without the small numbers that spelling keeps in case they select: `?view=2`, `/step/2`."""
    route = tuple(INT if segment.isdigit() else segment for segment in kind.route)
    numbers = {each for each in kind.fields if each.role == "selector" and each.value.isdigit()}
    return Kind(
        route, kind.fields - numbers | {ShapedParameter(each.place, each.name, VALUE) for each in numbers}
    )


def _route(base: str) -> Route:
    """The route of an absolute URL that has no query and no fragment."""
    scheme, _, host, *segments = base.rstrip("/").split("/")
    origin = ORIGINS[f"{scheme}//{host}"]
    if _UNUSUAL.search(base) or ";" in base:
        return (origin, *_path_shapes("/".join(["", *segments])))
    return (origin, *map(SEGMENTS.__getitem__, segments))


def _read_directory(directory: str, known: Memo[str, _Directory]) -> _Directory:
    """The route that the directory's entries continue, if that is certain, and how to shape an entry."""
    parent, _, last = directory.rpartition("/")
    if last.isalnum() and last.isascii() and 3 < directory.count("/") < _DEEPEST_SHORT_CUT:
        route, shapes = known[parent]
        # Only a number, or a word that counts, changes the shape of what follows.
        after = _shapes_after(directory) if last.isdigit() or last in _COUNTING else SEGMENTS
        return route and (*route, shapes[last]), after
    if directory.endswith("/") or _NOT_CANONICAL.search(directory) or ";" in directory:
        return (), SEGMENTS
    return _route(directory), _shapes_after(directory)


def _path_shapes(path: str) -> list[str]:
    if _PLAIN_PATH.fullmatch(path) and not _HAS_CONTEXT.search(path):
        return list(map(SEGMENTS.__getitem__, path.rstrip("/").split("/")[1:]))
    shapes, above = [], ""
    for segment in canonical_path(path).rstrip("/").split("/")[1:]:
        shapes.append(_shapes_after(above)[segment])
        above = f"{above[-_CONTEXT_LENGTH:]}/{segment}"
    return shapes


def _shapes_after(directory: str) -> Memo[str, str]:
    """A segment's shape can depend on what stands before it."""
    context = _CONTEXT.search(directory[-_CONTEXT_LENGTH:])
    return SEGMENTS if not context else _TITLES if context["date"] else _ORDINALS


def _title_shape(segment: str) -> str:
    """After a date, as in /2027/01/title."""
    shape = SEGMENTS[segment]
    stem, suffix = split_suffix(shape)
    is_function = suffix in SCRIPT_SUFFIXES or stem in VOCABULARY or stem.partition("-")[0] in RESERVED
    return shape if is_function or stem == INT else intern(SLUG + suffix)


def _ordinal_shape(segment: str) -> str:
    """After a word that counts versions or steps, as in /api/2."""
    return segment if len(segment) <= 2 and SEGMENTS[segment] == INT else SEGMENTS[segment]


_TITLES, _ORDINALS = Memo(_title_shape), Memo(_ordinal_shape)


def _number_repeats(path: str) -> str:
    if path.count("{") < 2:
        return path
    seen: Counter[str] = Counter()

    def number(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        seen[name] += 1
        return f"{{{name}{seen[name]}}}" if seen[name] > 1 else placeholder[0]

    return PLACEHOLDER.sub(number, path)
