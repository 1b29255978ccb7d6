"""The controls that a task has yet to try, in the order that needs the fewest reloads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from explorer.browser.observations import PageSnapshot
from explorer.tasks.action_trials import trial_of
from explorer.tasks.pending_action import PendingAction, Precedence, State, precedence_of
from explorer.tasks.yields import Trial, yield_after


@dataclass
class _Sighting:
    branch: tuple[int, tuple[str, ...]]
    openers: set[str] = field(default_factory=set)
    shown_by: str = ""


@dataclass
class _Queued:
    batch: int
    precedence: Precedence
    trial: Trial
    expected: float = 0


def _branch_of(state: State) -> tuple[int, tuple[str, ...]]:
    """Equal for states that differ in their last step alone."""
    return len(state.steps), tuple(step.key for step in state.steps[:-1])


class ActionQueue:
    def __init__(self) -> None:
        self._actions: dict[PendingAction, _Queued] = {}
        self._sightings: dict[tuple[str, str, bool], _Sighting] = {}
        self._batch = 0

    def __iter__(self) -> Iterator[PendingAction]:
        return iter(list(self._actions))

    def unseen(self, actions: Iterable[PendingAction]) -> list[PendingAction]:
        """Those not offered before. A dialog behind two buttons counts twice: it may act on either."""
        fresh = []
        for action in actions:
            branch = _branch_of(action.state)
            sighting = self._sightings.setdefault(
                (action.url, action.group.key, action.group.hidden), _Sighting(branch)
            )
            if sighting.branch == branch and not (sighting.openers and action.group.hidden):
                sighting.shown_by = action.opener
                if action.opener not in sighting.openers:
                    sighting.openers.add(action.opener)
                    fresh.append(action)
        return fresh

    def is_as_found(self, action: PendingAction) -> bool:
        """False when the control now shows because of another opener than the action's."""
        sighting = self._sightings.get((action.url, action.group.key, action.group.hidden))
        return (
            sighting is None
            or sighting.shown_by == action.opener
            or sighting.branch != _branch_of(action.state)
        )

    def add(self, actions: Iterable[PendingAction]) -> None:
        """Later batches go first: what an action revealed is explored while it shows."""
        self._batch -= 1
        for action in actions:
            self._actions[action] = _Queued(self._batch, precedence_of(action.group), trial_of(action))

    def update(self, action: PendingAction) -> None:
        """It has moved on to another member of its group."""
        self._actions[action].trial = trial_of(action)

    def remove(self, action: PendingAction) -> None:
        self._actions.pop(action, None)

    def trial(self, action: PendingAction) -> Trial:
        return self._actions[action].trial

    def appraised(self, yields: Sequence[float]) -> None:
        """Takes the yield of each action's trial, and drops those that have none."""
        for action, expected in zip(self, yields, strict=True):
            if expected:
                self._actions[action].expected = expected
            else:
                self.remove(action)

    def best_first(self) -> list[PendingAction]:
        return sorted(self, key=lambda action: -self._actions[action].expected)

    def net_yields(self, page: PageSnapshot, load_effort: float) -> dict[PendingAction, float]:
        """The yield of each action, less its share of the way back to its state."""
        states = defaultdict(list)
        net = {action: queued.expected for action, queued in self._actions.items()}
        for action in self._actions:
            if not page.shows(action.group):
                states[action.state.identity].append(action)
        for (_, steps), actions in states.items():
            is_near = any(key in page.controls for key, _ in steps)
            most = yield_after(len(steps) + (0 if is_near else load_effort), map(net.__getitem__, actions))
            net.update((action, min(net[action], most)) for action in actions)
        return net

    def first_of(self, actions: Iterable[PendingAction], page: PageSnapshot) -> PendingAction | None:
        def order(action: PendingAction) -> tuple[int, bool, int, Precedence]:
            queued = self._actions[action]
            late = max(queued.precedence, Precedence.CLOSES)
            return late, not page.shows(action.group), queued.batch, queued.precedence

        return min(actions, key=order, default=None)
