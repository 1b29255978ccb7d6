"""What has been tried already, by any tab, and what another try is worth."""

from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple, Protocol

from explorer.tasks.yields import Gain, Trial, Yields


def key_of(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


class Appraisal(NamedTuple):
    yields: list[float]  # of each trial; 0 if it is not to be made
    best_waiting: float = 0  # the yield of the task that a free tab would get


class ControlBudget(Protocol):
    async def appraise(self, trials: Sequence[Trial], owner: int) -> Appraisal:
        """A task that is run again gets its own slots back."""

    async def claim(self, trial: Trial, owner: int) -> bool: ...

    async def release(self, trial: Trial) -> None: ...

    async def score(self, trial: Trial, gain: Gain) -> None: ...


class LocalBudget:
    def __init__(self, counters: Iterable[tuple[str, int]] = ()) -> None:
        self.yields = Yields(counters)  # a slot's counter is its owner
        self.best_waiting: Callable[[], float] = float  # the frontier knows
        self.refused: set[str] = set()  # the slots that a limit closed

    async def appraise(self, trials: Sequence[Trial], owner: int) -> Appraisal:
        return Appraisal([self.worth(trial, owner) for trial in trials], self.best_waiting())

    def worth(self, trial: Trial, owner: int) -> float:
        return self.yields.expected(trial) if self._is_open(trial, owner) else 0

    async def claim(self, trial: Trial, owner: int) -> bool:
        if free := self._is_open(trial, owner):
            self.yields.set(trial.slot, owner)
            self.yields.begin(trial)
        return free

    async def release(self, trial: Trial) -> None:
        self.yields.set(trial.slot, None)

    async def score(self, trial: Trial, gain: Gain) -> None:
        self.yields.learn(trial, gain)

    def take_changes(self) -> dict[str, int | None]:
        changed, self.yields.changed = self.yields.changed, set()
        return {key: self.yields.counters.get(key) for key in changed}

    def _is_open(self, trial: Trial, owner: int) -> bool:
        if (taken_by := self.yields.counters.get(trial.slot)) is not None:
            return taken_by == owner
        spent = self.yields.is_spent(trial)
        (self.refused.add if spent else self.refused.discard)(trial.slot)
        return not spent
