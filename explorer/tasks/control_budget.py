"""What has been tried already, by any tab: a control is sampled until it stops giving anything new."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple, Protocol


def key_of(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


class Trial(NamedTuple):
    """One try of one control."""

    slot: str  # can be taken once
    limits: tuple[tuple[str, int], ...]  # counters of unproductive tries in a row, each with its patience


class ControlBudget(Protocol):
    async def open(self, trials: Sequence[Trial], owner: int) -> list[bool]:
        """Which tries are still worth making. A task that is run again gets its own slots back."""

    async def claim(self, trial: Trial, owner: int) -> bool: ...

    async def release(self, trial: Trial) -> None: ...

    async def score(self, unproductive: Iterable[str], productive: Iterable[str] = ()) -> None:
        """Adds one to the `unproductive` counters, and starts the `fruitful` ones again."""


class LocalBudget:
    def __init__(self, values: Iterable[tuple[str, int]] = ()) -> None:
        self._values = dict(values)
        self._unsaved: set[str] = set()
        self.refused: set[str] = set()  # the slots that a limit closed

    async def open(self, trials: Sequence[Trial], owner: int) -> list[bool]:
        return [self._is_open(trial, owner) for trial in trials]

    async def claim(self, trial: Trial, owner: int) -> bool:
        if free := self._is_open(trial, owner):
            self._set(trial.slot, owner)
        return free

    async def release(self, trial: Trial) -> None:
        self._values.pop(trial.slot, None)
        self._unsaved.add(trial.slot)

    async def score(self, unproductive: Iterable[str], productive: Iterable[str] = ()) -> None:
        for counter in unproductive:
            self._set(counter, self._values.get(counter, 0) + 1)
        for counter in productive:
            self._set(counter, 0)

    def take_changes(self) -> dict[str, int | None]:
        changes = {key: self._values.get(key) for key in self._unsaved}
        self._unsaved = set()
        return changes

    def _is_open(self, trial: Trial, owner: int) -> bool:
        if (taken_by := self._values.get(trial.slot)) is not None:
            return taken_by == owner
        within = all(self._values.get(counter, 0) < patience for counter, patience in trial.limits)
        (self.refused.discard if within else self.refused.add)(trial.slot)
        return within

    def _set(self, key: str, value: int) -> None:
        self._values[key] = value
        self._unsaved.add(key)
