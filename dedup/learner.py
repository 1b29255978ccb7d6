"""Learning routes one request at a time, for the live log and the frontier.

The rules are those of `routes` and `kinds`, without hindsight: siblings count as different until they become
a crowd, and nothing that was said earlier is taken back.
"""

from collections import Counter, defaultdict

from dedup.combinations import Combinations, core
from dedup.fields import ShapedParameter
from dedup.kinds import generalise, value_variables
from dedup.siblings import WORDS, find_variables
from dedup.spelling import Kind
from dedup.words import is_command

# Past this many siblings they are judged again only now and then, so that each costs the same.
_ALWAYS_JUDGED = 256


class _Values:
    __slots__ = ("seen", "variables")

    def __init__(self) -> None:
        self.seen: set[ShapedParameter] = set()
        self.variables: set[str] = set()


class _Node:
    __slots__ = ("children", "values", "variables", "verbs")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.variables: set[str] = set()
        self.values: dict[tuple[str, str], _Values] = {}
        self.verbs: Counter[str] = Counter()


class Learner:
    def __init__(self) -> None:
        self._origins: dict[str, _Node] = {}
        self._combinations: dict[Kind, Combinations] = defaultdict(Combinations)

    def learn(self, spelt: Kind) -> Kind:
        """Take this request as evidence, if it is new, and give its kind as now understood."""
        origin, *shapes = spelt.route
        node = self._origins.get(origin) or self._origins.setdefault(origin, _Node())
        route = [origin]
        for shape in shapes:
            if shape not in node.children:
                shape = _add_child(node, route[-1], shape)
            route.append(shape)
            node = node.children[shape]
        return Kind(tuple(route), frozenset([_learn_value(node, field) for field in spelt.fields]))

    def is_worth_keeping(self, kind: Kind) -> bool:
        """Whether a kind met for the first time is more than a new mix of old options."""
        if not kind.fields:
            return True
        combinations = self._combinations[Kind(kind.route, core(kind.fields))]
        return combinations.is_worth_keeping(combinations.add(kind.fields))


def _add_child(node: _Node, parent: str, shape: str) -> str:
    """The child that the shape belongs to: itself, or a variable."""
    if not WORDS[shape].variable(node.variables):
        node.children[shape] = _Node()
        if _is_due(len(node.children)) and (found := find_variables(parent, node.children) - node.variables):
            node.variables |= found
            node.children = {
                other: child
                for other, child in node.children.items()
                if WORDS[other].variable(node.variables) in ("", other)
            }
    shape = WORDS[shape].variable(node.variables) or shape
    if shape not in node.children:
        node.children[shape] = _Node()
    return shape


def _learn_value(node: _Node, field: ShapedParameter) -> ShapedParameter:
    if field.role not in ("word", "selector"):
        return field
    key = field.place, field.name
    values = node.values.get(key) or node.values.setdefault(key, _Values())
    if field not in values.seen:
        is_open = generalise(field, values.variables) is field
        if is_open or len(values.seen) < _ALWAYS_JUDGED:  # data too is evidence about other parameters
            values.seen.add(field)
            node.verbs[field.value] += is_command(field.name)
        if is_open and _is_due(len(values.seen)):
            values.variables |= value_variables(values.seen, node.verbs)
    return generalise(field, values.variables) if values.variables else field


def _is_due(count: int) -> bool:
    return count > 1 and (count <= _ALWAYS_JUDGED or count.bit_count() == 1)
