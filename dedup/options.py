"""Learning from the answers on one route which parameters choose a function, and which only adjust it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cache
from itertools import islice, product, starmap
from typing import NamedTuple

from dedup.fields import FieldReader, Fields, ShapedParameter, Use
from dedup.origins import Origins
from dedup.siblings import WORDS, Standing
from dedup.structure import akin, alike, is_rich
from dedup.words import is_command

_LEAST_MIXES = 3
_LEAST_NAMES = 3
_MOST_LOOKS = 32
_MOST_PAGES = 256


class _Weight(Enum):
    FUNCTION = auto()
    CHOICE = auto()
    INPUT = auto()


class _Name(NamedTuple):
    """What the answers show of one query parameter."""

    chooses: bool
    """The name itself chooses the function, as in `?edit=7` or `?indexes=orders`."""
    is_optional: bool
    """The page is of the same kind with it as without."""
    is_facet: bool
    """It is mixed with other options, and leaves the page of the same kind."""
    takes_data: bool
    usual_looks: list[int]


class Reading(NamedTuple):
    function: Fields
    """The fields that choose the function. Each such function needs all of its inputs shown."""
    choices: Fields
    """Values that may select other code in it. Each needs showing once."""
    fields: Fields
    """All the fields, without the values that have proved to be data."""


class Options:
    def __init__(
        self,
        seen: Iterable[tuple[Fields, int | None]],
        outlined: Iterable[tuple[Fields, int]],
        reader: FieldReader,
        origins: Origins,
    ) -> None:
        """`seen` has the fields of each request on the route and, for a page that was read, its structure.

        `outlined` has those of the pages whose outline is known, with that.
        """
        self._equals = _equal_values(outlined)
        self._reader, self._origins = reader, origins
        self._values: dict[str, set[ShapedParameter]] = defaultdict(set)
        self._takers: dict[str, set[str]] = defaultdict(set)  # the names under which a value was given
        self._looks: dict[ShapedParameter, set[int]] = defaultdict(set)
        self._pages: dict[frozenset[str], set[int]] = defaultdict(set)  # by the names in their queries
        # For each name, its pages by a hash of the rest of their query and then by its value.
        self._mixes: dict[str, dict[int, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
        for fields, look in dict.fromkeys(seen):
            query = frozenset(each for each in fields if each.place == "query")
            total = sum(map(hash, query))
            for each in query:
                if each.role != "data":
                    self._values[each.name].add(each)
                    self._takers[each.value].add(each.name)
                if look is not None:
                    self._looks[each].add(look)
                    self._mixes[each.name][total - hash(each)].setdefault(each.value, look)
            if look is not None:
                self._pages[frozenset(each.name for each in query)].add(look)
        self._barest = sorted(self._pages, key=lambda names: (len(names), sorted(names)))
        self._barest_with = {name: names for names in reversed(self._barest) for name in names}
        del self._barest[_MOST_PAGES:]
        self._numbered: dict[tuple[str, frozenset[int]], ShapedParameter] = {}
        self._judge = cache(self._judge_field)
        self._name = cache(self._judge_name)

    def read(self, fields: Fields) -> Reading:
        judged = list(map(self._judge, fields))
        # A form that is posted to its own page takes that page's options along.
        writes = any(each.place == "method" for each in fields)
        choices = (each for each, weight in judged if weight is _Weight.CHOICE)
        return Reading(
            frozenset(each for each, weight in judged if weight is _Weight.FUNCTION),
            frozenset(
                each for each in choices if not (writes and each.place == "query" and self._looks[each])
            ),
            frozenset(each for each, _ in judged),
        )

    def _judge_field(self, field: ShapedParameter) -> tuple[ShapedParameter, _Weight]:
        use = self._reader.names[field.name][1]
        # `where[0][op]` is about one row of a list, and not about the request.
        in_row = "[]" in field.name
        if field.role == "pinned" or (field.role == "selector" and use is Use.SELECTOR and not in_row):
            return field, _Weight.FUNCTION
        if in_row and field.place == "query":
            if field.role == "selector":
                return field, _Weight.CHOICE
            return ShapedParameter(field.place, field.name), _Weight.INPUT
        if field.place != "query":
            if field.role == "data":
                return field, _Weight.INPUT
            selects = not field.name or (use is Use.STEP and not in_row)
            return field, _Weight.FUNCTION if selects else _Weight.CHOICE
        name, field = self._name(field.name), self._equals.get(field, field)
        if field.role == "data" or self._is_data(field, name):
            return ShapedParameter(
                field.place, field.name
            ), _Weight.FUNCTION if name.chooses else _Weight.INPUT
        if field.value.isdigit():
            return self._first_with_same_page(field), _Weight.FUNCTION
        is_option = field.role == "word" and not name.chooses and (name.is_optional or not self._looks[field])
        return field, _Weight.CHOICE if is_option else _Weight.FUNCTION

    def _is_data(self, field: ShapedParameter, name: _Name) -> bool:
        looks = self._looks[field]
        if self._origins.is_typed(field.value):
            return True
        if name.is_facet and looks and _any(akin, looks, name.usual_looks):
            return field.role == "word" or any(map(is_rich, looks))
        if is_command(field.value) and field.role == "selector":
            return False
        if field.role == "word" and (field.value in self._origins.given or (name.is_facet and not looks)):
            return True
        return self._is_object(field.value) or (
            name.takes_data and WORDS[field.value].standing is Standing.STRANGE
        )

    def _is_object(self, value: str) -> bool:
        """`?edit=orders`, `?dump=orders` and `?keys=orders` are about a thing called orders."""
        return len(self._takers[value]) >= _LEAST_NAMES and not value.isdigit()

    def _first_with_same_page(self, field: ShapedParameter) -> ShapedParameter:
        """`?view=1` and `?view=2` are one function once their pages prove to have the very same structure."""
        looks = self._looks[field]
        return self._numbered.setdefault((field.name, frozenset(looks)), field) if len(looks) == 1 else field

    def _judge_name(self, name: str) -> _Name:
        lacking = (names for names in self._barest if name not in names)
        without = list(islice((look for names in lacking for look in _some(self._pages[names])), _MOST_LOOKS))
        shown = [self._looks[each] for each in self._values[name] if self._looks[each]]
        is_optional = _mostly([_any(akin, looks, without) for looks in shown])
        mixes = self._mixes[name].values()
        swaps = [list(pages.values()) for pages in mixes if len(pages) > 1]
        is_swappable = len(swaps) > 1 and _mostly([alike(a, b) for a, *others in swaps for b in others])
        is_mixed = len(mixes) >= _LEAST_MIXES
        return _Name(
            chooses=self._chooses_page(name, is_mixed),
            is_optional=is_optional,
            is_facet=is_swappable or (is_optional and is_mixed),
            takes_data=self._takes_data(name),
            usual_looks=without + _some(looks[0] for looks in swaps) * is_swappable,
        )

    def _chooses_page(self, name: str, is_mixed: bool) -> bool:
        """Whether adding it to a URL gives another page."""
        own = self._barest_with.get(name, frozenset())
        parent = next((names for names in reversed(self._barest) if names < own and name not in names), None)
        is_verb = is_command(name) and self._reader.names[name][1] is Use.UNKNOWN
        if not own or parent is None:
            return is_verb
        return not _any(akin if is_mixed and not is_verb else alike, self._pages[own], self._pages[parent])

    def _takes_data(self, name: str) -> bool:
        """Several of its values are known as data, or one is and its page is like those of the others."""
        values = self._values[name]
        known = {each for each in values if self._origins.is_data(each.value) or self._is_object(each.value)}
        models = _some(look for each in known for look in self._looks[each])
        same = [_any(alike, self._looks[each], models) for each in values - known if self._looks[each]]
        return len(known) >= _LEAST_NAMES or sum(same) * 2 > len(same)


def _equal_values(outlined: Iterable[tuple[Fields, int]]) -> dict[ShapedParameter, ShapedParameter]:
    """One stand-in for the values that gave the very same page. It is data if leaving them out did too."""
    queries: dict[int, list[Fields]] = defaultdict(list)
    for fields, outline in outlined:
        queries[outline].append(fields)
    equals: dict[ShapedParameter, ShapedParameter] = {}
    for same in sorted(queries.values(), key=len, reverse=True):
        uses = Counter(name for fields in same for name in {each.name for each in fields})
        values: dict[str, list[ShapedParameter]] = defaultdict(list)
        for each in sorted(frozenset[ShapedParameter]().union(*same)):
            values[each.name].append(each)
        for name, given in values.items():
            is_idle = uses[name] < len(same) or any(each.role == "data" for each in given)
            first = next((equals[each] for each in given if each in equals), given[0])
            for each in given if is_idle or len(given) > 1 else ():
                equals.setdefault(each, ShapedParameter(each.place, name) if is_idle else first)
    return equals


def _mostly(votes: list[bool]) -> bool:
    return bool(votes) and sum(votes) * 4 >= len(votes) * 3


def _some(looks: Iterable[int]) -> list[int]:
    return sorted(looks)[:_MOST_LOOKS]


def _any(is_same: Callable[[int, int], bool], ours: Iterable[int], theirs: Iterable[int]) -> bool:
    return any(starmap(is_same, product(_some(ours), islice(theirs, 2 * _MOST_LOOKS))))
