"""A parsed script, and what its names refer to."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from addon.hints.vocabulary import DATA

FUNCTIONS = frozenset(("function_declaration", "function_expression", "arrow_function", "method_definition"))

_LANGUAGE = Language(tree_sitter_javascript.language())
# One pass in C finds the few nodes that Python then looks at.
_QUERY = Query(
    _LANGUAGE,
    r"""
    ([(string) (template_string)] @string (#match? @string "[/?]|\\.[a-z]{2,5}\\d?.$"))
    (variable_declarator value: (binary_expression left: (identifier) operator: "+" right: (identifier)) @sum)
    (comment) @comment
    (call_expression function: [(identifier) (import)] @callee)
    (call_expression function: (member_expression property: (_) @method))
    (new_expression constructor: (identifier) @callee)
    (assignment_expression left: (identifier) @set)
    (assignment_expression left: (member_expression property: (_) @assigned))
    (assignment_expression left: (identifier) @assigned (#eq? @assigned "location"))
    (field_definition property: (_) @assigned)
    (pair key: (_) @key (#match? @key "^.?(path|url|baseURL|prefixUrl).?$"))
    """,
)
_SETTING = re.compile("|".join(DATA["javascript"]["settings"]), re.I)
_MAX_HOPS = 8
_MAX_DISTANCE = 400  # bytes from an assignment to a use that is taken to see it


def source_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def name_of(node: Node | None) -> str:
    """The last name in `a.b.c` or `c(…)`, or the key in `{"c": …}`."""
    while node is not None and node.type in ("member_expression", "call_expression"):
        node = node.child_by_field_name("property" if node.type == "member_expression" else "function")
    named = node is not None and (node.type == "string" or node.type.endswith("identifier"))
    return source_of(node).strip("\"'") if named else ""


def arguments_of(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    if arguments is None or arguments.type != "arguments":
        return []
    return [node for node in arguments.named_children if node.type != "comment"]


def receiver_of(call: Node) -> Node | None:
    callee = call.child_by_field_name("function")
    return callee.child_by_field_name("object") if callee else None


class TooIntricateError(Exception):
    """The script has taken far more work than real code of its size does."""


class Script:
    def __init__(self, code: str) -> None:
        self.tree = Parser(_LANGUAGE).parse(code.encode(errors="replace"))
        self.captures = defaultdict(list, QueryCursor(_QUERY).captures(self.tree.root_node))
        self._steps_left = 300_000 + len(code) // 2
        self._scopes: dict[int, dict[str, Node | None]] = {}
        self._objects: dict[int, dict[str, Node]] = {}
        self._assignments: dict[str, list[tuple[Node, Node]]] = {}
        self._assigned = _by_text(self.captures["assigned"])
        self._set = _by_text(self.captures["set"])
        self.methods = _by_text(self.captures["method"])
        self.callees = _by_text(self.captures["callee"])
        self.keys = _by_text(self.captures["key"])

    def ancestors(self, node: Node) -> list[Node]:
        """Innermost first. Node.parent starts from the root each time, so this goes down once instead."""
        path: list[Node] = []
        step: Node | None = self.tree.root_node
        while step is not None and step != node:
            path.append(step)
            step = step.child_with_descendant(node)
        self._steps_left -= len(path)
        if self._steps_left < 0:
            raise TooIntricateError
        return path[::-1]

    def assignments(self, name: str) -> list[tuple[Node, Node]]:
        """Each `….name = value` as the whole and the value."""
        if name not in self._assignments:
            self._assignments[name] = list(self._find_assignments(name))
        return self._assignments[name]

    def _find_assignments(self, name: str) -> Iterator[tuple[Node, Node]]:
        for node in self._assigned.get(name, ()):
            whole = next((up for up in self.ancestors(node)[:2] if up.type != "member_expression"), node)
            if value := whole.child_by_field_name("right") or whole.child_by_field_name("value"):
                yield whole, value

    def calls_on(self, variable: Node, method: str) -> Iterator[Node]:
        """Calls of `variable.method(…)` in the function where the variable is used."""
        scope = next((up for up in self.ancestors(variable) if up.type in FUNCTIONS), self.tree.root_node)
        for name in self.methods.get(method, ()):
            if scope.start_byte <= name.start_byte < scope.end_byte:
                call = self.ancestors(name)[1]
                if source_of(receiver_of(call)) == source_of(variable):
                    yield call

    def definition(self, node: Node, hops: int = 0) -> Node:
        """The expression that a name stands for, or the node itself when that is not known."""
        target = None
        if hops > _MAX_HOPS:
            return node
        if node.type in ("identifier", "shorthand_property_identifier"):
            target = self._variable(node)
        elif node.type == "member_expression":
            target = self._member(node, hops)
        elif node.type in ("parenthesized_expression", "await_expression") and node.named_children:
            target = node.named_children[-1]
        return self.definition(target, hops + 1) if target else node

    def members(self, node: Node | None, hops: int = 0) -> dict[str, Node]:
        """The properties of an object literal, or of a name for one."""
        literal = self.definition(node, hops) if node else None
        if literal is None or literal.type != "object":
            return {}
        if literal.id in self._objects:
            return self._objects[literal.id]
        members = self._objects[literal.id] = {}
        for child in literal.named_children:
            if child.type == "shorthand_property_identifier":
                members[source_of(child)] = child
            elif child.type == "spread_element":
                members |= self.members(child.named_child(0), hops + 1)
            elif value := child.child_by_field_name("value"):
                members[name_of(child.child_by_field_name("key"))] = value
        members.pop("", None)
        return members

    def _member(self, node: Node, hops: int) -> Node | None:
        name, owner = name_of(node), node.child_by_field_name("object")
        if member := self.members(owner, hops + 1).get(name):
            return member
        if not _SETTING.search(name) or "location" in name_of(owner):
            return None
        # `this.url` is the one set nearest before, which is that of the same class.
        same = [
            value
            for whole, value in self.assignments(name)
            if whole.type == "field_definition"
            or source_of(whole.child_by_field_name("left")) == source_of(node)
        ]
        return next((value for value in reversed(same) if value.end_byte <= node.start_byte), None)

    def _variable(self, node: Node) -> Node | None:
        name = source_of(node)
        for scope in self.ancestors(node):
            if scope.type in FUNCTIONS or scope.type in ("statement_block", "program"):
                if scope.id not in self._scopes:
                    self._scopes[scope.id] = dict(_declarations(scope))
                if name in self._scopes[scope.id]:
                    return self._scopes[scope.id][name] or self._last_set(name, scope, node)
        return None

    def _last_set(self, name: str, scope: Node, use: Node) -> Node | None:
        """Compiled async functions declare all their variables at the top, and set them later."""
        nodes = self._set.get(name, [])
        position = bisect_left(nodes, use.start_byte, key=lambda node: node.start_byte)
        if scope.type in FUNCTIONS or not position or nodes[position - 1].start_byte < scope.start_byte:
            return None
        value = self.ancestors(nodes[position - 1])[0].child_by_field_name("right")
        return value if value and 0 <= use.start_byte - value.end_byte < _MAX_DISTANCE else None


def _by_text(nodes: list[Node]) -> dict[str, list[Node]]:
    groups: dict[bytes | None, list[Node]] = defaultdict(list)
    for node in sorted(nodes, key=lambda node: node.start_byte):
        groups[node.text].append(node)
    return {(text or b"").decode(errors="replace").strip("\"'"): group for text, group in groups.items()}


def _declarations(scope: Node) -> Iterator[tuple[str, Node | None]]:
    """Names with their values. A parameter has none, and hides an outer name."""
    if scope.type in FUNCTIONS:
        parameters = scope.child_by_field_name("parameters") or scope.child_by_field_name("parameter")
        yield from ((name, None) for name in re.findall(r"[\w$]+", source_of(parameters)))
        return
    unset = set()
    for statement in scope.named_children:
        statement = statement.child_by_field_name("declaration") or statement
        if statement.type == "function_declaration":
            yield name_of(statement.child_by_field_name("name")), statement
        elif statement.type in ("lexical_declaration", "variable_declaration", "expression_statement"):
            for part in statement.named_children:
                if part.type == "variable_declarator":
                    name, value = (
                        source_of(part.child_by_field_name("name")),
                        part.child_by_field_name("value"),
                    )
                    unset.add(name if value is None else "")
                    yield name, value
                elif part.type == "assignment_expression":
                    name = source_of(part.child_by_field_name("left"))
                    if name in unset or scope.type == "program":
                        yield name.removeprefix("window."), part.child_by_field_name("right")
