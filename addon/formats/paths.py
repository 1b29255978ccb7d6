"""Where the variables are in a request's path."""

from typing import NamedTuple

from msgspec.structs import replace

from addon.protocol.records import Entry
from dedup.urls import canonical_path, split_url


class PathPart(NamedTuple):
    text: str
    variable: bool = False
    suffix: str = ""  # what follows a variable, such as .html


def segments(entry: Entry) -> list[PathPart]:
    """For /items/7.html: the fixed part "items", and the variable "7" with the suffix ".html"."""
    path = split_url(entry.record.url)[1]
    if entry.variables and ("/." in path or "/(" in path):  # the route was learned without these segments
        path = canonical_path(path)
    shapes = split_url(entry.template)[1].split("/")[1:]
    found = []
    for index, text in enumerate(path.split("/")[1:]):
        if index in entry.variables:
            value = text.partition(";")[0].removesuffix("".join(shapes[index : index + 1]).rpartition("}")[2])
            found.append(PathPart(value, True, text[len(value) :]))
        else:
            found.append(PathPart(text))
    return found


def marked_url(entry: Entry, url: str) -> str:
    """`url`, a respelling of the entry's, with sqlmap's `*` after each variable: /items/7*.html?tab=2."""
    origin, _, query, _ = split_url(url)
    parts = segments(replace(entry, record=replace(entry.record, url=url)))
    path = "".join(f"/{text}{'*' * variable}{suffix}" for text, variable, suffix in parts)
    return origin + path + (query and f"?{query}")
