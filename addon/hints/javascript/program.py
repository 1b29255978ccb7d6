"""Everything that one script says about URLs. The result does not depend on where the script is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from addon.cause import Control
from addon.hints.javascript.calls import CallReader, words_around
from addon.hints.javascript.evaluation import Evaluator
from addon.hints.javascript.syntax import Script, arguments_of, name_of, source_of
from addon.hints.model import Hint
from addon.hints.plain import looks_like_url, urls_in_comment
from addon.hints.vocabulary import DATA, NOISE_STRING, URL_NAME, fill_placeholders

_NAMES = DATA["javascript"]
_HASH_ROUTER = re.compile("|".join(_NAMES["hash_routers"]))
_MODULE = re.compile(r"(\.{0,2}/|https?://).*\.m?js(\?.*)?")
_MARKUP_LINK = re.compile(r"""<(?:a|i?frame)\s[^<>]*?(?:href|src)=["']([^"'<>]+)["'][^<>]*>?[^<]{0,80}""")
_WORTH_EVALUATING = re.compile(rb"""[^\s<]*$|.*(\$\{|(href|src)=)""", re.S)
_WRITE = re.compile(r"\b(POST|PUT|PATCH|DELETE)\b|\.(post|put|patch|delete)\(")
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


def analyse(code: str) -> Findings:
    script = Script(code)
    evaluator = Evaluator(script)
    requests = (*CallReader(script, evaluator).requests(), *_routes(script, evaluator, code))
    modules = tuple(_modules(script, evaluator))
    return Findings(requests, (*_strings(script, evaluator), *_comments(script)), modules)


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
        if script.members(ancestors[1]).keys().isdisjoint(_NAMES["route_keys"]):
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
    for path in map(fill_placeholders, paths):
        if re.fullmatch(r"/[\w./@~%-]+", path):
            yield Hint(prefix + path, "javascript", "page", guessed=True)


def _strings(script: Script, evaluator: Evaluator) -> Iterator[tuple[str, Control | None]]:
    """Strings that look like URLs, and that no call, route or longer string has used."""
    taken = set(evaluator.used)
    candidates: dict[int, tuple[Node, list[str]]] = {}
    pieces: set[int] = set()
    for literal in script.captures["string"]:
        if literal.id in taken or not _WORTH_EVALUATING.match(literal.text or b""):
            continue
        whole, context = _whole_expression(script, literal)
        if whole.id not in candidates and not _is_no_url(context):
            evaluator.used = set()
            candidates[whole.id] = whole, _urls_in(evaluator.url(whole), context)
            pieces |= evaluator.used - {whole.id} if candidates[whole.id][1] else set()
    for whole, urls in sorted(candidates.values(), key=lambda candidate: candidate[0].start_byte):
        for url in urls if whole.id not in pieces else ():
            link = _MARKUP_LINK.match(url)
            yield (link[1], Control(marks=url)) if link else (url, words_around(script, whole))


def _urls_in(text: str, context: Node) -> list[str]:
    if "<" in text:
        return [link[0] for link in _MARKUP_LINK.finditer(text) if re.search(r"\w[/.?]|/\w", link[1])]
    name = "".join(name_of(context.child_by_field_name(field)) for field in ("name", "key", "left"))
    named = URL_NAME.search(name) and re.match(r"[\w.-]+/\w", text) and not NOISE_STRING.search(text)
    return [text] if named or looks_like_url(text) else []


def _whole_expression(script: Script, literal: Node) -> tuple[Node, Node]:
    """The concatenation that the literal is part of, and the node that holds it."""
    whole = literal
    ancestors = script.ancestors(literal)
    for up, above in zip(ancestors, ancestors[1:], strict=False):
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


def _comments(script: Script) -> Iterator[tuple[str, None]]:
    for node in script.captures["comment"]:
        text = source_of(node)
        # Licences and API documentation are full of examples.
        if not text.startswith(("/*!", "//#", "//@")) and not re.search(r"@[a-z]+\s", text):
            writes = _WRITE.search(text)
            yield from (
                (url, None) for url in ([] if writes else urls_in_comment(text[2:].removesuffix("*/")))
            )
