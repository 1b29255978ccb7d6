"""Learning variables from a few values: `/ann/notes` and `/bob/diary` have the same pages below them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from itertools import combinations

from dedup.origins import Origins
from dedup.siblings import WORDS, Standing
from dedup.spelling import Route
from dedup.structure import akin, alike, fields_of, is_rich
from dedup.values import FILE, NAME, split_suffix
from dedup.words import is_command

# More than the list, add, show, edit and delete pages that a framework generates for each of its tables.
_LEAST_SHARED = 6
_LEAST_LOOKS = 3
_LEAST_PARENTS = 4
_LEAST_NUMBERED = 3
_MOST_WORDS = 32
_MOST_MODELS = 8
_DEEPEST = 8

Pages = dict[Route, int]
"""The structure of each page below one name, by the rest of its route."""


def join_twins(routes: Collection[Route], looks: Mapping[Route, int], origins: Origins) -> dict[Route, Route]:
    """Each route, with a variable in place of the names that have proved to be twins."""
    joined = {route: route for route in routes}
    for start in range(1, _DEEPEST):
        owners: set[Route] = set()
        for end in (start + 2, start + 1):
            below: dict[Route, dict[Route, Pages]] = defaultdict(lambda: defaultdict(dict))
            for spelt, look in looks.items():
                if len(route := joined[spelt]) >= end and all(map(_may_be_name, route[start:end])):
                    below[route[:start]][route[start:end]].setdefault(route[end:], look)
            twins = {parent + name for parent, names in below.items() for name in _twins(names, origins)}
            twins |= owners  # /ann is a name, since /ann/notes is one
            owners = {twin[:-1] for twin in twins}
            for spelt, route in joined.items() if twins else ():
                stem, suffix = split_suffix(route[end - 1]) if len(route) >= end else ("", "")
                if stem and (*route[: end - 1], stem) in twins:  # /ann.rss follows /ann
                    joined[spelt] = (*route[:start], *[NAME] * (end - start - 1), NAME + suffix, *route[end:])
    for find in (partial(_known_names, origins), _swapped_everywhere, _same_leaves):
        pages = {joined[spelt]: look for spelt, look in sorted(looks.items()) if is_rich(look)}
        if variables := find(set(joined.values()), pages):
            joined = {
                spelt: tuple(variables.get(route[: end + 1], shape) for end, shape in enumerate(route))
                for spelt, route in joined.items()
            }
    return joined


def _known_names(origins: Origins, routes: set[Route], pages: Pages) -> dict[Route, str]:
    """Words that are known as data, beside another such word or a variable: /wiki/Sandbox, /wiki/Guide."""
    children: dict[Route, set[str]] = defaultdict(set)
    for route in routes:
        for at in range(1, min(len(route), _DEEPEST)):
            children[route[:at]].add(route[at])
    variables = {}
    for parent, shapes in children.items():
        known = {shape: variable for shape in shapes if (variable := _variable_of(shape, origins))}
        sure = [shape for shape in known if _is_strange(shape)]
        if len(parent) == 1:  # a menu at the top may be written in lower case
            known = {shape: known[shape] for shape in sure}
        has_variable = any(shape.startswith(NAME) for shape in shapes)
        if len(sure) + has_variable > 1 or (sure and (len(known) > 1 or "{" in parent[-1])):
            variables.update({(*parent, shape): variable for shape, variable in known.items()})
    return variables


def _variable_of(shape: str, origins: Origins) -> str:
    """`notes.txt` may be a name, and `main.zip` is one with an ending."""
    stem, dot, ending = shape.rpartition(".")
    if WORDS[shape].standing >= Standing.RESERVED or is_command(shape):
        return ""
    if shape in origins.given or (not dot and origins.is_typed(shape)):
        return NAME
    return NAME + dot + ending if origins.is_data(stem) else ""


def _swapped_everywhere(routes: set[Route], pages: Pages) -> dict[Route, str]:
    """Words that can stand for each other below many parents, as branches do in /src/main and /log/main."""
    places: dict[tuple[Route, Route], dict[str, int]] = defaultdict(dict)
    parents: dict[str, set[Route]] = defaultdict(set)
    for route, look in pages.items():
        for at, shape in enumerate(route[:_DEEPEST]):
            if at and _may_be_value(shape):
                places[route[:at], route[at + 1 :]][shape] = look
                parents[shape].add(route[:at])
    swaps: dict[tuple[str, str], list[tuple[Route, int, bool]]] = defaultdict(list)
    for (parent, _), words in places.items():
        common = sorted(word for word in words if len(parents[word]) >= _LEAST_PARENTS)
        for a, b in combinations(common[:_MOST_WORDS], 2):
            swaps[a, b].append((parent, words[a], alike(words[a], words[b])))
    names: set[str] = set()
    for pair, tries in swaps.items():
        same = {parent: look for parent, look, is_same in tries if is_same}
        agrees = sum(is_same for *_, is_same in tries) * 3 >= len(tries) * 2
        if agrees and len(same) >= _LEAST_PARENTS and _count_looks(list(same.values())) >= _LEAST_LOOKS:
            names.update(pair)
    found: dict[Route, set[str]] = defaultdict(set)
    for route in routes if names else ():
        for at, shape in enumerate(route):
            if shape in names:
                found[route[:at]].add(shape)
    # One such word by itself may be a fixed one of the same spelling.
    return {(*parent, word): NAME for parent, words in found.items() if len(words) > 1 for word in words}


def _same_leaves(routes: set[Route], pages: Pages) -> dict[Route, str]:
    """Siblings with nothing below them and one page: /activity/daily, /activity/weekly; /file1, /file2."""
    parents = {route[:end] for route in routes for end in range(1, len(route))}
    families: dict[tuple[Route, str, int], list[Route]] = defaultdict(list)
    for route, look in pages.items():
        if numbered := len(route) > 1 and WORDS[route[-1]].as_numbered:
            families[route[:-1], numbered, fields_of(look)].append(route)
        if len(route) > 2 and route not in parents and _may_be_value(route[-1]):
            families[route[:-1], NAME, look].append(route)
    variables: dict[Route, str] = {}
    for (_, variable, _), family in families.items():
        same = [route for route in family if akin(pages[route], pages[family[0]])]
        if len(same) >= (_LEAST_SHARED if variable == NAME else _LEAST_NUMBERED):
            for route in same:
                variables.setdefault(route, variable)
    return variables


def _may_be_value(shape: str) -> bool:
    """`add` and `edit` have alike pages wherever they are."""
    return (_may_be_name(shape) or WORDS[shape].as_name == FILE) and not is_command(shape)


def _may_be_name(shape: str) -> bool:
    return WORDS[shape].standing < Standing.RESERVED and WORDS[shape].as_name == NAME


def _twins(names: Mapping[Route, Pages], origins: Origins) -> list[Route]:
    """The largest set of names that lead to the same pages."""
    likeliest = sorted(names, key=lambda name: (-len(names[name]), not origins.is_data(name[0]), name))
    typed = [name for name in names if origins.is_typed(name[-1])]
    best: list[Route] = []
    for model in (*likeliest[:_MOST_MODELS], *typed[:1]):
        found = [name for name in names if name != model and _are_twins(model, name, names, origins)]
        # Names of two segments that all share one of them are names of one segment.
        varies = all(len(set(column)) > 1 for column in zip(model, *found, strict=True))
        if varies and len(found) >= len(best):
            best = [model, *found]
    return best


def _are_twins(a: Route, b: Route, names: Mapping[Route, Pages], origins: Origins) -> bool:
    shared = [(names[a][rest], names[b][rest]) for rest in names[a].keys() & names[b].keys()]
    same = [ours for ours, theirs in shared if alike(ours, theirs)]
    if not same or len(same) * 3 < len(shared) * 2:
        return False
    if len(a) == 1 and _are_data(a[0], b[0], origins):
        return True
    has_stranger = any(_is_strange(shape) or origins.is_data(shape) for shape in (*a, *b))
    return has_stranger and len(same) >= _LEAST_SHARED and _count_looks(same) >= _LEAST_LOOKS


def _are_data(a: str, b: str, origins: Origins) -> bool:
    if origins.is_data(a) and origins.is_data(b):
        return _is_strange(a) or _is_strange(b)
    return (origins.is_typed(a) and _is_strange(b)) or (origins.is_typed(b) and _is_strange(a))


def _is_strange(shape: str) -> bool:
    return WORDS[shape].standing is Standing.STRANGE


def _count_looks(looks: list[int]) -> int:
    """Pages that all look the same are no evidence."""
    different: list[int] = []
    for look in sorted(looks):
        if len(different) < _LEAST_LOOKS and not any(akin(look, other) for other in different):
            different.append(look)
    return len(different)
