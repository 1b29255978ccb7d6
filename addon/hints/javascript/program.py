"""Everything that one script says about URLs. The result does not depend on where the script is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from tree_sitter import Node

from addon.hints.controls import ROUTE, control_in_code
from addon.hints.javascript.calls import CallReader, method_set_nearby, words_around
from addon.hints.javascript.evaluation import Evaluator
from addon.hints.javascript.syntax import (
    FUNCTIONS,
    Script,
    TooIntricateError,
    arguments_of,
    name_of,
    source_of,
)
from addon.hints.plain import looks_like_url, urls_in_comment
from addon.hints.vocabulary import DATA, fill_placeholders, says
from addon.protocol.cause import Control
from addon.protocol.page_model import Hint

_NAMES = DATA["javascript"]
_HASH_ROUTER = re.compile("|".join(_NAMES["hash_routers"]))
_MODULE = re.compile(r"(\.{0,2}/|https?://).*\.m?js(\?.*)?", re.S)
_MARKUP_LINK = re.compile(r"""<(?:a|i?frame)\s[^<>]*?(?:href|src)=["']([^"'<>]+)["'][^<>]*>?[^<]{0,80}""")
_WORTH_EVALUATING = re.compile(rb"""[^\s<]*$|.*(\$\{|(href|src)=)""", re.S)
_WRITE = re.compile(
    r"""\b(POST|PUT|PATCH|DELETE)\b|(?:\.|(?:method|type): ?["'])(post|put|patch|delete)[("']"""
)
_LICENCE = re.compile(r"/\*!|licen[sc]e", re.I)
_MAX_EXPRESSION = 2000  # bytes
_PART_OF_A_STRING = (
    "binary_expression",
    "parenthesized_expression",
    "template_substitution",
    "template_string",
)


@dataclass(frozen=True)
class Findings:
    requests: tuple[Hint, ...]  # their URLs are still relative
    mentions: tuple[tuple[str, Control | None], ...]  # URLs whose use is not known
    modules: tuple[str, ...]
    complete: bool


def analyse(code: str) -> Findings:
    script = Script(code)
    evaluator = Evaluator(script)
    requests: list[Hint] = []
    loose: list[Hint] = []
    modules: list[str] = []
    complete = False
    with suppress(TooIntricateError):  # what was read until then still counts
        modules += _modules(script, evaluator)
        requests += CallReader(script, evaluator).requests()
        requests += (routes := list(_routes(script, evaluator, code)))
        paths = {route.url for route in routes}
        loose += (hint for hint in _strings(script, evaluator) if _as_path(hint.url) not in paths)
        if not _LICENCE.search(code, 0, 1000):  # a library's comments are not about this site
            loose += _comments(script)
        complete = True
    requests += (hint for hint in loose if hint.method != "GET")
    mentions = tuple((hint.url, hint.control) for hint in loose if hint.method == "GET")
    return Findings(tuple(requests), mentions, tuple(modules), complete)


def _modules(script: Script, evaluator: Evaluator) -> Iterator[str]:
    sources = [statement.child_by_field_name("source") for statement in script.tree.root_node.named_children]
    for keyword in script.callees.get("import", ()):
        sources += arguments_of(script.ancestors(keyword)[0])[:1]
    return filter(_MODULE.fullmatch, map(evaluator.text, sources))


def _routes(script: Script, evaluator: Evaluator, code: str) -> Iterator[Hint]:
    """Router tables: {path: "users/:id", component: …}, nested under `children`, and AngularJS's when()."""
    paths = []
    for key in script.keys.get("path", ()):
        ancestors = script.ancestors(key)
        if not any(name in _NAMES["route_keys"] or "Route" in name for name in script.members(ancestors[1])):
            continue
        path = None
        for route in (script.members(up) for up in ancestors if up.type == "object"):
            if "path" in route and (path is None or not path.startswith("/")):
                path = f"{evaluator.text(route['path']).rstrip('/')}/{path or ''}".rstrip("/")
        paths.append("/" + (path or "").lstrip("/"))
    prefix = "#" if paths and _HASH_ROUTER.search(code) else ""
    if "$routeProvider" in code:
        prefix = "" if "html5Mode" in code else "#!"
        calls = (script.ancestors(name)[1] for name in script.methods.get("when", ()))
        paths += [evaluator.text(argument) for call in calls for argument in arguments_of(call)[:1]]
    for path in map(_as_path, paths):
        if re.fullmatch(r"/[\w./@~%-]+", path):
            yield Hint(prefix + path, "router", "page", control=ROUTE, guessed=True)


def _as_path(route: str) -> str:
    return fill_placeholders(route.replace("/$", "/:")).rstrip("/")


def _strings(script: Script, evaluator: Evaluator) -> Iterator[Hint]:
    """Strings that look like URLs, and that no known call, route or longer string has used."""
    taken = set(evaluator.used)
    candidates: dict[int, tuple[Node, Node, list[str]]] = {}
    pieces: set[int] = set()
    read_up_to = 0
    for node in sorted(script.captures["string"] + script.captures["sum"], key=lambda node: node.start_byte):
        worthwhile = node.type == "binary_expression" or _WORTH_EVALUATING.match(node.text or b"")
        if node.id in taken or node.start_byte < read_up_to or not worthwhile:
            continue
        whole, context = _whole_expression(script, node)
        if whole.end_byte - whole.start_byte > _MAX_EXPRESSION:
            read_up_to = whole.end_byte
        if whole.id not in candidates and not _is_no_url(context):
            evaluator.used = set()
            urls = _urls_in(evaluator.url(whole, doubtful=True), context)
            candidates[whole.id] = whole, context, urls
            pieces |= evaluator.used - {whole.id} if urls else set()
    for whole, context, urls in candidates.values():
        for url in urls if whole.id not in pieces else ():
            if link := _MARKUP_LINK.match(url):
                yield Hint(link[1], "javascript", control=control_in_code(url))
            else:
                method = _method_of_wrapper(script, context)
                yield Hint(
                    url, "javascript", "data", method, control=words_around(script, whole), guessed=True
                )


def _method_of_wrapper(script: Script, call: Node) -> str:
    """The method that the application's own function is given, or names in its body."""
    callee = call.child_by_field_name("function")
    if callee is None:
        return "GET"
    function = script.definition(callee)
    short = function.type in FUNCTIONS and function.end_byte - function.start_byte < _MAX_EXPRESSION
    given = [
        source_of(script.definition(argument))
        for argument in arguments_of(call)
        if argument.type not in FUNCTIONS
    ]
    write = _WRITE.search(" ".join((*given, source_of(function) if short else "")))
    write = write or method_set_nearby(script, call)
    return (write[1] or write[2]).upper() if write else "GET"


def _urls_in(text: str, context: Node) -> list[str]:
    if "<" in text:
        return [link[0] for link in _MARKUP_LINK.finditer(text) if re.search(r"\w[/.?]|/\w", link[1])]
    name = "".join(name_of(context.child_by_field_name(field)) for field in ("name", "key", "left"))
    named = says("url_name", name) and re.match(r"[\w.-]+/\w", text) and not says("noise_string", text)
    return [text] if named or looks_like_url(text) else []


def _whole_expression(script: Script, literal: Node) -> tuple[Node, Node]:
    """The concatenation that the literal is part of, and the node that holds it."""
    whole = literal
    ancestors = script.ancestors(literal)
    for up, above in pairwise(ancestors):
        joins = up.type in _PART_OF_A_STRING and source_of(up.child_by_field_name("operator")) in ("", "+")
        concatenates = name_of(above if up.type == "arguments" else up) == "concat"
        if not (joins or concatenates):
            return whole, above if up.type == "arguments" else up
        whole = up
    return whole, script.tree.root_node


def _is_no_url(context: Node) -> bool:
    """Whether the code only compares this string, cuts with it or imports it."""
    if context.type == "binary_expression":
        return source_of(context.child_by_field_name("operator")) not in ("||", "??", "&&")
    if context.type in ("call_expression", "new_expression"):
        callee = context.child_by_field_name("function") or context.child_by_field_name("constructor")
        return (name_of(callee) or source_of(callee)[:10]) in _NAMES["text_calls"]
    if context.type == "pair":  # a key with a function for its value is a bundler's name for a module
        return context.named_children[-1].type in ("function_expression", "arrow_function")
    return context.type in (
        "import_statement",
        "export_statement",
        "switch_case",
        "subscript_expression",
        "method_definition",
    )


def _comments(script: Script) -> Iterator[Hint]:
    for text in map(source_of, script.captures["comment"]):
        # API documentation is full of examples.
        if not text.startswith(("//#", "//@")) and not re.search(r"@[a-z]+\s", text):
            write = _WRITE.search(text)
            method = (write[1] or write[2]).upper() if write else "GET"
            for url in urls_in_comment(text[2:].removesuffix("*/")):
                yield Hint(fill_placeholders(url), "javascript", "data", method, guessed=True)
