"""What a GraphQL document asks for. Imported only when one is met, because the parser is slow to load."""

from functools import lru_cache
from typing import NamedTuple

from graphql import GraphQLError, parse
from graphql.language import ast

_MAX_TOKENS = 20_000


class Definition(NamedTuple):
    kind: str
    name: str
    fields: tuple[str, ...]
    selection: frozenset[str]


@lru_cache(maxsize=128)
def read_document(text: str) -> tuple[Definition, ...]:
    """The operations that a document defines; none if it cannot be parsed."""
    try:
        nodes = parse(text, no_location=True, max_tokens=_MAX_TOKENS).definitions
    except (GraphQLError, RecursionError):
        return ()
    fragments = {node.name.value: node for node in nodes if isinstance(node, ast.FragmentDefinitionNode)}
    return tuple(_define(node, fragments) for node in nodes if isinstance(node, ast.OperationDefinitionNode))


def _define(
    operation: ast.OperationDefinitionNode, fragments: dict[str, ast.FragmentDefinitionNode]
) -> Definition:
    """Describes one operation, ignoring aliases, argument values and the use of fragments."""
    top: list[str] = []
    selection: set[str] = set()
    spread: set[tuple[str, str]] = set()
    pending = [("", node) for node in reversed(operation.selection_set.selections)]
    while pending:
        parent, node = pending.pop()
        below = None
        if isinstance(node, ast.FieldNode) and node.name.value != "__typename":
            name = node.name.value
            if not parent:
                top.append(name)
            selection.add(f"{parent}.{name}")
            selection.update(f"{name}({argument.name.value})" for argument in node.arguments or ())
            parent, below = name, node.selection_set
        elif isinstance(node, ast.InlineFragmentNode):
            below = node.selection_set
        elif isinstance(node, ast.FragmentSpreadNode) and (parent, node.name.value) not in spread:
            spread.add((parent, node.name.value))
            below = fragment.selection_set if (fragment := fragments.get(node.name.value)) else None
        if below:
            pending += [(parent, child) for child in reversed(below.selections)]
    name = operation.name.value if operation.name else ""
    return Definition(operation.operation.value, name, tuple(dict.fromkeys(top)), frozenset(selection))
