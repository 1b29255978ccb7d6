"""What one set of requests has and another lacks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from addon.protocol.records import Record
from addon.storage.unconfirmed import is_guess
from dedup import Request, Rules
from dedup.kinds import sort_into_kinds
from dedup.spelling import Kind, Speller, as_row
from dedup.urls import split_url
from dedup.vocabulary import NAMES

_PARAMETER_PLACES = ("query", "form", "multipart", "json", "xml")
_MARKER = "typed"
_MISSING = (404, 410)


class Difference(msgspec.Struct, frozen=True):
    change: Literal["only-a", "only-b", "changed"]
    method: str
    route: str
    selects: str  # what chooses the function besides the URL, such as a GraphQL operation
    parameters_only_a: list[str]
    parameters_only_b: list[str]
    status_a: int
    status_b: int
    example: str


@dataclass(slots=True)
class _Side:
    best: Record
    parameters: set[str] = field(default_factory=set)


def renamed_site(a: Sequence[Record], b: Sequence[Record]) -> tuple[str, str] | None:
    """The main origins of A and B, if neither has the other's: staging against production, say."""
    counts = [Counter(split_url(record.url)[0] for record in side) for side in (a, b)]
    if not all(counts):
        return None
    main_a, main_b = (each.most_common(1)[0][0] for each in counts)
    return None if main_a in counts[1] or main_b in counts[0] else (main_a, main_b)


def comparable(records: Iterable[Record], marker: str) -> Iterator[Record]:
    """Without what tells of the run and not of the site: its way out, its refused guesses and its marker."""
    for record in records:
        if record.risk == "sign-out" or (is_guess(record) and 400 <= record.status < 500):
            continue
        if marker:
            url = re.sub(re.escape(marker), _MARKER, record.url, flags=re.IGNORECASE)
            body = re.sub(re.escape(marker.encode()), _MARKER.encode(), record.body, flags=re.IGNORECASE)
            record = msgspec.structs.replace(record, url=url, body=body)
        yield record


def compare(
    a: Sequence[Record], b: Sequence[Record], rules: Rules, same_site: tuple[str, str] | None = None
) -> Iterator[Difference]:
    """Routes are learned from both sides at once, so that /users/alice in one is /users/bob in the other."""
    records, speller = [*a, *b], Speller(rules)
    spelt = [speller.of_request(_moved(record.request, same_site)) for record in records]
    functions: dict[tuple[str, str, str], dict[bool, _Side]] = defaultdict(dict)
    for kind, members in sort_into_kinds([as_row(*each) for each in enumerate(spelt)]).kinds.items():
        sides = functions[(*_function(kind), records[members[0]].method)]
        for index in members:
            record, in_b = records[index], index >= len(a)
            side = sides.get(in_b) or sides.setdefault(in_b, _Side(record))
            if record.merit > side.best.merit:
                side.best = record
            side.parameters.update(
                f"{each.place}:{each.name}"
                for each in spelt[index].fields
                if each.place in _PARAMETER_PLACES and not NAMES.says("anti_csrf", each.name)
            )
    for (route, selects, method), sides in sorted(functions.items()):
        one, other = sides.get(False), sides.get(True)
        names_a, names_b = (side.parameters if side else set() for side in (one, other))
        status_a, status_b = (side.best.status if side else 0 for side in (one, other))
        if all(side.best.status in _MISSING for side in sides.values()):
            continue
        if not (one and other) or names_a != names_b or _answers_differ(status_a, status_b):
            yield Difference(
                "only-b" if not one else "only-a" if not other else "changed",
                method,
                route,
                selects,
                sorted(names_a - names_b),
                sorted(names_b - names_a),
                status_a,
                status_b,
                (one or sides[True]).best.url,
            )


def _moved(request: Request, same_site: tuple[str, str] | None) -> Request:
    if not same_site or not request.url.startswith(f"{same_site[1]}/"):
        return request
    return Request(request.method, request.url.replace(*same_site[::-1], 1), request.headers, request.body)


def _function(kind: Kind) -> tuple[str, str]:
    """The route, and the selectors outside the URL, such as `action=delete` in a form's body."""
    selectors = frozenset(each for each in kind.fields if each.role in ("selector", "pinned"))
    return Kind(kind.route, selectors).template(), body_selectors(kind)


def body_selectors(kind: Kind) -> str:
    selectors = (each for each in kind.fields if each.role in ("selector", "pinned"))
    beyond_url = (each for each in selectors if each.place not in ("query", "method"))
    return ", ".join(sorted(f"{each.name or each.place}={each.value}" for each in beyond_url))


def _answers_differ(one: int, other: int) -> bool:
    """Compares classes of status. 304 counts as 2xx, and 0, for no answer, differs from nothing."""
    classes = {2 if status == 304 else status // 100 for status in (one, other)}
    return len(classes) > 1 and 0 not in classes
