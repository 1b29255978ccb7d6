"""Finds the logged request that a scanner's request was made from, and says whether it may be sent."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from addon.exports import risk_kind
from addon.guard import READING_RULES, Guard, Memory, is_id_name
from addon.protocol.cause import Cause
from addon.protocol.policy import Policy
from addon.protocol.records import Entry, Record
from dedup import Parameter, Request, parameters
from dedup.urls import origin, split_url


class _Original(NamedTuple):
    entry: Entry
    segments: list[str]
    values: frozenset[Parameter]
    names: frozenset[tuple[str, str]]


def _segments(url: str) -> list[str]:
    return split_url(url)[1].split("/")[1:] or [""]


def _names(request: Request) -> frozenset[tuple[str, str]]:
    return frozenset((place, name) for place, name, _ in parameters(request))


def _fits(original: _Original, segments: list[str]) -> bool:
    """A scanner replaces a variable, or adds to a segment something that does not make it another word."""
    return all(
        new == old
        or index in original.entry.variables
        or (old and new.startswith(old) and new[len(old)] in "%'\"();,*")
        for index, (old, new) in enumerate(zip(original.segments, segments, strict=True))
    )


class Originals:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._alike: defaultdict[tuple[str, str, int], list[_Original]] = defaultdict(list)
        for entry in entries:
            request, segments = entry.record.request, _segments(entry.record.url)
            original = _Original(entry, segments, frozenset(parameters(request)), _names(request))
            self._alike[request.method, origin(request.url), len(segments)].append(original)

    def find(self, request: Request) -> Record | None:
        """Of those on its route, the one that differs least. Of two that are as near, the risky one."""
        segments = _segments(request.url)
        alike = self._alike.get((request.method, origin(request.url), len(segments)), ())
        fitting = [each for each in alike if _fits(each, segments)]
        if len(fitting) < 2:
            return fitting[0].entry.record if fitting else None
        values = frozenset(parameters(request))
        names = {each[:2] for each in values}

        def distance(each: _Original) -> tuple[int, int, bool]:
            moved = sum(old != new for old, new in zip(each.segments, segments, strict=True))
            return len(each.names ^ names), moved + len(each.values ^ values), not each.entry.record.risky

        return min(fitting, key=distance).entry.record


class Clearance:
    """The crawl's guard, with the evidence that it had for the original."""

    def __init__(self, policy: Policy, memory: Memory) -> None:
        self._guard, self._risks = Guard(policy, memory), policy.risks
        self._marker = policy.marker
        self.own_edits = frozenset[int]()  # logged requests that the guard's proof alone decides on

    def may_create(self, record: Record) -> bool:
        rules = {record.rule, self._guard.judge(record.request, record.cause_again).rule}
        return not rules <= {"", *READING_RULES}

    def _keeps_own_ids(self, request: Request, original: Record, risk: str) -> bool:
        """Whether it is an edit of our record with other text where ours was, even if that is a number."""
        if original.id not in self.own_edits or risk != "edit" or request.url != original.url:
            return False
        old, new = parameters(original.request), parameters(request)
        replaced = (before for before, after in zip(old, new, strict=False) if before != after)
        return len(old) == len(new) and all(
            self._marker in each.value.lower() or not (each.value or is_id_name(each.name))
            for each in replaced
        )

    def risk_in(self, request: Request, original: Record | None) -> str:
        """The kind of risk for which it is held, or an empty string."""
        if (
            original
            and (kind := risk_kind(original))
            and kind not in self._risks
            and original.id not in self.own_edits
        ):
            return kind
        unknown = Cause("link" if request.method in ("GET", "HEAD") else "replay")
        verdict = self._guard.judge(request, original.cause_again if original else unknown)
        if verdict.deliver:
            return ""
        # A payload displaces the values that showed a request to be harmless, but it stays that request.
        if (
            original
            and (verdict.risk == "unexplained" or self._keeps_own_ids(request, original, verdict.risk))
            and verdict.rule != "--hold"
            and _names(request) == _names(original.request)
            and self._guard.judge(original.request, original.cause_again).deliver
        ):
            return ""
        return verdict.risk or "unexplained"
