"""The calls that send a request or open a page, with their method and parameters."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from addon.hints.collector import Role
from addon.hints.controls import control_in_code, question_in
from addon.hints.javascript.evaluation import Evaluator
from addon.hints.javascript.syntax import FUNCTIONS, Script, arguments_of, name_of, receiver_of, source_of
from addon.hints.plain import looks_like_url
from addon.hints.samples import FORM_HEADERS, as_body, with_query
from addon.hints.vocabulary import DATA, METHODS
from addon.protocol.cause import Control
from addon.protocol.page_model import Hint
from dedup.request import Headers

_NAMES = DATA["javascript"]
# get, post, apiPost, postJSON, $delete, http_put
_VERB = re.compile(r"(?:^\$?|_)(get|post|put|patch|delete|del)(?![a-z])|[a-z](Get|Post|Put|Patch|Delete)$")
_CLIENT = re.compile("|".join(_NAMES["clients"]), re.I)
_NAVIGATOR = re.compile(r"location|router|history", re.I)
_WRITE_LITERAL = re.compile(r"""["'`](POST|PUT|PATCH|DELETE)["'`]""", re.I)
_RELATIVE_URL = re.compile(r"(?![a-z]+:(?!//))[\w./?#][^\s<>]*")
_MEDIA_TYPE = re.compile(r"(application|text)/[\w.+-]+$")
_FORM = FORM_HEADERS[0][1]
_MAX_HANDLER = 3000  # bytes of a function whose confirm() is taken to guard its requests


def words_around(script: Script, node: Node) -> Control | None:
    """The names that code gives to a request: of its variable, its function and that function's button."""
    names: list[str] = []
    confirm = None
    functions = 0
    for up in script.ancestors(node)[:16]:
        if up.type in FUNCTIONS:
            if up.end_byte - up.start_byte > _MAX_HANDLER or (functions := functions + 1) > 2:
                break
            confirm = question_in(source_of(up)) if confirm is None else confirm
        if up.type == "call_expression":
            callee = up.child_by_field_name("function")
            names += (
                [source_of(callee)]
                if callee and callee.end_byte - callee.start_byte < 80 and functions
                else []
            )
        elif up.type != "binary_expression":
            names += [name_of(up.child_by_field_name(field)) for field in ("name", "key", "left")]
    marks = " ".join(name for name in names if len(name) > 2)
    return control_in_code(marks, confirm=confirm) if marks or confirm is not None else None


def method_set_nearby(script: Script, call: Node) -> re.Match[str] | None:
    """As in `options = merge({method: "POST"}, options); send(url, options)`."""
    function = next((up for up in script.ancestors(call) if up.type in FUNCTIONS), None)
    if function is None or function.end_byte - function.start_byte > _MAX_HANDLER:
        return None
    names = (re.escape(source_of(each)) for each in arguments_of(call)[1:] if each.type == "identifier")
    settings = (
        rf"""(?<![\w$.]){name} ?=[^;=]{{0,40}}?\bmethod: ?["'`](POST|PUT|PATCH|DELETE)""" for name in names
    )
    return next(filter(None, (re.search(each, source_of(function)) for each in settings)), None)


class CallReader:
    def __init__(self, script: Script, evaluator: Evaluator) -> None:
        self.script = script
        self.evaluator = evaluator
        self._read_options: set[int] = set()

    def requests(self) -> Iterator[Hint]:
        for names, depth in ((self.script.callees, 0), (self.script.methods, 1)):
            for name, nodes in names.items():
                if (
                    name in _NAMES["senders"]
                    or name in _NAMES["navigations"]
                    or name in ("open", *METHODS)
                    or _VERB.search(name)
                ):
                    for node in nodes:
                        yield from self._call(name, self.script.ancestors(node)[depth])
        for key in (*self.script.keys.get("url", ()), *self.script.keys.get("path", ())):
            options = self.script.ancestors(key)[1]
            members = self.script.members(options)
            named = self.evaluator.text(members.get("method") or members.get("type")).upper()
            if options.id not in self._read_options and named in METHODS:
                yield from self._from_options(options, "", options)
        yield from (Hint(base, "javascript", "data", guessed=True) for base in self._class_bases.values())
        yield from self._assignments()

    def _assignments(self) -> Iterator[Hint]:
        for name in ("location", "href", "action"):
            for whole, value in self.script.assignments(name):
                if name == "action":  # a form that a script points somewhere is seldom a GET form
                    yield from self._hints(whole, value, "POST", certain=False)
                elif "location" in source_of(whole.child_by_field_name("left")):
                    yield from self._hints(whole, value, role="page")

    def _call(self, name: str, call: Node) -> Iterator[Hint]:
        arguments = arguments_of(call)
        receiver = name_of(receiver_of(call))
        if not arguments:
            return
        if name in _NAMES["navigations"]:
            if _NAVIGATOR.search(receiver) or name.startswith("navigate"):
                yield from self._hints(
                    call,
                    arguments[-1 if name.endswith("State") else 0],
                    role="page",
                    certain=receiver == "location",
                )
            return
        leading = self.evaluator.text(arguments[0]).upper() if arguments[0].type == "string" else ""
        if name == "open" and leading not in METHODS and receiver in ("", "window", "top", "parent", "self"):
            yield from self._hints(call, arguments[0], role="page")
        elif name == "open" and len(arguments) > 1:
            yield from self._xhr(call, arguments)
        elif leading in METHODS and len(arguments) > 1:
            yield from self._with_method(call, leading, arguments[1:], certain=True)
        elif name == "sendBeacon":
            yield from self._with_method(call, "POST", arguments, certain=True)
        elif name in METHODS:
            yield from self._of_generated_client(call, name, arguments)
        elif verb := _VERB.search(name):
            method = (verb[1] or verb[2]).upper()
            certain = bool(_CLIENT.search(receiver)) and len(name) <= len("getJSON")
            yield from self._with_method(call, "DELETE" if method == "DEL" else method, arguments, certain)
        elif name != "open":
            yield from self._from_options(call, name, arguments[0], arguments[1] if arguments[1:] else None)

    def _xhr(self, call: Node, arguments: list[Node]) -> Iterator[Hint]:
        named = self.evaluator.text(arguments[0]).upper()
        request = receiver_of(call)
        if request is None or (named and named not in METHODS):
            return
        sent = [each for send in self.script.calls_on(request, "send") for each in arguments_of(send)]
        body = self._body(sent[0], _FORM) if sent and named != "GET" else ((), b"")
        yield from self._hints(call, arguments[1], named or "POST", body=body, certain=bool(named))

    def _with_method(self, call: Node, method: str, arguments: list[Node], certain: bool) -> Iterator[Hint]:
        """client.get(url, options), client.post(url, data), and jQuery's $.get(url, data)."""
        if "url" in self.script.members(arguments[0]):
            yield from self._from_options(call, "", arguments[0], method=method)
            return
        if not self.evaluator.url(arguments[0]):
            return
        is_jquery = name_of(receiver_of(call)) in _NAMES["jquery"]
        data = arguments[1] if len(arguments) > 1 and arguments[1].type not in FUNCTIONS else None
        options = self.script.members(data)
        query, body = options.get("params"), None
        if method in ("GET", "DELETE"):
            query = data if is_jquery else query
            body = options.get("data") if method == "DELETE" else None
        else:
            query = self.script.members(arguments[2]).get("params") if len(arguments) > 2 else None
            body = options.get("json") or data
        if method == "GET" and any(_WRITE_LITERAL.fullmatch(source_of(node)) for node in options.values()):
            yield from self._from_options(call, "", arguments[0], data)
            return
        encoded = self._body(body, _FORM if is_jquery else "application/json") if body else ((), b"")
        base = "" if is_jquery else self._base_of(receiver_of(call))
        yield from self._hints(
            call, arguments[0], method, query=query, body=encoded, certain=certain, base=base
        )

    def _of_generated_client(self, call: Node, method: str, arguments: list[Node]) -> Iterator[Hint]:
        """client.POST(url, {params: {query}, body}), which is made from an API's description."""
        options = self.script.members(arguments[1] if arguments[1:] else None)
        query = self.script.members(options.get("params")).get("query")
        body = self._body(options["body"], "application/json") if "body" in options else ((), b"")
        yield from self._hints(call, arguments[0], method, query=query, body=body, base=self._only_base)

    def _from_options(
        self, call: Node, name: str, first: Node, second: Node | None = None, method: str = "GET"
    ) -> Iterator[Hint]:
        """fetch(url, options), $.ajax(options), axios(options), new Worker(url)."""
        options = self.script.members(first) or self.script.members(second)
        self._read_options.add(self.script.definition(first).id)
        target = options.get("url") or options.get("path") or first
        if not self.evaluator.url(target):
            return
        if named := options.get("method") or (options.get("type") if "Worker" not in name else None):
            method = self.evaluator.text(named).upper()
        elif literal := _WRITE_LITERAL.search(source_of(second)[:200]) or method_set_nearby(
            self.script, call
        ):
            method = literal[1].upper()
        method = method if method in METHODS else "POST"  # what cannot be read may be a write
        is_jquery = name == "ajax" or "type" in options
        data = options.get("body") or options.get("data") or options.get("json")
        query = options.get("params") or (data if method == "GET" else None)
        headers = {key.lower(): node for key, node in self.script.members(options.get("headers")).items()}
        declared = self.evaluator.text(options.get("contentType") or headers.get("content-type"))
        body = (
            self._body(data, _FORM if is_jquery else "application/json", declared)
            if data and method != "GET"
            else ((), b"")
        )
        base = self.evaluator.url(options["baseURL"]) if "baseURL" in options else ""
        base = base or (self._only_base if name in ("axios", "request") else self._base_of_class(call))
        role: Role = "resource" if name in _NAMES["loaders"] else "data"
        certain = name in _NAMES["certain_senders"] or name_of(receiver_of(call)) in _NAMES["jquery"]
        yield from self._hints(call, target, method, role, query, body, certain, base)

    def _body(self, node: Node, usual_type: str, declared: str = "") -> tuple[Headers, bytes]:
        value = self.evaluator.data(node)
        spelling = source_of(self.script.definition(node))[:30]
        if "FormData" in spelling:
            usual_type = "multipart/form-data"
        elif "JSON." in spelling or (isinstance(value, str) and value.startswith(("{", "["))):
            usual_type = "application/json"
        elif "URLSearchParams" in spelling or isinstance(value, str):
            usual_type = _FORM
        return as_body(value, declared if re.fullmatch(r"[\w./+;= -]+", declared, re.A) else usual_type)

    def _base_of(self, client: Node | None) -> str:
        """The baseURL that this client was created with."""
        creation = self.script.definition(client) if client else None
        for argument in arguments_of(creation) if creation else ():
            options = self.script.members(argument)
            if base := options.get("baseURL") or options.get("prefixUrl"):
                return self.evaluator.url(base)
        if name_of(client) == "axios":
            return next((self.evaluator.url(value) for _, value in self.script.assignments("baseURL")), "")
        return self._only_base if client else ""

    def _base_of_class(self, call: Node) -> str:
        """A generated client has a class for each resource, which hands its path to `super`."""
        body = next((up for up in self.script.ancestors(call) if up.type == "class_body"), None)
        return self._class_bases.get(body.id, "") if body else ""

    @cached_property
    def _class_bases(self) -> dict[int, str]:
        bases = {}
        for key in (key for name in ("path", "url", "baseURL") for key in self.script.keys.get(name, ())):
            above = self.script.ancestors(key)
            if len(above) > 3 and source_of(above[3].child_by_field_name("function")) == "super":
                body = next((up for up in above if up.type == "class_body"), None)
                if body and (base := self.evaluator.url(above[0].named_children[-1])).startswith("/"):
                    bases[body.id] = base
        return bases

    @cached_property
    def _only_base(self) -> str:
        """Bundlers hide which client is which, but most applications have only one."""
        values = [value for _, value in self.script.assignments("baseURL")]
        values += [
            self.script.ancestors(key)[0].named_children[-1] for key in self.script.keys.get("baseURL", ())
        ]
        bases = set(filter(looks_like_url, map(self.evaluator.url, values)))
        return bases.pop() if len(bases) == 1 else ""

    def _hints(
        self,
        call: Node,
        target: Node,
        method: str = "GET",
        role: Role = "data",
        query: Node | None = None,
        body: tuple[Headers, bytes] = ((), b""),
        certain: bool = True,
        base: str = "",
    ) -> Iterator[Hint]:
        """`certain` says that the call takes a URL, so that the argument need not look like one."""
        target = self.script.definition(target)
        for branch in target.named_children[1:] if target.type == "ternary_expression" else [target]:
            url = self.evaluator.url(branch)
            plausible = certain and _RELATIVE_URL.fullmatch(url) and not _MEDIA_TYPE.match(url)
            if not (plausible or looks_like_url(url) or (base and url.startswith("/"))):
                continue
            if base and "://" not in url and not url.startswith(base):
                url = f"{base.rstrip('/')}/{url.lstrip('/')}"
            url = with_query(url, self.evaluator.data(query)) if query else url
            yield Hint(url, "javascript", role, method, *body, words_around(self.script, call), guessed=True)
