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
    first_text: str | None = None
    opener: str = field(init=False)  # the key of the control that revealed it

    def __post_init__(self) -> None:
        self.opener = self.state.steps[-1].key if self.state.steps else ""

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
            limits.append((key_of(self.url, group.key, self.index, False, ""), 1))
            limits.append((key_of(group.key, False), 1))
        slot = key_of(self.url, group.key, self.index, group.hidden, "" if group.hidden else self.opener)
        return Ticket(slot, tuple(limits))


@dataclass
class _Met:
    way: tuple[int, tuple[str, ...]]
    openers: set[str] = field(default_factory=set)
    shown_by: str = ""


def _way_to(state: State) -> tuple[int, tuple[str, ...]]:
    """Equal for states that differ in their last step alone."""
    return len(state.steps), tuple(step.key for step in state.steps[:-1])


class Agenda:
    def __init__(self) -> None:
        self._items: dict[Item, tuple[int, int, Turn]] = {}
        self._met: dict[tuple[str, str, bool], _Met] = {}
        self._batch = 0

    def __iter__(self) -> Iterator[Item]:
        return iter(list(self._items))

    def unknown(self, groups: Iterable[Group], state: State, url: str) -> list[Item]:
        """Those not met before. A dialog behind two buttons counts twice, since it may act on either."""
        fresh = []
        for item in (Item(group, state, url, count=group.count) for group in groups):
            met = self._met.setdefault((url, item.group.key, item.group.hidden), _Met(_way_to(state)))
            if met.way == _way_to(state) and not (met.openers and item.group.hidden):
                met.shown_by = item.opener
                if item.opener not in met.openers:
                    met.openers.add(item.opener)
                    fresh.append(item)
        return fresh

    def is_as_found(self, item: Item) -> bool:
        """False when the control now shows because of another opener than the item's."""
        return self._met[item.url, item.group.key, item.group.hidden].shown_by == item.opener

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
