"""The controls that a task has yet to try, in the order that needs the fewest reloads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from explorer.browser.observations import PageSnapshot
from explorer.tasks.pending_action import PendingAction, Precedence, State, precedence_of


@dataclass
class _Sighting:
    branch: tuple[int, tuple[str, ...]]
    openers: set[str] = field(default_factory=set)
    shown_by: str = ""


def _branch_of(state: State) -> tuple[int, tuple[str, ...]]:
    """Equal for states that differ in their last step alone."""
    return len(state.steps), tuple(step.key for step in state.steps[:-1])


class ActionQueue:
    def __init__(self) -> None:
        self._actions: dict[PendingAction, tuple[int, Precedence]] = {}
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
        self._actions.update((action, (self._batch, precedence_of(action.group))) for action in actions)

    def remove(self, action: PendingAction) -> None:
        self._actions.pop(action, None)

    def next(self, page: PageSnapshot, latest: Precedence) -> PendingAction | None:
        def order(action: PendingAction) -> tuple[int, bool, int, Precedence]:
            batch, precedence = self._actions[action]
            return max(precedence, Precedence.CLOSES), not page.shows(action.group), batch, precedence

        return min(
            (action for action, (_, precedence) in self._actions.items() if precedence <= latest),
            key=order,
            default=None,
        )
