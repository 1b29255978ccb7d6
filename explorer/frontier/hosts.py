"""Which hosts are down. Their tasks wait meanwhile; engine/outages.py finds out when they are back."""

import asyncio

from dedup.urls import origin
from explorer.tasks.task import Task


class Hosts:
    def __init__(self) -> None:
        self.suspects: asyncio.Queue[str] = asyncio.Queue()  # origins on which a request has failed
        self.last_answered: dict[str, str] = {}  # a URL of each origin
        self._set_aside: dict[str, list[Task]] = {}
        self._given_up: set[str] = set()

    def suspect(self, *urls: str) -> None:
        for site in set(map(origin, urls)) - self._given_up:
            self.suspects.put_nowait(site)

    def note_answer(self, url: str) -> None:
        self.last_answered[origin(url)] = url

    def pause(self, site: str) -> None:
        self._set_aside.setdefault(site, [])

    def end_pause(self, site: str, *, give_up: bool = False) -> list[Task]:
        """Returns the tasks that have waited."""
        if give_up:
            self._given_up.add(site)
        return self._set_aside.pop(site, [])

    def sets_aside(self, task: Task) -> bool:
        if waits := bool(self._set_aside) and origin(task.url) in self._set_aside:
            self._set_aside[origin(task.url)].append(task)
        return waits

    def is_given_up(self, task: Task) -> bool:
        return bool(self._given_up) and origin(task.url) in self._given_up
