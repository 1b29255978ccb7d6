"""Decides which of a task's actions are worth doing now, and so when its tab leaves the page."""

import math
from collections.abc import Mapping, Sequence

from explorer.tasks.pending_action import PendingAction
from explorer.tasks.task import Task

ACTIONS_A_TASK = 60
# What a script only spells out waits for the first task, which shows where the API and the views are.
_ACTIONS_OF_THE_FIRST_TASK = 15
# Coming back costs a load, so a tab stays for actions that promise this share of what another task does.
_STAYS_FOR = 0.5
# Among those that promise this share of the page's best, the order is that of the fewest reloads.
_NEARLY_BEST = 0.3


class Stay:
    def __init__(self, task: Task) -> None:
        self.load_effort = task.load_effort  # of getting back to the page later
        self.is_finding = True  # until a try finds no function
        self._is_follow_up = bool(task.actions)
        self._chosen_for = math.inf  # the yield that a follow-up began with
        self._most_tries = ACTIONS_A_TASK if task.depth or task.round else _ACTIONS_OF_THE_FIRST_TASK
        self._tries = self._spare_tries = 0

    def worth_doing(
        self, yields: Mapping[PendingAction, float], shown: Sequence[PendingAction], best_waiting: float
    ) -> list[PendingAction]:
        """Asked before each try. `shown` are the actions that need no way back."""
        best = max(yields.values(), default=0)
        if self._is_follow_up and not self._tries:
            self._chosen_for = best
        elsewhere = 0 if self.is_finding else min(best_waiting, self._chosen_for)
        least = max(elsewhere * _STAYS_FOR, best * _NEARLY_BEST)
        wanted = [each for each in yields if yields[each] >= least] if self._tries < self._most_tries else []
        self._tries += 1
        # What a write has revealed may not show a second time.
        wanted += (
            each for each in shown if each.state.follows_write and yields[each] >= least * _NEARLY_BEST
        )
        if not wanted and len(shown) == len(yields) <= self.load_effort / 2 - self._spare_tries:
            self._spare_tries += 1  # so few that they are not worth another load
            return list(shown)
        return wanted
