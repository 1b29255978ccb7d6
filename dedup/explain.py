"""Saying in words why requests were merged, or kept apart."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from dedup.bodies import parameters
from dedup.grouping import Group, Observation
from dedup.identity import exact_key
from dedup.request import Request
from dedup.rules import Rules
from dedup.spelling import Kind, Speller
from dedup.urls import canonical_url, split_url


def explain(observations: Sequence[Observation], groups: Sequence[Group], rules: Rules) -> Iterator[str]:
    """Lines that tell how each group differs from its nearest neighbour, and why its members merged."""
    speller = Speller(rules)
    ordered = sorted(groups, key=lambda each: (each.kind.route, sorted(each.kind.fields)))
    places = {each.kept: place for place, each in enumerate(ordered)}
    for each in groups:
        kept, place = observations[each.kept].request, places[each.kept]
        yield f"kept    {_line(kept)}"
        yield f"        as {_visible(each.template)}"
        if neighbours := ordered[max(place - 1, 0) : place] + ordered[place + 1 : place + 2]:
            other = min(neighbours, key=lambda other: len(_differences(each.kind, other.kind)))
            same_kind = (
                "they are not exact repeats" if rules.mode == "exact" else "their pages differ in structure"
            )
            reason = _visible("; ".join(_differences(each.kind, other.kind)[:4])) or same_kind
            yield f"        apart from {_line(observations[other.kept].request)}: {reason}"
        for request in (observations[index].request for index in each.members if index != each.kept):
            yield f"merged  {_line(request)}: {_visible(_why_merged(request, kept, each.kind, speller))}"


def _differences(ours: Kind, theirs: Kind) -> list[str]:
    found = [
        f"{f'segment {position}' if position else 'the origin'} is {a or 'absent'}, not {b or 'absent'}"
        for position, (a, b) in enumerate(zip_longest(ours.route, theirs.route))
        if a != b
    ]
    for owner, fields in (("this", ours.fields - theirs.fields), ("that", theirs.fields - ours.fields)):
        for place, name, value, role in sorted(fields):
            what = name if role == "data" else f"{name}={value}" if name else value
            found.append(f"only {owner} has {place} {what}")
    return found


def _why_merged(request: Request, kept: Request, kind: Kind, speller: Speller) -> str:
    if exact_key(request) == exact_key(kept):
        return "an exact repeat"
    segments = (split_url(canonical_url(each.url))[1].split("/") for each in (request, kept))
    reasons = [
        f"{a} and {b} are both {shape}" + ("" if spelt == shape else ", learned from their siblings")
        for a, b, shape, spelt in zip(*segments, kind.route, speller.of_url(request.url).route, strict=False)
        if a != b and "{" in shape
    ]
    names = sorted({each.name or "the body" for each in set(parameters(request)) ^ set(parameters(kept))})
    if names:
        reasons.append(
            f"{', '.join(names[:6])} {'differ' if names[1:] else 'differs'} only as data or options"
        )
    return "; ".join(reasons) or "the same route and parameters, spelt another way"


def _line(request: Request) -> str:
    return _visible(f"{request.method} {request.url}")


def _visible(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]
