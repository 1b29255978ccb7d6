"""Detects crawler traps: families of URLs that a site generates without end."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from dedup.spelling import Route
from dedup.structure import alike
from dedup.urls import split_url

_MAX_LENGTH = 8000
_MAX_SEGMENTS = 24
_MAX_REPEATS = 3
_MAX_NESTING = 2
_SPARE_MIXES = 64
_SAME_ANCESTORS = 4
_SPARE_BRANCHES = 200
_SPARE_ECHOES = 12

_INNER_NAME = re.compile(r"\?([\w.\[\]-]+)=")
_DEEPLY_ESCAPED = re.compile(r"%(?:25){3}")
_CALENDAR = re.compile(
    r"""[/=_-](?:19|2\d)\d\d(?:[-/][01]?\d(?:[-/][0-3]?\d)?|-W\d\d)(?:\.\w+|/)?(?:$|[?&#T])
      | [?&](?:year|month|week|day|date)=-?\d""",
    re.VERBOSE,
)


def growth(url: str) -> str | None:
    """Why the URL looks like one that grows with every visit, if it does."""
    _, path, query, fragment = split_url(url)
    if len(url) > _MAX_LENGTH:
        return "the URL keeps growing"
    segments = (path + fragment.partition("?")[0]).split("/")
    if len(segments) > _MAX_SEGMENTS:
        return "the path keeps growing"
    if len(set(segments)) < len(segments) - 1:
        words = [segment for segment in segments if len(segment) > 2 and not segment.isdigit()]
        if _most(words) > _MAX_REPEATS or _has_repeated_run(segments) or _most(segments) > 2 * _MAX_REPEATS:
            return "path segments repeat"
    if not query:
        return None
    # Each time a URL is put inside another, it is escaped once more.
    opened = unquote(unquote(unquote(query)))
    pieces = [piece for piece in re.split("[&?]", opened) if piece and "[]" not in piece]
    nesting = _most(_INNER_NAME.findall("?" + opened))
    if _most(pieces) > _MAX_REPEATS or nesting > _MAX_NESTING or _DEEPLY_ESCAPED.search(query):
        return "the query keeps growing"
    return None


def _has_repeated_run(segments: list[str]) -> bool:
    """Whether two or more segments, not all numbers, come three times in a row."""
    return any(
        segments[start : start + 3 * size] == (run := segments[start : start + size]) * 3
        and not "".join(run).isdigit()
        for size in range(2, len(segments) // 3 + 1)
        for start in range(len(segments) - 3 * size + 1)
    )


def is_calendar(url: str) -> bool:
    return bool(_CALENDAR.search(url))


class PathMixes:
    """Detects facets written as paths, such as /shop/red/large and /shop/large/red."""

    def __init__(self) -> None:
        self._depths: dict[tuple[Route, str], set[int]] = defaultdict(set)
        self._mixes: Counter[Route] = Counter()

    def is_spent(self, route: Route) -> bool:
        """Note a new route. True if it only rearranges known words, and its section has had many that do."""
        section = route[:2]
        is_mix = all(self._depths[section, shape] for shape in route[2:] if "{" not in shape)
        for depth, shape in enumerate(route[2:]):
            self._depths[section, shape].add(depth)
        # Facets stand side by side. An API's words move too, but with ids between them.
        moves = ["{" not in shape and len(self._depths[section, shape]) > 1 for shape in route[2:]]
        if not is_mix or (True, True) not in pairwise(moves):
            return False
        self._mixes[section] += 1
        return self._mixes[section] > _SPARE_MIXES


class Mazes:
    """Finds endless trees, where every directory on the way down is the same page again."""

    def __init__(self) -> None:
        self._structures: dict[int, int] = {}
        self._branches: Counter[str] = Counter()

    def note(self, url: str, structure: int) -> None:
        self._structures[hash(_address(url))] = structure

    def entrance(self, url: str) -> str | None:
        """Note a new route. Gives the top of its run of identical ancestors, once many routes share that."""
        # The parent is left out: its links are offered before its structure is reported.
        above, structure, run = _address(url).rpartition("/")[0], None, 0
        while (found := self._structures.get(hash(parent := above.rpartition("/")[0]))) is not None:
            if structure not in (None, found) or not parent:
                break
            above, structure, run = parent, found, run + 1
        if run < _SAME_ANCESTORS:
            return None
        self._branches[above] += 1
        return above if self._branches[above] > _SPARE_BRANCHES else None


class Echoes:
    """Finds relative links that a server has repeated, by giving one page under many paths."""

    def __init__(self) -> None:
        self._pages: dict[str, str] = {}
        self._structures: dict[str, int] = {}
        self._answers: dict[int, int] = {}  # by the structure of the page with the links: its last echo's
        self._dry: Counter[int] = Counter()

    def offer(self, url: str, page: str) -> None:
        if page and url.startswith(directory_of(page)):
            self._pages[url] = page

    def note(self, url: str, structure: int) -> None:
        self._structures[url] = structure
        if original := self._original(url):
            source = self._structures[self._pages[url]]
            known = (source, self._structures.get(original), self._answers.get(source))
            self._dry[source] = self._dry[source] + 1 if any(alike(structure, each) for each in known) else 0
            self._answers[source] = structure

    def is_spent(self, url: str) -> bool:
        """It is an echo, and many of those from such pages have given nothing new."""
        source = self._structures.get(self._pages.get(url, ""))
        return source is not None and self._dry[source] >= _SPARE_ECHOES and bool(self._original(url))

    def _original(self, url: str) -> str:
        page = self._pages.get(url, "")
        if (structure := self._structures.get(page)) is None:
            return ""
        same = (
            each
            for each in higher_up(url, page)
            if self._structures.get(self._pages.get(each, "")) == structure
        )
        return next(same, "")


def higher_up(url: str, page: str) -> Iterator[str]:
    """Where a link on this page, if it is relative, leads from each directory above."""
    directory = directory_of(page)
    rest = url.removeprefix(directory)
    while (directory := directory.rstrip("/").rpartition("/")[0] + "/").count("/") > 2:
        yield directory + rest


def directory_of(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].rpartition("/")[0] + "/"


def _address(url: str) -> str:
    return url.partition("?")[0].rstrip("/")


def _most(items: list[str]) -> int:
    return max(Counter(items).values(), default=0)
