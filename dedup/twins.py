"""Learning variables from a few values: `/ann/notes` and `/bob/diary` have the same pages below them."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from dedup.origins import Origins
from dedup.siblings import WORDS, Standing
from dedup.spelling import Route
from dedup.structure import akin, alike
from dedup.values import NAME, split_suffix

# More than the list, add, show, edit and delete pages that a framework generates for each of its tables.
_LEAST_SHARED = 6
_LEAST_LOOKS = 3
_MOST_MODELS = 8
_DEEPEST = 8

Pages = dict[Route, int]
"""The structure of each page below one name, by the rest of its route."""


def join_twins(routes: Collection[Route], looks: Mapping[Route, int], origins: Origins) -> dict[Route, Route]:
    """Each route, with a variable in place of the names that have proved to be twins."""
    joined = {route: route for route in routes}
    for start in range(1, _DEEPEST):
        for end in (start + 2, start + 1):
            below: dict[Route, dict[Route, Pages]] = defaultdict(lambda: defaultdict(dict))
            for spelt, look in looks.items():
                if len(route := joined[spelt]) >= end and all(map(_may_be_name, route[start:end])):
                    below[route[:start]][route[start:end]].setdefault(route[end:], look)
            twins = {parent + name for parent, names in below.items() for name in _twins(names, origins)}
            for spelt, route in joined.items() if twins else ():
                stem, suffix = split_suffix(route[end - 1]) if len(route) >= end else ("", "")
                if stem and (*route[: end - 1], stem) in twins:  # /ann.rss follows /ann
                    joined[spelt] = (*route[:start], *[NAME] * (end - start - 1), NAME + suffix, *route[end:])
    return joined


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
