"""Learning routes from all the paths at once.

The rows are split level by level, as in a trie. Where `siblings` finds a variable, the rows of its values
are pooled before the next level is split, so that evidence gathers as it goes down.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from itertools import chain
from operator import itemgetter

from dedup.siblings import DOZEN, WORDS, Standing, find_variables, holds_names
from dedup.spelling import END, ORIGIN, Route, Row

Children = dict[str, list[Row]]
Ending = tuple[int, str]

_last_segment = itemgetter(-2)


def learn_routes(rows: list[Row]) -> Iterator[tuple[Route, list[Row]]]:
    """Each route with its rows. The order of the rows makes no difference to the routes."""
    values: set[str] = set()
    pending: list[tuple[Route, list[Row]]] = [
        ((origin,), below) for origin, below in _split(rows, ORIGIN).items()
    ]
    while pending:
        # A level is judged with the values of all the levels above it, whichever branch they were in.
        level, pending, known = pending, [], frozenset(values)
        while level:
            route, rows = level.pop()
            if len(rows) == 1:
                yield route + rows[0][ORIGIN + len(route) : -1], rows
                continue
            children = _split(rows, ORIGIN + len(route))
            if END in children:
                yield route, children.pop(END)
            if len(children) > 1 and (variables := find_variables(route[-1], children, known)):
                pooled = _pool(route, children, variables)
                values.update(children.keys() - pooled.keys())
                children = pooled
            pending += [((*route, shape), below) for shape, below in children.items()]


def _split(rows: list[Row], column: int) -> Children:
    children = defaultdict(list)
    for row in rows:
        children[row[column]].append(row)
    return children


def _pool(route: Route, children: Children, variables: Set[str]) -> Children:
    """Put the rows of each variable's values together, and leave the fixed words that stand beside it."""
    pooled: Children = defaultdict(list)
    crowds: dict[str, Children] = defaultdict(dict)
    for shape, rows in children.items():
        word = WORDS[shape]
        variable = word.variable(variables)
        if word.as_name in variables and variable in ("", word.as_name) and word.standing < Standing.FIXED:
            crowds[word.as_name][shape] = rows
        else:
            pooled[variable or shape] += rows
    for variable, crowd in crowds.items():
        for shape, rows in _sort_out(route, crowd):
            pooled[shape or variable] += rows
    return pooled


def _sort_out(route: Route, crowd: Children) -> Iterator[tuple[str, list[Row]]]:
    """A crowd's rows in batches, each under its fixed word, or under none if it joins the variable."""
    leaf_length = ORIGIN + len(route) + 2
    strangers = {shape: rows for shape, rows in crowd.items() if WORDS[shape].standing is Standing.STRANGE}
    familiar = sum(WORDS[shape].standing is Standing.FAMILIAR for shape in crowd)
    # Tags and titles are ordinary words, so some are bound to be in the vocabulary.
    ordinary = familiar > DOZEN and holds_names(route[-1])
    outliers = _outliers(route, strangers, leaf_length)
    usual: set[Ending] | None = None
    for shape, rows in crowd.items():
        if shape in strangers or (ordinary and WORDS[shape].standing is Standing.FAMILIAR):
            if shape not in outliers:
                yield "", rows
                continue
        elif endings := _endings(rows, leaf_length):
            # A user may well be called `admin`. Then the same pages lie below as below the others.
            if usual is None:
                usual = _endings(list(chain.from_iterable(strangers.values())), leaf_length)
            shared = len(endings & usual)
            if shared < 2 or shared * 3 < len(endings) * 2:
                yield shape, rows
                continue
        else:
            yield shape, rows
            continue
        # The page at the word itself may still be a function, and keeping it costs one request.
        if own := [row for row in rows if len(row) == leaf_length]:
            yield shape, own
        if below := [row for row in rows if len(row) > leaf_length]:
            yield "", below


def _endings(rows: list[Row], leaf_length: int) -> set[Ending]:
    """What lies below a word: the length and last segment of each longer path that ends in a fixed word."""
    endings = set(zip(map(len, rows), map(_last_segment, rows), strict=True))
    return {(length, last) for length, last in endings if length > leaf_length and WORDS[last].standing}


def _outliers(route: Route, strangers: Children, leaf_length: int) -> set[str]:
    """Below another variable a fixed word turns up under each of its values, far more often than any name."""
    if not any("{" in shape for shape in route):
        return set()
    leaves = Counter({shape: list(map(len, rows)).count(leaf_length) for shape, rows in strangers.items()})
    least = max(leaves.total() / 3, DOZEN)
    return {shape for shape, count in leaves.most_common(3) if count >= least and "{" not in shape}
