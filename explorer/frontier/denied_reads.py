"""An API's links are fetched at once, maybe before any page has shown the token that its script sends."""

from collections import defaultdict

from dedup.urls import area_of
from explorer.tasks.task import Result, Task

_MOST_IN_AN_AREA = 1000


class DeniedReads:
    def __init__(self) -> None:
        self._denied: dict[str, list[Task]] = defaultdict(list)
        self._token_areas: set[str] = set()

    def learn(self, task: Task, result: Result) -> list[Task]:
        """Returns the tasks that are worth a second try, now that there is a token to lend them."""
        is_denied = task.lane == "fetch" and task.target.method == "GET" and result.is_denied
        if is_denied and (area := area_of(task.url)) not in self._token_areas:
            denied = self._denied[area]
            if len(denied) < _MOST_IN_AN_AREA:
                denied.append(task)
        self._token_areas |= result.token_areas
        return [each for area in result.token_areas for each in self._denied.pop(area, ())]
