"""Sorting rows into kinds with all the evidence of their spelling: first the routes, then the parameters."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from dedup.combinations import Combinations, core, names_of
from dedup.fields import VALUE, Fields, Role, ShapedParameter
from dedup.memo import interner
from dedup.routes import learn_routes
from dedup.siblings import DOZEN, WORDS, Standing, find_variables, holds_names
from dedup.spelling import FIELDS, INDEX, Kind, Row
from dedup.values import NAME, PLACEHOLDER
from dedup.words import is_command

# A selector's values are judged like the pages of a section: only a great crowd of unfamiliar ones is data.
_AS_A_SECTION = "function"
# The variable of a parameter that takes ordinary words, those of the vocabulary among them.
_ANY_WORD = "{word}"


class Sorting(NamedTuple):
    kinds: dict[Kind, list[int]]
    """The indexes of each kind's rows, in no particular order."""
    folded: set[int]
    """Rows that only recombine options, and so cannot stand for their kind."""


def sort_into_kinds(rows: list[Row]) -> Sorting:
    sorting = Sorting(defaultdict(list), set())
    for route, on_route in learn_routes(rows):
        spelt = set(map(itemgetter(FIELDS), on_route))
        if len(spelt) == 1:
            sorting.kinds[Kind(route, spelt.pop())] += map(itemgetter(INDEX), on_route)
            continue
        learned = learn_values(spelt)
        variants: dict[Fields, list[int]] = defaultdict(list)
        for row in on_route:
            variants[learned[row[FIELDS]]].append(row[INDEX])
        fuller = dict(_fold_combinations(set(variants))) if len(spelt) > DOZEN else {}
        for fields, indexes in variants.items():
            sorting.kinds[Kind(route, fuller.get(fields, fields))] += indexes
            if fields in fuller:
                sorting.folded.update(indexes)
    return sorting


def value_variables(fields: Collection[ShapedParameter], verbs: Counter[str]) -> set[str]:
    """The variables among one parameter's words. `verbs` counts the verb-named parameters that take each."""
    name, values = next(iter(fields)).name, {field.value for field in fields}
    selects = all(field.role == "selector" for field in fields) and not all(map(str.isdigit, values))
    variables = find_variables(_AS_A_SECTION if selects else name, values)
    if NAME in variables and not selects:
        familiar = sum(WORDS[value].standing is Standing.FAMILIAR for value in values)
        if holds_names(name) or familiar > DOZEN:
            variables.add(_ANY_WORD)
    # In `?edit=orders` the name is the function. So it is in `?view=orders` or `?keys=orders` beside that.
    if len(values) > DOZEN and (is_command(name) or not selects):
        least = 2 if selects else 1
        objects = sum(verbs[value] >= least and not is_command(value) for value in values)
        if objects > max(DOZEN, len(values) // 2):
            variables.add(_ANY_WORD)
    return variables


def generalise(field: ShapedParameter, variables: Set[str]) -> ShapedParameter:
    """The field as data, if its value belongs to one of its parameter's variables."""
    word = WORDS[field.value]
    variable = NAME if word.as_name == NAME and _ANY_WORD in variables else word.variable(variables)
    return _as_variable(field.place, field.name, variable, field.role) if variable else field


@lru_cache(maxsize=256)
def _as_variable(place: str, name: str, variable: str, role: Role) -> ShapedParameter:
    if PLACEHOLDER.fullmatch(variable):
        return ShapedParameter(place, name, VALUE)
    return ShapedParameter(place, name, variable, role)


def learn_values(variants: Collection[Fields]) -> Mapping[Fields, Fields]:
    seen: dict[tuple[str, str], list[ShapedParameter]] = defaultdict(list)
    for field in frozenset[ShapedParameter]().union(*variants):
        if field.role in ("word", "selector"):
            seen[field.place, field.name].append(field)
    verbs = Counter(field.value for (_, name), fields in seen.items() if is_command(name) for field in fields)
    general: dict[ShapedParameter, ShapedParameter] = {}
    for fields in seen.values():
        if variables := value_variables(fields, verbs):
            general.update((field, generalise(field, variables)) for field in fields)
    shared = interner()
    return {fields: shared(frozenset(map(general.get, fields, fields))) for fields in variants}


def _fold_combinations(variants: set[Fields]) -> Iterator[tuple[Fields, Fields]]:
    """Each combination of options that adds nothing, with the fuller one that stands for it."""
    by_core: dict[Fields, list[Fields]] = defaultdict(list)
    for fields in sorted(variants, key=lambda fields: (-len(fields), sorted(fields))):
        by_core[core(fields)].append(fields)
    for plain, family in by_core.items():
        combinations = Combinations()
        novelties = [combinations.add(fields) for fields in family]
        fullest: dict[object, Fields] = {}
        for fields, novelty in zip(family, novelties, strict=True):
            if fields == plain or combinations.is_worth_keeping(novelty):
                fullest.setdefault(names_of(fields), fields)
            else:
                yield fields, fullest.get(names_of(fields), family[0])
