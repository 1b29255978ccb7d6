"""A form within somebody's record need not be sent if a record of ours has the same page.

What it adds there goes with our record, and moves no counter or history of theirs.
"""

from collections import defaultdict
from collections.abc import Iterator

from addon.guard.owned.naming import nouns
from addon.guard.words import phrase
from addon.protocol.creation import Creation
from dedup.urls import split_url
from dedup.values import value_type

Path = tuple[str, ...]  # an origin, and the segments after it


def _path(url: str) -> Path:
    origin, path, _, _ = split_url(url.lower())
    return origin, *filter(None, path.split("/"))


class Homes:
    """The addresses of our records, and the pages that were seen below them."""

    def __init__(self) -> None:
        self._keys: dict[Path, str] = {}
        self._pages: defaultdict[Path, set[Path]] = defaultdict(set)
        self._starts: tuple[str, ...] = ()

    def note_record(self, creation: Creation) -> None:
        path, values = _path(creation.address), {id.value for id in creation.ids}
        if end := max((at for at, segment in enumerate(path) if segment in values), default=0):
            self._keys[path[: end + 1]] = creation.key
            self._starts = tuple(map("/".join, self._keys))
            self.note_url(creation.address)

    def note_url(self, url: str) -> None:
        if self._starts and url.lower().startswith(self._starts):
            path = _path(url)
            for home in self._keys:
                if path[: len(home)] == home:
                    self._pages[home].add(path[len(home) :])

    def with_form(self, page: str, action: str, marker: str) -> Iterator[str]:
        """The keys of our records that have this page, if it and its form belong to somebody's."""
        path, sent_to = _path(page), _path(action)
        if marker in "/".join(path) or any(path[: len(home)] == home for home in self._keys):
            return
        for home, key in self._keys.items():
            theirs, rest = path[: len(home)], path[len(home) :]
            is_within = sent_to[: len(home)] == theirs and len(sent_to) > len(home)
            if is_within and rest in self._pages[home] and _is_sibling(theirs, home, rest):
                yield key


def _is_sibling(theirs: Path, home: Path, rest: Path) -> bool:
    if kind := value_type(home[-1]):
        return theirs[:-1] == home[:-1] and value_type(theirs[-1]) == kind
    if not nouns(theirs[-1]):  # as in /notes/new
        return False
    if phrase(home[-2]).ends_with("plural") and len(home) > 2:
        return theirs[:-1] == home[:-1]
    # What stands before a name may be its owner. Then only the page below it shows the two to be alike.
    return theirs[0] == home[0] and theirs[:-2] == home[:-2] and any(map(nouns, rest))
