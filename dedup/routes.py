"""Learning routes from all the paths at once.

The rows are split level by level, as in a trie. Where `siblings` finds a variable, the rows of its values
are pooled before the next level is split, so that evidence gathers as it goes down.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from functools import cached_property
from heapq import heappop, heappush
from operator import countOf, itemgetter

from dedup.siblings import DOZEN, WORDS, Standing, find_variables, holds_names
from dedup.spelling import END, ORIGIN, Route, Row
from dedup.values import FILE
from dedup.words import VERBS

Children = dict[str, list[Row]]
Ending = tuple[int, str]

_last_segment = itemgetter(-2)


def learn_routes(rows: list[Row]) -> Iterator[tuple[Route, list[Row]]]:
    """Each route with its rows. The order of the rows makes no difference to the routes."""
    values: set[str] = set()
    # Largest first: the values found where evidence is plentiful help to judge the rest.
    pending: list[tuple[int, Route, list[Row]]] = sorted(
        (-len(below), (origin,), below) for origin, below in _split(rows, ORIGIN).items()
    )
    while pending:
        _, route, rows = heappop(pending)
        children = _split(rows, ORIGIN + len(route))
        if END in children:
            yield route, children.pop(END)
        if len(children) > 1 and (variables := find_variables(route[-1], children, values)):
            pooled = _pool(route, children, variables, values)
            values.update(children.keys() - pooled.keys())
            children = pooled
        for shape, below in children.items():
            if len(below) == 1:
                yield (*route, shape, *below[0][ORIGIN + len(route) + 1 : -1]), below
            else:
                heappush(pending, (-len(below), (*route, shape), below))


def _split(rows: list[Row], column: int) -> Children:
    children = defaultdict(list)
    for row in rows:
        children[row[column]].append(row)
    return children


def _pool(route: Route, children: Children, variables: Set[str], known: Set[str]) -> Children:
    """Put the rows of each variable's values together, and leave the fixed words that stand beside it."""
    pooled: Children = defaultdict(list)
    crowds: dict[str, Children] = defaultdict(dict)
    # Among somebody's pictures and archives, a .json or an .html is just another file.
    holds_uploads = FILE in variables and (_is_below_variable(route) or _has_any_file(route, children))
    for shape, rows in children.items():
        word = WORDS[shape]
        variable = FILE if holds_uploads and "." in shape else word.as_name
        if variable in variables and word.standing < Standing.FIXED:
            crowds[variable][shape] = rows
        else:
            pooled[word.variable(variables) or shape] += rows
    for variable, members in crowds.items():
        crowd = _Crowd(route, members, known)
        for shape, rows in members.items():
            if shape in crowd.values:
                pooled[variable] += rows
            elif crowd.has_usual_pages_below(shape):
                # The page at the word itself may still be a function, and keeping it costs one request.
                for row in rows:
                    pooled[shape if len(row) == crowd.leaf_length else variable].append(row)
            else:
                pooled[WORDS[shape].as_numbered if shape.isdigit() else shape] += rows
    return pooled


def _is_below_variable(route: Route) -> bool:
    return any("{" in shape for shape in route)


def _has_any_file(route: Route, children: Children) -> bool:
    """A folder of assets has a few types of file. One to which people upload has all sorts."""
    suffixes = {shape.rpartition(".")[2] for shape in children if WORDS[shape].as_name == FILE}
    return len(route) > 1 and len(suffixes) > DOZEN


class _Crowd:
    """The segments seen at a variable's position: its values (/users/ann) and fixed words (/users/new)."""

    def __init__(self, route: Route, members: Children, known: Set[str]) -> None:
        self.leaf_length = ORIGIN + len(route) + 2
        self._members = members
        self._strangers = {shape for shape in members if WORDS[shape].standing is Standing.STRANGE}
        familiar = {shape for shape in members if WORDS[shape].standing is Standing.FAMILIAR}
        if _is_below_variable(route):
            # Here a fixed word turns up under each value of the variable above, far more often than a name.
            names = self._strangers - self._outliers()
            most = max((len(members[shape]) for shape in names), default=0)
            rare = {
                shape for shape, rows in members.items() if len(rows) <= most * (3 if shape in known else 1)
            }
            by_chance = familiar & (rare if most > 1 else rare & known)
            if len(by_chance) > DOZEN:
                by_chance |= {shape for shape in rare if shape.isalpha()}
        else:
            names = self._strangers
            is_wordy = len(familiar) > DOZEN and holds_names(route[-1])
            by_chance = {
                shape for shape in familiar if len(members[shape]) == 1 and (is_wordy or shape in known)
            }
            # With no counts to go by, a verb that ends a path is an action.
            by_chance -= {shape for shape in by_chance & VERBS if len(members[shape][0]) == self.leaf_length}
        by_chance |= self._continuing_as_usual(familiar)
        # Where names are ordinary words, several are in the vocabulary by chance. One or two are not.
        self.values = names | by_chance if len(by_chance) > 2 else names

    def has_usual_pages_below(self, shape: str) -> bool:
        """A user may well be called `admin`. Then the same pages lie below as below the others."""
        if shape in self._strangers:
            return True
        endings = self._endings(self._members[shape])
        shared = len(endings & self._usual_endings) if len(endings) > 1 else 0
        return shared > 1 and shared * 3 >= len(endings) * 2

    def _continuing_as_usual(self, shapes: set[str]) -> set[str]:
        """The words that are only ever followed by a word that follows many of the names."""
        if len(shapes) <= 2:
            return set()
        following = itemgetter(self.leaf_length - 1)
        counts = Counter(
            word for name in self._strangers for word in set(map(following, self._members[name]))
        )
        usual = {word for word, count in counts.items() if count > DOZEN and word != END and "{" not in word}
        return {shape for shape in shapes if usual.issuperset(map(following, self._members[shape]))}

    @cached_property
    def _usual_endings(self) -> set[Ending]:
        return self._endings([row for shape in self._strangers for row in self._members[shape]])

    def _endings(self, rows: list[Row]) -> set[Ending]:
        """The length and last segment of each longer path that ends in a fixed word or a number."""
        endings = set(zip(map(len, rows), map(_last_segment, rows), strict=True))
        return {
            (length, last) for length, last in endings if length > self.leaf_length and WORDS[last].standing
        }

    def _outliers(self) -> set[str]:
        leaves = {
            shape: countOf(map(len, self._members[shape]), self.leaf_length) for shape in self._strangers
        }
        least = max(sum(leaves.values()) / 3, DOZEN)
        return {shape for shape, count in leaves.items() if count >= least and "{" not in shape}
