"""The log's dedup."""

from collections.abc import Sequence
from dataclasses import dataclass

from dedup.bodies import parameters
from dedup.request import Request
from dedup.rules import Rules
from dedup.urls import url_shape


@dataclass(frozen=True, slots=True)
class Observation:
    request: Request
    status: int = 0
    delivered: bool = True
    structure: int | None = None


@dataclass(frozen=True, slots=True)
class Group:
    template: str
    kept: int
    members: list[int]
    variables: tuple[int, ...]
    """Indexes into the path's segments: in /a/7, the 7 is at 1."""


def kind(request: Request) -> tuple[str, ...]:
    return request.method, url_shape(request.url), *sorted({each.name for each in parameters(request)})


def group(observations: Sequence[Observation], rules: Rules) -> list[Group]:
    kinds: dict[tuple[str, ...], list[int]] = {}
    for index, observation in enumerate(observations):
        kinds.setdefault(kind(observation.request), []).append(index)
    return [Group(key[1], members[0], members, ()) for key, members in kinds.items()]
