"""The paths that tabs have really read, from which a guess gets the values that its script left open."""

import re

from dedup import url_shape
from dedup.urls import split_url

# What the reader of scripts puts for a value that it does not know.
_SAMPLE = re.compile(r"1|gillnet|0{8}-0{4}-4000-8000-0{11}1")
_MOST_NODES = 50_000

_Node = dict[str, "_Node"]


def has_samples(url: str) -> bool:
    return any(map(_SAMPLE.fullmatch, split_url(url)[1].split("/")))


def _is_record(segment: str) -> bool:
    return "{" in url_shape(f"http://site/records/{segment}")


class RealPaths:
    def __init__(self) -> None:
        self.size = 0
        self._sites: _Node = {}

    def learn(self, url: str) -> None:
        site, path, _, _ = split_url(url)
        node = self._sites
        for segment in (site, *path.strip("/").split("/")) if self.size < _MOST_NODES else ():
            self.size += segment not in node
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
            if segment not in node and _SAMPLE.fullmatch(segment):
                segment = segments[index] = _value_in(node, segments[index + 1 :]) or segment
            node = node.get(segment, {})
        return site + "/".join(segments) + url[len(site) + len(path) :]


def _value_in(node: _Node, rest: list[str]) -> str:
    """A word may as well name a function, unless the guess goes on below it as real paths do."""
    for value, below in node.items() if rest else ():
        if rest[0] in below:
            return value
    busiest = max(node, key=lambda value: len(node[value]), default="")
    if rest and busiest and len(node[busiest]) >= min(len(node), 2):
        return busiest
    return next(filter(_is_record, node), "")
