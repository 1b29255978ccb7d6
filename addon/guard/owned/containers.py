"""Parameters that choose a project, a database or the like, each of which may number its records from 1."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote

from addon.guard.owned.naming import Naming, is_one_of, nouns
from addon.guard.parameters import leaf
from addon.protocol.creation import Creation
from dedup import Parameter
from dedup.urls import split_url


def _key(name: str) -> str:
    """The same for `project`, `projectId` and `issue[project_id]`."""
    return " ".join(noun for noun in nouns(leaf(name)) if noun not in ("name", "slug", "key"))


def _choices(naming: Naming) -> Iterator[Parameter]:
    given = naming.call.parameters.of("data", "filter", "reference")
    return (each for each in given if each.value and not naming.is_marked(each.value) and _key(each.name))


def containers_in(naming: Naming) -> list[Parameter]:
    return [each for each in _choices(naming) if is_one_of(_key(each.name), "container")]


def is_elsewhere(naming: Naming, creation: Creation, is_own_form: bool) -> bool:
    """Whether it chooses otherwise than the create and the record's own addresses did."""
    urls = [split_url(url) for url in (creation.url, creation.landing, creation.address) if url]
    pairs = [pair for _, _, query, _ in urls for pair in parse_qsl(query)]
    known = defaultdict(set)
    for name, value in (*pairs, *(each.partition("=")[::2] for each in creation.containers)):
        known[_key(name)].add(value)
    if any(each.value not in known.get(_key(each.name), [each.value]) for each in _choices(naming)):
        return True
    in_paths = {segment for _, path, _, _ in urls for segment in unquote(path).split("/")}
    return any(
        _key(each.name) not in known and each.value not in in_paths
        for each in containers_in(naming)
        if each.place == "query" or not is_own_form
    )
