"""Chooses the pages that get a tab: a few of each sort, and all of a sort whose scripts add links."""

from collections import defaultdict
from dataclasses import dataclass, field

from dedup.structure import alike
from explorer.tasks.task import Task

_SAMPLE = 2


@dataclass
class _Sort:
    """Pages with the same scripts and a like structure."""

    structure: int | None
    sampled: int = 0
    adds_links: bool = False
    passed_over: list[Task] = field(default_factory=list)


class Rendering:
    def __init__(self) -> None:
        self._sorts: defaultdict[int, list[_Sort]] = defaultdict(list)
        self._sort_of: dict[str, _Sort] = {}

    def admits(self, task: Task, scripts: int) -> bool:
        """`scripts` is a digest of those on its page."""
        sorts = self._sorts[scripts]
        if (sort := next((each for each in sorts if alike(each.structure, task.structure)), None)) is None:
            sorts.append(sort := _Sort(task.structure))
        if sort.sampled >= _SAMPLE and not sort.adds_links:
            sort.passed_over.append(task)
            return False
        sort.sampled += 1
        self._sort_of[task.url] = sort
        return True

    def note_added_link(self, url: str) -> list[Task]:
        """Returns the pages that need a tab after all."""
        if (sort := self._sort_of.pop(url, None)) is None:
            return []
        sort.adds_links = True
        released, sort.passed_over = sort.passed_over, []
        return released
