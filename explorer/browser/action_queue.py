"""The controls that a visit has yet to try, in the order that loses the least."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from explorer.tasks.agent_reports import ControlGroup
from explorer.tasks.pending_action import PendingAction, State, Turn, turn_of


@dataclass
class _Met:
    way: tuple[int, tuple[str, ...]]
    openers: set[str] = field(default_factory=set)
    shown_by: str = ""


def _way_to(state: State) -> tuple[int, tuple[str, ...]]:
    """Equal for states that differ in their last step alone."""
    return len(state.steps), tuple(step.key for step in state.steps[:-1])


def shows(present: dict[str, ControlGroup], group: ControlGroup) -> bool:
    now = present.get(group.key)
    return now is not None and (group.hidden or not now.hidden)


class ActionQueue:
    def __init__(self) -> None:
        self._items: dict[PendingAction, tuple[int, Turn]] = {}
        self._met: dict[tuple[str, str, bool], _Met] = {}
        self._batch = 0

    def __iter__(self) -> Iterator[PendingAction]:
        return iter(list(self._items))

    def unmet(self, items: Iterable[PendingAction]) -> list[PendingAction]:
        """A dialog behind two neighbouring buttons is met twice, since it may act on either."""
        fresh = []
        for item in items:
            way = _way_to(item.state)
            met = self._met.setdefault((item.url, item.group.key, item.group.hidden), _Met(way))
            if met.way == way and not (met.openers and item.group.hidden):
                met.shown_by = item.opener
                if item.opener not in met.openers:
                    met.openers.add(item.opener)
                    fresh.append(item)
        return fresh

    def is_as_found(self, item: PendingAction) -> bool:
        """False when the control now shows because of another opener than the item's."""
        met = self._met.get((item.url, item.group.key, item.group.hidden))
        return met is None or met.shown_by == item.opener or met.way != _way_to(item.state)

    def add(self, items: Iterable[PendingAction]) -> None:
        """Later batches go first: what an action revealed is explored while it shows."""
        self._batch -= 1
        self._items.update((item, (self._batch, turn_of(item.group))) for item in items)

    def remove(self, item: PendingAction) -> None:
        self._items.pop(item, None)

    def turn(self, item: PendingAction) -> Turn:
        return self._items[item][1]

    def next(self, present: dict[str, ControlGroup], latest: Turn) -> PendingAction | None:
        def order(item: PendingAction) -> tuple[int, bool, int, Turn]:
            batch, turn = self._items[item]
            return max(turn, Turn.CLOSES), not shows(present, item.group), batch, turn

        return min(
            (item for item, (_, turn) in self._items.items() if turn <= latest), key=order, default=None
        )
