"""The controls that a visit has yet to try, in the order that loses the least."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from addon.guard import signs_out, sounds_harmful
from addon.hints.model import Field
from dedup import url_shape
from explorer.browser.view import Group
from explorer.task import State
from explorer.tried import Ticket, key_of
from explorer.words import says

# Ends a page that keeps making new controls.
_MOST_ACTIONS_ON_A_URL = 1500


class Turn(IntEnum):
    """Within one state, a control that may end the state comes after those that will not."""

    PLAIN = 0
    SUBMITS = 1
    HARMFUL = 2
    CLOSES = 3
    # From here on, only when no state has anything better.
    FAINT = 4
    HIDDEN = 5
    ENDS_THE_PAGE = 6


def _turn(group: Group) -> Turn:
    if group.gesture == "leave" or signs_out(group.words):
        return Turn.ENDS_THE_PAGE
    if group.hidden:
        return Turn.HIDDEN
    if group.faint:
        return Turn.FAINT
    if says("closes", group.words.label):
        return Turn.CLOSES
    if sounds_harmful(group.words):
        return Turn.HARMFUL
    return Turn.SUBMITS if group.submits else Turn.PLAIN


@dataclass(eq=False)
class Item:
    group: Group
    state: State  # in which it appeared
    url: str  # the address bar then
    index: int = 0  # the next member to try
    count: int = 1
    # A rejected form comes back for another attempt.
    attempt: int = 0
    complaints: list[str] = field(default_factory=list)
    first_fields: list[Field] | None = None

    @property
    def counters(self) -> tuple[str, str]:
        """Of barren tries: on any page, and on pages of this kind."""
        key, hidden = self.group.key, self.group.hidden
        return key_of(key, hidden), key_of(key, hidden, url_shape(self.url))

    @property
    def ticket(self) -> Ticket:
        group = self.group
        anywhere, on_this_kind = self.counters
        alone = self.count == 1 and self.index == 0
        limits = [
            (anywhere, 1 if alone and group.chrome else group.patience),
            (on_this_kind, 1 if alone else group.patience),
            (key_of(self.url), _MOST_ACTIONS_ON_A_URL),
        ]
        if group.hidden:  # forcing it is pointless once it has been used in the open
            limits.append((key_of(self.url, group.key, self.index, False), 1))
            limits.append((key_of(group.key, False), 1))
        return Ticket(key_of(self.url, group.key, self.index, group.hidden), tuple(limits))


class Agenda:
    def __init__(self) -> None:
        self._items: dict[Item, tuple[int, int, Turn]] = {}
        self._known: set[tuple[str, str, bool]] = set()
        self._batch = 0

    def __iter__(self) -> Iterator[Item]:
        return iter(list(self._items))

    def unknown(self, groups: Iterable[Group], state: State, url: str) -> list[Item]:
        fresh = [group for group in groups if (url, group.key, group.hidden) not in self._known]
        self._known.update((url, group.key, group.hidden) for group in fresh)
        return [Item(group, state, url, count=group.count) for group in fresh]

    def add(self, items: Iterable[Item]) -> None:
        """Later batches go first: what an action revealed is explored while it shows."""
        self._batch -= 1
        for item in items:
            turn = _turn(item.group)
            self._items[item] = (turn if turn >= Turn.FAINT else 0, self._batch, turn)

    def remove(self, item: Item) -> None:
        self._items.pop(item, None)

    def lateness(self, item: Item) -> int:
        return self._items[item][0]

    def next(self, present: dict[str, Group]) -> Item | None:
        def order(item: Item) -> tuple[bool, bool, int, int, Turn]:
            lateness, batch, turn = self._items[item]
            # Coming back costs a reload, so even a faint control is tried before its state is left.
            return turn is Turn.ENDS_THE_PAGE, not shows(present, item.group), lateness, batch, turn

        return min(self._items, key=order, default=None)


def shows(present: dict[str, Group], group: Group) -> bool:
    now = present.get(group.key)
    return now is not None and (group.hidden or not now.hidden)
