"""The paths that tabs have really read, from which a guess gets the values that its script left open."""

from addon.protocol.page_model import SAMPLE
from dedup import url_shape
from dedup.urls import is_route, split_url
from dedup.vocabulary import words_of

_MOST_NODES = 50_000
_MANY_PATHS = 6  # below a word, which then is a likelier name than an id beside it

_Node = dict[str, "_Node"]


def has_samples(url: str) -> bool:
    _, path, _, fragment = split_url(url)
    return any(map(SAMPLE.fullmatch, f"{path}/{fragment if is_route(fragment) else ''}".split("/")))


def _is_record(segment: str) -> bool:
    return "{" in url_shape(f"http://site/records/{segment}")


def _resource(segment: str) -> str:
    """`default-groups` holds groups."""
    return "".join(words_of(segment)[-1:]) or segment


class RealPaths:
    def __init__(self) -> None:
        self.size = 0
        self._sites: _Node = {}
        self._records: dict[tuple[str, str], str] = {}  # an id for each site and resource

    def learn(self, url: str) -> None:
        site, path, _, _ = split_url(url)
        node = self._sites
        segments = (site, *path.strip("/").split("/")) if self.size < _MOST_NODES else ()
        for parent, segment in zip(("", *segments), segments, strict=False):
            if segment not in node:
                self.size += 1
                if parent not in ("", site) and _is_record(segment) and not _is_record(parent):
                    self._records.setdefault((site, _resource(parent)), segment)
            node = node.setdefault(segment, {})

    def has_top(self, url: str) -> bool:
        """Whether a real path begins with the same segment."""
        site, path, _, _ = split_url(url)
        return path.lstrip("/").partition("/")[0] in self._sites.get(site, {})

    def fill(self, url: str) -> str:
        """/shops/1/users/1/cart becomes /shops/acme/users/42/cart, once /shops/acme/users/42 is known."""
        site, path, _, _ = split_url(url)
        node, segments = self._sites.get(site, {}), path.split("/")
        for index, segment in enumerate(segments[1:], 1):
            if segment not in node and SAMPLE.fullmatch(segment):
                # /users/7/groups/1 takes its id from /groups/42, if no group of that user is known.
                elsewhere = self._records.get((site, _resource(segments[index - 1])), segment)
                segment = segments[index] = _value_in(node, segments[index + 1 :]) or elsewhere
            node = node.get(segment, {})
        return site + "/".join(segments) + url[len(site) + len(path) :]


def _value_in(node: _Node, rest: list[str]) -> str:
    """A word may as well name a function, unless the guess goes on below it as real paths do."""
    for value, below in node.items() if rest else ():
        if rest[0] in below:
            return value
    busiest = max(node, key=lambda value: len(node[value]), default="")
    record = max(filter(_is_record, node), key=lambda value: len(node[value]), default="")
    least = _MANY_PATHS if record else min(len(node), 2)
    return busiest if rest and busiest and len(node[busiest]) >= least else record
