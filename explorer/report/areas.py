"""Folds a long list of addresses into a few areas of the site."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

# The site, then each piece of the path, the query and a view's route.
_PIECES = re.compile(r"^\w+://[^/?#]*|[/?&#]+[^/?&#]*|[^/?&#]+")

_Area = list[int]


def areas(places: Sequence[tuple[str, str]], most: int) -> list[tuple[str, _Area]]:
    """Takes URLs, each with a reason. Gives each area's name and the positions of its URLs, largest first.

    The largest area with mixed reasons is split for as long as there is room. Where it has too many
    parts, the largest of these are set apart.
    """
    pieces = [_PIECES.findall(url) for url, _ in places]

    def prefix(area: _Area) -> list[str]:
        ends = min(pieces[each] for each in area), max(pieces[each] for each in area)
        return [first for first, _ in takewhile(lambda pair: pair[0] == pair[1], zip(*ends, strict=False))]

    found: list[_Area] = []
    waiting = [list(range(len(places)))] if places else []
    while waiting:
        waiting.sort(key=len)
        area, parts = waiting.pop(), defaultdict(list)
        depth = len(prefix(area))
        for each in area:
            parts["".join(pieces[each][depth : depth + 1])].append(each)
        room = most - len(found) - len(waiting)
        ranked = sorted(parts.values(), key=len, reverse=True)
        if len(ranked) == 1 or (depth > 1 and len({places[each][1] for each in area}) == 1):
            found.append(area)
        elif len(ranked) <= room:
            waiting += ranked
        else:
            apart = [part for part in ranked[: room - 1] if len(part) > 1]
            waiting += apart
            found.append(sorted(each for part in ranked[len(apart) :] for each in part))

    def name(area: _Area) -> str:
        common = prefix(area)
        return "".join(common) + "…" * any(len(pieces[each]) > len(common) for each in area)

    return sorted(((name(area), area) for area in found), key=lambda pair: (-len(pair[1]), pair[0]))
