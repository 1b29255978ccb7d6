"""Groups a complete list of requests by kind. `live.py` does so one request at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dedup.bodies import body_parameters
from dedup.fields import FieldReader, Use
from dedup.identity import exact_key
from dedup.kinds import sort_into_kinds
from dedup.request import Request
from dedup.rules import Rules
from dedup.spelling import Kind, Speller, as_row, without_ordinals
from dedup.structure import alike
from dedup.urls import canonical_url, query_pairs, split_url

# More kinds of page than this behind one template are variations of content, not functions.
MAX_LOOKS = 24


@dataclass(frozen=True, slots=True)
class Observation:
    request: Request
    status: int = 0
    delivered: bool = True
    structure: int | None = None
    guessed: bool = False
    """Put together from code or a description, so that its values may be made up."""
    risk: str = ""
    """What sending it can do, if that is more than reading."""
    own: bool = False
    """It changes a record that the crawl created, so it can stand for those that would change others'."""
    spare: bool = False
    """It was held only because the same can be done within a record of our own."""

    @property
    def look(self) -> int | None:
        """The structure, if it is that of the page asked for: an error page says nothing about a function."""
        return self.structure if self.delivered and self.status < 300 else None


@dataclass(frozen=True, slots=True)
class Group:
    template: str
    kept: int
    members: list[int]
    variables: tuple[int, ...]
    """Indexes into the path's segments: in /a/7, the 7 is at 1."""
    kind: Kind


def group(observations: Sequence[Observation], rules: Rules) -> list[Group]:
    """One group for each kind of request, in order of first appearance."""
    speller = Speller(rules)
    spelt = [speller.of_request(each.request) for each in observations]
    found: Iterable[tuple[Kind, list[int]]]
    folded: set[int] = set()
    if rules.mode == "exact":
        repeats = defaultdict(list)
        for index, each in enumerate(observations):
            repeats[exact_key(each.request, rules.selectors)].append(index)
        found = [(spelt[members[0]], members) for members in repeats.values()]
    else:
        kinds, folded = sort_into_kinds([as_row(index, kind) for index, kind in enumerate(spelt)])
        found = kinds.items()
    if rules.mode == "smart":
        found = [
            (kind, part)
            for kind, members in _join_same_looks(found, observations)
            for part in _split_by_look(members, observations, speller.reader)
        ]
    groups = []
    for kind, members in found:
        members.sort()
        kept = max(members, key=lambda index: (index not in folded, _usefulness(observations[index])))
        groups.append(
            Group(kind.template(observations[kept].request.url), kept, members, kind.variables(), kind)
        )
    return sorted(groups, key=lambda each: each.members[0])


def dedup_urls(urls: Sequence[str], rules: Rules) -> list[int]:
    """The indexes of the absolute URLs that `group` would keep, in order, at a small part of its cost."""
    if rules.mode == "exact":
        first: dict[str, int] = {}
        for index, url in enumerate(urls):
            first.setdefault(canonical_url(url, rules.selectors), index)
        return list(first.values())
    kinds, folded = sort_into_kinds(Speller(rules).rows(urls))
    kept = []
    for kind, members in kinds.items():
        best = min(members)
        if kind.fields and (best in folded or blanks(Request("GET", urls[best]))):
            best = min(
                members, key=lambda index: (index in folded, blanks(Request("GET", urls[index])), index)
            )
        kept.append(best)
    return sorted(kept)


def address(url: str, reader: FieldReader) -> str:
    """The part of a URL that might choose a function: all but noise, searches and tokens."""
    origin, path, query, fragment = split_url(canonical_url(url))
    pairs = [pair for pair in query_pairs(query) if reader.names[pair[0]][1] not in (Use.DATA, Use.SEARCH)]
    return f"{origin}{path}{pairs}{fragment}"


def _usefulness(observation: Observation) -> tuple[bool, int, int]:
    status = observation.status
    success = 3 if 200 <= status < 300 else 2 if 300 <= status < 400 else 0 if status else 1
    return observation.delivered, success, -blanks(observation.request)


def blanks(request: Request) -> int:
    """How many parameters are left empty. A scanner can do less with those."""
    query = split_url(request.url)[2]
    in_body = [each.value for each in body_parameters(request)].count("") if request.body else 0
    return query.count("=&") + query.endswith("=") + in_body


def _join_same_looks(
    found: Iterable[tuple[Kind, list[int]]], observations: Sequence[Observation]
) -> Iterable[tuple[Kind, list[int]]]:
    """`?view=1` and `?view=2` are one kind once their pages prove to have the very same structure."""
    joined: dict[tuple[Kind, int | None], tuple[Kind, list[int]]] = {}
    for kind, members in found:
        blanked = without_ordinals(kind)
        looks = {observations[index].look for index in members} - {None}
        # What a write answers is no guide to what it does.
        reads = all(each.place == "query" for each in kind.fields)
        key = (blanked, looks.pop()) if blanked != kind and reads and len(looks) == 1 else (kind, None)
        joined[key] = (blanked, joined[key][1] + members) if key in joined else (kind, members)
    return joined.values()


def _split_by_look(
    members: list[int], observations: Sequence[Observation], reader: FieldReader
) -> Iterator[list[int]]:
    """Splits a group whose URLs have one template but whose responses differ in structure."""
    if len({observations[index].look for index in members} - {None}) < 2:
        yield members
        return
    by_address = defaultdict(list)
    for index in members:
        by_address[address(observations[index].request.url, reader)].append(index)
    clusters: list[tuple[list[int], list[int]]] = []
    unseen = []
    for _, indexes in sorted(by_address.items()):
        looks = sorted({look for index in indexes if (look := observations[index].look) is not None})[
            :MAX_LOOKS
        ]
        similar = (part for known, part in clusters if any(alike(a, b) for a in looks for b in known))
        if (part := next(similar, None)) is not None:
            part += indexes
        elif looks and len(clusters) < MAX_LOOKS:
            clusters.append((looks, indexes))
        else:
            unseen += indexes
    max((part for _, part in clusters), key=len).extend(unseen)
    yield from (part for _, part in clusters)
