"""Works out the value of an expression as far as the source tells. Unknown parts get a sample."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from tree_sitter import Node

from addon.hints.javascript.syntax import Script, arguments_of, name_of, receiver_of, source_of
from addon.hints.samples import as_query
from addon.hints.vocabulary import DATA, fill_placeholders, sample_for

_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_TRANSPARENT_CALLS = frozenset(DATA["javascript"]["transparent_calls"])
_BASE_NAME = re.compile(r"base|root|api|host|origin|ur[li]|prefix|path|server", re.I)
_MAX_STEPS = 200  # for one expression: constants can refer to each other without end


@dataclass(frozen=True)
class Unknown:
    name: str


Parts = list[str | Unknown]


class Evaluator:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.used: set[int] = set()  # the literals that went into a value
        self._steps = 0

    def text(self, node: Node | None) -> str:
        """The value when all of it is known."""
        parts = self.parts(node) if node else []
        known = [part for part in parts if isinstance(part, str)]
        return "".join(known) if len(known) == len(parts) else ""

    def url(self, node: Node, doubtful: bool = False) -> str:
        """The URL with samples filled in, or an empty string when too little of it is known.

        `doubtful` says that the node may be no URL at all, like `type + "/pending"`.
        """
        parts = [part for part in self.parts(node) if part]
        if not any(
            isinstance(part, str) and re.search(r"[A-Za-z]", re.sub("^https?:", "", part)) for part in parts
        ):
            return ""
        if len(parts) > 1 and isinstance(parts[0], str) and re.fullmatch(r"(\w*:)?//", parts[0]):
            parts = parts[1:]
        # An unknown start is the site's own address, so what follows it must be a path.
        start = next((index for index, part in enumerate(parts) if _begins_path(part)), len(parts))
        if start:
            first, rest = parts[0], parts[start:]
            named_base = isinstance(first, Unknown) and _BASE_NAME.search(first.name)
            path = r"/?[\w{:]" if named_base else r"/[\w-]+[/?.]" if doubtful else r"/\w"
            if not rest or not re.match(path, str(rest[0])):
                return ""
            parts = rest
        url = ""
        for part in parts:
            if isinstance(part, str):
                url += part
            elif url.endswith(("/", "=", "-", "_", ",")):
                key = re.search(r"[?&]([^=&?]+)=$", url)
                url += quote(sample_for(key[1] if key else part.name), safe="")
        return fill_placeholders(url.rstrip("?&"))

    def parts(self, node: Node) -> Parts:
        self._steps = 0
        return self._parts(node)

    def data(self, node: Node, name: str = "", depth: int = 0) -> object:
        """A request's parameters: plain values, lists and mappings."""
        value = self.script.definition(node)
        arguments = arguments_of(value)
        constructor = name_of(value.child_by_field_name("constructor"))
        if depth > 3:
            return sample_for(name)
        if constructor in ("FormData", "URLSearchParams"):
            given = self.data(arguments[0], name, depth + 1) if arguments else {}
            return self._appended(node, depth) | given if isinstance(given, dict) else given
        if value.type == "call_expression" and arguments and name_of(value) in ("stringify", "param"):
            return self.data(arguments[0], name, depth + 1)
        if value.type == "object":
            members = list(self.script.members(value).items())[:50]
            return {key: self.data(member, key, depth + 1) for key, member in members}
        if value.type == "array":
            return [self.data(item, name, depth + 1) for item in value.named_children[:1]]
        literal = source_of(value) if value.end_byte - value.start_byte < 16 else ""
        if literal in ("true", "false", "!0", "!1"):
            return literal in ("true", "!0")
        if literal.isdecimal():
            return int(literal)
        parts = self.parts(value)
        if not depth and not any(isinstance(part, str) for part in parts):
            return {}
        return "".join(part if isinstance(part, str) else sample_for(name or part.name) for part in parts)

    def _appended(self, variable: Node, depth: int) -> dict[str, object]:
        calls = (call for method in ("append", "set") for call in self.script.calls_on(variable, method))
        pairs = [(self.text(each[0]), each[1]) for each in map(arguments_of, calls) if len(each) > 1]
        return {key: self.data(value, key, depth + 1) for key, value in pairs if key}

    def _parts(self, reference: Node) -> Parts:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return [Unknown("")]
        node = self.script.definition(reference)
        children = node.named_children
        if node.type in ("string", "template_string"):
            self.used.add(node.id)
            return [part for child in children for part in self._piece(child)]
        if node.type == "number":
            return [source_of(node)]
        if node.type == "ternary_expression":
            return self._either(children[1], children[-1])
        if node.type == "binary_expression":
            operator = source_of(node.child_by_field_name("operator"))
            if operator == "+":
                self.used.add(node.id)
                return self._parts(children[0]) + self._parts(children[-1])
            if operator in ("||", "??"):
                return self._either(children[0], children[-1])
        if node.type in ("call_expression", "new_expression") and (parts := self._call(node)):
            return parts
        return [Unknown(name_of(reference))]

    def _piece(self, node: Node) -> Parts:
        if node.type == "template_substitution":
            return self._parts(node.named_children[0]) if node.named_children else []
        return [_ESCAPE.sub(_unescaped, source_of(node))]

    def _either(self, first: Node, second: Node) -> Parts:
        return max(self._parts(first), self._parts(second), key=lambda parts: str in map(type, parts))

    def _call(self, node: Node) -> Parts:
        name = name_of(node.child_by_field_name("constructor") or node)
        arguments, receiver = arguments_of(node), receiver_of(node)
        if name in _TRANSPARENT_CALLS and arguments:
            return self._parts(arguments[0])
        if name in ("URLSearchParams", "param") and arguments and self._steps < 20:
            members = self.script.members(arguments[0])
            return [as_query({key: sample_for(key) for key in members})]
        if receiver is None:
            return []
        if name in ("concat", "toString", "trim"):
            return [part for piece in (receiver, *arguments) for part in self._parts(piece)]
        if name == "replace" and len(arguments) == 2:  # "/users/:id".replace(":id", id)
            return self._parts(receiver)
        if name == "join" and receiver.type == "array" and arguments:
            glue = self._parts(arguments[0])
            return [part for item in receiver.named_children for part in glue + self._parts(item)][
                len(glue) :
            ]
        return []


def _begins_path(part: str | Unknown) -> bool:
    return isinstance(part, str) and part not in ("//", "://", ":")


def _unescaped(match: re.Match[str]) -> str:
    code = match[1] or match[2] or match[3]
    if code:
        return chr(int(code, 16)).encode(errors="replace").decode()  # half a surrogate pair is no text
    return " " if match[4] in "nrt\n" else match[4]
