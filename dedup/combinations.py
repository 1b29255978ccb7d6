"""Telling when a route's optional parameters are being combined without end, as a shop's facets are."""

from typing import NamedTuple

from dedup.fields import Fields, ShapedParameter
from dedup.siblings import DOZEN
from dedup.words import is_command

_SPARE = 2 * DOZEN
_LEAST_FACETS = 3

Names = frozenset[tuple[str, str]]


class SeenCombinations(NamedTuple):
    field: bool
    """It has a parameter or a value that no earlier combination had."""
    names: bool
    """No earlier combination had this set of parameters."""


def core(fields: Fields) -> Fields:
    """The fields that choose the function, such as `action=edit` or `edit=…`. The others are its options."""
    return frozenset(
        each
        for each in fields
        if each.role in ("selector", "pinned") or (each.role == "data" and is_command(each.name))
    ) | {
        ShapedParameter(each.place, each.name)
        for each in fields
        if each.role == "word" and is_command(each.name)
    }


def names_of(fields: Fields) -> Names:
    return frozenset((each.place, each.name) for each in fields)


class Combinations:
    """The sets of parameters seen with one route and one function (see `core`)."""

    def __init__(self) -> None:
        self._fields: set[ShapedParameter] = set()
        self._names: set[tuple[str, str]] = set()
        self._facets: set[str] = set()
        self._name_sets: set[Names] = set()
        self._recombined = 0

    def add(self, fields: Fields) -> SeenCombinations:
        names = names_of(fields)
        novelty = SeenCombinations(not fields <= self._fields, names not in self._name_sets)
        self._recombined += not novelty.field
        self._fields |= fields
        self._names |= names
        self._facets.update(each.name for each in fields if each.role == "word")
        if not self._has_too_many_name_sets():
            self._name_sets.add(names)
        return novelty

    def is_worth_keeping(self, novelty: SeenCombinations) -> bool:
        if novelty.field or self._recombined <= _SPARE:
            return True
        return not self._has_too_many_name_sets() and (novelty.names or len(self._facets) < _LEAST_FACETS)

    def _has_too_many_name_sets(self) -> bool:
        """Whether there are far more sets of names than names, which only facets produce."""
        return len(self._name_sets) > DOZEN + len(self._names)
