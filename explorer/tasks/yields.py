"""The scheduler's one model: how many new functions a try is expected to give for its effort.

Effort is counted, not timed, so that a busy machine explores in the same order. One click is one unit.
"""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

log = logging.getLogger(__name__)

Counters = tuple[tuple[str, int], ...]

FUNCTION = 1.0  # the finds that a new kind of request counts as
LEAD = 0.03  # and those of a new link, parameter or control, which may lead to one

_LESS_NOVEL = 0.3  # for each step from the most telling trait to a plain repeat
_PRIOR_EFFORT = 25  # a prior weighs as much as what this effort has given
_REMEMBERED_FINDS = 20
# The crawl is exhausted when about this much effort has given fewer finds than this.
_RECENT_EFFORT = 1000
_LEAST_RECENT_FINDS = 5
_MOST_RECENT_FINDS = 4.0 * _LEAST_RECENT_FINDS  # a rich start must not prolong a poor end
_LEAST_LATE_YIELD = _LEAST_RECENT_FINDS / _RECENT_EFFORT / 2


class Trial(NamedTuple):
    """One try of a page or a control, as the model sees it. Its counters count fruitless tries in a row."""

    slot: str  # can be taken once
    limits: Counters = ()  # it is left out once one of these counters has reached its number
    tallies: tuple[str, ...] = ()  # counters that every try adds to, fruitful or not
    kind: str = ""  # tries of one kind, and equally novel, are expected to give alike
    prior: float = 0  # finds for each unit of effort, if all about it is new
    # What could be new about it, in groups from the most telling. The last group only tells samples apart.
    traits: tuple[tuple[str, ...], ...] = ()
    neighbours: Counters = ()  # tries like it or near it; each number halves what is expected
    control: str = ""  # the counter of its own control
    way: tuple[str, ...] = ()  # those of the controls that led to it, which share in a find
    covers: tuple[str, ...] = ()  # traits of other trials that are no longer new after this one


class Gain(NamedTuple):
    finds: float = 0
    effort: float = 0


@dataclass
class KindFinds:
    """The finds of one kind of try, beside those that the priors foretold."""

    finds: float = 0
    foretold: float = 0

    def correction(self, prior: float) -> float:
        weight = _PRIOR_EFFORT * max(prior, LEAD / 3)
        return (self.finds + weight) / (self.foretold + weight)

    def add(self, finds: float, foretold: float) -> None:
        kept = 0.5 if max(self.finds, self.foretold) > _REMEMBERED_FINDS else 1
        self.finds, self.foretold = kept * self.finds + finds, kept * self.foretold + foretold


class Yields:
    def __init__(self, counters: Iterable[tuple[str, int]] = ()) -> None:
        self.counters = dict(counters)  # a trait has been tried if it is here
        self.changed: set[str] = set()
        self.effort = 0.0  # of all tries so far
        self.version = 0  # grows whenever what is expected may have changed
        self._kinds: dict[tuple[str, int], KindFinds] = defaultdict(KindFinds)
        self._last_kind: dict[str, KindFinds] = {}  # of each control, until it has shared in a find
        self._running: dict[str, tuple[int, float]] = {}  # by slot: the novelty and the prior, as it began
        self._recent_finds = _MOST_RECENT_FINDS  # so that a small site is never exhausted

    def expected(self, trial: Trial) -> float:
        novelty = self._novelty(trial)
        correction = self._kinds[trial.kind, novelty].correction(trial.prior * _LESS_NOVEL**novelty)
        return self._prior(trial, novelty) * correction

    def is_spent(self, trial: Trial) -> bool:
        """Whether its limits are reached, or it promises little and the crawl has little left to find."""
        if any(self.counters.get(counter, 0) >= limit for counter, limit in trial.limits):
            return True
        if self._recent_finds >= _LEAST_RECENT_FINDS or not trial.traits:
            return False
        novelty = self._novelty(trial)
        return novelty >= len(trial.traits) - 1 or (novelty > 0 and self.expected(trial) < _LEAST_LATE_YIELD)

    def begin(self, trial: Trial) -> None:
        """Its traits are no longer new, so that no other tab picks its twin meanwhile."""
        novelty = self._novelty(trial)
        # The retry of a refused form is the same try.
        self._running.setdefault(trial.slot, (novelty, self._prior(trial, novelty)))
        self.note_tried(chain(*trial.traits, trial.covers))

    def note_tried(self, traits: Iterable[str]) -> None:
        for trait in traits:
            if trait not in self.counters:
                self.set(trait, 0)

    def learn(self, trial: Trial, gain: Gain) -> None:
        self.version += 1
        self.effort += gain.effort
        if (running := self._running.pop(trial.slot, None)) and gain.effort:
            novelty, prior = running
            self._last_kind[trial.control] = kind = self._kinds[trial.kind, novelty]
            kind.add(gain.finds, prior * gain.effort)
            log.debug(
                "yield of %s, novelty %d: prior %.4f, finds %.2f, effort %.1f", trial.kind, *running, *gain
            )
        is_find = gain.finds >= FUNCTION  # a lead may come to nothing
        recent = self._recent_finds * (1 - 1 / _RECENT_EFFORT) ** gain.effort + gain.finds * is_find
        self._recent_finds = min(recent, _MOST_RECENT_FINDS)
        for counter in {*dict(trial.limits), *trial.tallies}:
            self._count(counter, bool(gain.finds) and counter not in trial.tallies)
        for counter in (*dict(trial.neighbours), *(trial.way if is_find else ())):
            self._count(counter, is_find)
        for control in trial.way if is_find else ():
            if opener := self._last_kind.pop(control, None):
                opener.add(FUNCTION / len(trial.way), 0)

    def set(self, counter: str, value: int | None) -> None:
        self.changed.add(counter)
        self.version += 1
        if value is None:
            self.counters.pop(counter, None)
        else:
            self.counters[counter] = value

    def _count(self, counter: str, fruitful: bool) -> None:
        self.set(counter, 0 if fruitful else self.counters.get(counter, 0) + 1)

    def _novelty(self, trial: Trial) -> int:
        """The place of the first group with a new trait."""
        for place, group in enumerate(trial.traits):
            for trait in group:
                if trait not in self.counters:
                    return place
        return len(trial.traits)

    def _prior(self, trial: Trial, novelty: int) -> float:
        dryness = sum(self.counters.get(counter, 0) / half for counter, half in trial.neighbours)
        # A page with thirty new controls promises more than a page with one.
        new = 1 if novelty or not trial.traits else sum(each not in self.counters for each in trial.traits[0])
        return trial.prior * _LESS_NOVEL**novelty * (1 + math.log10(new)) / (1 + dryness)


def yield_after(setup: float, yields: Iterable[float]) -> float:
    """The most that some of these actions give for each unit, when it takes `setup` to get to them."""
    best = finds = 0.0
    for count, each in enumerate(sorted(yields, reverse=True), 1):
        finds += each
        best = max(best, finds / (setup + count))
    return best
