"""Sorting rows into kinds with all the evidence of their spelling: first the routes, then the parameters."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Set

from dedup.combinations import Combinations, core, names_of
from dedup.fields import VALUE, Field, Fields
from dedup.routes import learn_routes
from dedup.siblings import DOZEN, WORDS, find_variables, holds_names
from dedup.spelling import FIELDS, INDEX, Kind, Row
from dedup.values import PLACEHOLDER

# A selector's values are judged like the pages of a section: only a great crowd of unfamiliar ones is data.
_AS_A_SECTION = "function"


def sort_into_kinds(rows: list[Row]) -> dict[Kind, list[int]]:
    """The indexes of each kind's rows, in no particular order."""
    kinds: dict[Kind, list[int]] = defaultdict(list)
    for route, on_route in learn_routes(rows):
        variants: dict[Fields, list[int]] = defaultdict(list)
        for row in on_route:
            variants[row[FIELDS]].append(row[INDEX])
        learned = _learn_values(variants) if len(variants) > 1 else {}
        folded = dict(_fold_combinations(set(learned.values()))) if len(learned) > DOZEN else {}
        for fields, indexes in variants.items():
            fields = learned.get(fields, fields)
            kinds[Kind(route, folded.get(fields, fields))] += indexes
    return kinds


def value_variables(name: str, role: str, values: Collection[str]) -> set[str]:
    """The variables among the words seen as one parameter's values."""
    numbers = all(value.isdigit() for value in values)
    return find_variables(_AS_A_SECTION if role == "selector" and not numbers else name, values)


def generalise(field: Field, variables: Set[str]) -> Field:
    """The field as data, if its value belongs to one of its parameter's variables."""
    word = WORDS[field.value]
    any_name = word.as_name in variables and field.role == "word" and holds_names(field.name)
    variable = word.as_name if any_name else word.variable(variables)
    if not variable:
        return field
    if PLACEHOLDER.fullmatch(variable):
        return Field(field.place, field.name, VALUE)
    return field._replace(value=variable)


def _learn_values(variants: Collection[Fields]) -> Mapping[Fields, Fields]:
    seen: dict[tuple[str, str, str], list[Field]] = defaultdict(list)
    for field in frozenset[Field]().union(*variants):
        if field.role in ("word", "selector"):
            seen[field.place, field.name, field.role].append(field)
    general: dict[Field, Field] = {}
    for (_, name, role), fields in seen.items():
        if variables := value_variables(name, role, {field.value for field in fields}):
            general.update((field, generalise(field, variables)) for field in fields)
    return {fields: frozenset(map(general.get, fields, fields)) for fields in variants}


def _fold_combinations(variants: set[Fields]) -> Iterator[tuple[Fields, Fields]]:
    """Each combination of options that adds nothing, with the fuller one that stands for it."""
    by_core: dict[Fields, list[Fields]] = defaultdict(list)
    for fields in sorted(variants, key=lambda fields: (-len(fields), sorted(fields))):
        by_core[core(fields)].append(fields)
    for family in by_core.values():
        combinations = Combinations()
        novelties = [combinations.add(fields) for fields in family]
        fullest: dict[object, Fields] = {}
        for fields, novelty in zip(family, novelties, strict=True):
            if combinations.is_worth_keeping(novelty):
                fullest.setdefault(names_of(fields), fields)
            else:
                yield fields, fullest.get(names_of(fields), family[0])
