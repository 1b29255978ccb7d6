"""Turns the paths of a script's router table into addresses, going by the views that pages have linked to."""

import re
from collections import Counter, defaultdict

from addon.protocol.page_model import SAMPLE
from dedup import url_shape
from dedup.urls import is_route, origin, path_of
from explorer.frontier.real_paths import RealPaths

_LEAST_VOTES = 2
_MOST_VIEWS = 500


def _without_parameters(url: str) -> str:
    address, _, fragment = url.partition("#")
    route = f"#{fragment.partition('?')[0]}" if is_route(fragment) else ""
    return (address.partition("?")[0] + route).rstrip("/")


def _split(url: str) -> tuple[str, str]:
    """Where a guess has its router's path, and that path."""
    address, mark, route = re.split(r"(#!?|$)", url, maxsplit=1)
    return (address + mark, route) if mark else (origin(url), path_of(url))


def _pattern_of(path: str) -> str:
    return "/".join("[^/#]+" if SAMPLE.fullmatch(each) else re.escape(each) for each in path.split("/"))


class RouterPaths:
    """A router's base is set far from its table: code says /users/:id, and a link /console/#/users/7."""

    def __init__(self, api: RealPaths) -> None:
        self._api = api
        self._views: dict[str, str] = {}  # one of each shape
        self._tables: dict[str, set[str]] = defaultdict(set)  # by script
        self._bases: dict[str, str] = {}  # likewise
        self._real_paths: dict[str, RealPaths] = {}  # by base

    @property
    def size(self) -> int:
        return len(self._views) if self._tables else 0

    def learn_view(self, url: str) -> None:
        if len(self._views) < _MOST_VIEWS:
            self._views.setdefault(url_shape(view := _without_parameters(url)), view)

    def learn_route(self, url: str, script: str) -> None:
        path = _split(url)[1]
        if not all(map(SAMPLE.fullmatch, path.split("/")[1:])):  # it would match anything
            self._tables[script].add(path)

    def update(self) -> None:
        self._real_paths.clear()
        for script in self._tables.keys() - self._bases.keys():
            table = re.compile("(?:{})$".format("|".join(map(_pattern_of, self._tables[script]))))
            found = (table.search(view, len(origin(view))) for view in self._views.values())
            for base, votes in Counter(each.string[: each.start()] for each in found if each).most_common(1):
                if votes >= _LEAST_VOTES:
                    self._bases[script] = base

    def address(self, url: str, script: str) -> str:
        """With the base, and with the values that are known by now."""
        base, path = _split(url)
        base, site = self._bases.get(script, base), origin(url)
        if base not in self._real_paths:
            self._real_paths[base] = RealPaths()
            for view in self._views.values():
                if view.startswith(f"{base}/"):
                    self._real_paths[base].learn(site + view.removeprefix(base))
        return base + self._api.fill(self._real_paths[base].fill(site + path)).removeprefix(site)
