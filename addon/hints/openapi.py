"""One request for each operation of an OpenAPI 3 or Swagger 2 description."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from addon.hints.collector import Collector
from addon.hints.controls import control_in_code
from addon.hints.samples import SampleFile, as_body, as_json, as_text, form_body
from addon.hints.schemas import Json, References, SampleValues
from addon.hints.vocabulary import METHODS
from addon.protocol.page_model import Hint
from dedup.formats import MALFORMED
from dedup.request import Headers

_VARIABLE = re.compile(r"\{([^{}]+)\}")
_METHODS = METHODS | {"HEAD", "OPTIONS", "QUERY"}
_URLENCODED = "application/x-www-form-urlencoded"
_MULTIPART = "multipart/form-data"
# A description may not steer the connection, or replace the session with a sample.
_OWN_HEADER = re.compile(
    r"(?!(host|cookie|authorization|connection|upgrade|expect|te|(content|transfer|proxy)-.*)$)[\w-]+",
    re.IGNORECASE | re.ASCII,
)
_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "ssv": " ", "pipes": "|", "tsv": "\t"}


class DescribedRequest(NamedTuple):
    servers: list[str]  # never empty; each is a URL or only a path
    hint: Hint  # its URL is what follows the server's


def is_description(document: object) -> bool:
    return isinstance(document, dict) and "paths" in document and bool({"openapi", "swagger"} & set(document))


def read_description(document: Json, found: Collector) -> None:
    """Takes only the API's path from `servers`, since the hosts there are often those of production."""
    for servers, hint in described_requests(References(document), []):
        with found.tolerating_faults():
            local = (url for url in servers if urlsplit(url).netloc in ("", urlsplit(found.base).netloc))
            path = urlsplit(next(local, servers[0])).path
            found.add(msgspec.structs.replace(hint, url=path.rstrip("/") + hint.url))


def described_requests(references: References, problems: list[str]) -> Iterator[DescribedRequest]:
    for path, item in references.follow(references.document["paths"]).items():
        item = {} if str(path).startswith("x-") else references.follow(item)
        for key, operation in item.items():
            if (method := str(key).upper()) in _METHODS:
                try:
                    yield _Operation(references, item, operation).request(path, method)
                except MALFORMED as error:
                    problems.append(f"{method} {path} is not a valid operation: {error}")


class _Operation:
    def __init__(self, references: References, item: Json, operation: Json) -> None:
        self._follow, self._document = references.follow, references.document
        self._samples = SampleValues(references)
        operation = self._follow(operation) if "$ref" in operation else operation
        self._item, self._operation = item, operation
        listed = (*(item.get("parameters") or ()), *(operation.get("parameters") or ()))
        self._parameters = {
            (str(each.get("in")).lower(), str(each.get("name"))): each for each in map(self._follow, listed)
        }

    def request(self, path: str, method: str) -> DescribedRequest:
        url = "/" + _VARIABLE.sub(lambda match: self._segment(match[1]), path).removeprefix("/")
        query = urlencode([(name, as_text(value)) for name, value in self._fields("query")])
        url += query and ("&" if "?" in url else "?") + query
        headers, body = self._body()
        headers += tuple(
            (name, " ".join(as_text(self._value(name, each)).split()))
            for name, each in self._in("header")
            if each.get("required") and _OWN_HEADER.fullmatch(name)
        )
        control = control_in_code(*(str(self._operation.get(key, "")) for key in ("operationId", "summary")))
        route = "/" + path.removeprefix("/").partition("?")[0]
        template = _VARIABLE.sub(lambda match: self._slot(match[1]), route)
        hint = Hint(url, "openapi", "data", method, headers, body, control, template=template)
        return DescribedRequest(self._servers(), hint)

    def _slot(self, name: str) -> str:
        """The variable with its type, unless no record's id belongs there."""
        parameter = self._parameters.get(("path", name), {})
        schema = self._follow(parameter.get("schema", parameter))
        if "enum" in schema or "const" in schema or parameter.get("style") in ("label", "matrix"):
            return self._segment(name)
        is_number = schema.get("type") in ("integer", "number")
        return f"{{{name}:{'integer' if is_number else 'uuid' if schema.get('format') == 'uuid' else ''}}}"

    def _in(self, place: str) -> list[tuple[str, Json]]:
        return [(name, each) for (where, name), each in self._parameters.items() if where == place]

    def _value(self, name: str, parameter: Json) -> object:
        for media in (parameter.get("content") or {}).values():
            value = self._samples.of_holder(name, media or {})
            return value if isinstance(value, str) else as_json(value)
        return self._samples.of_holder(name, parameter)

    def _segment(self, name: str) -> str:
        parameter = self._parameters.get(("path", name), {})
        value = self._value(name, parameter) if parameter else None
        prefix = {"label": ".", "matrix": f";{name}="}.get(parameter.get("style", ""), "")
        return prefix + quote(as_text(1 if value in (None, "") else value), safe="")

    def _fields(self, place: str) -> list[tuple[str, object]]:
        return [
            pair for name, each in self._in(place) for pair in _styled(name, self._value(name, each), each)
        ]

    def _setting(self, name: str) -> Any:
        return self._operation.get(name) or self._item.get(name) or self._document.get(name)

    def _servers(self) -> list[str]:
        path = self._document.get("basePath") or ""
        if host := self._document.get("host"):
            path = f"{max(self._setting('schemes') or ['https'], key='https'.__eq__)}://{host}{path}"
        return [_server_url(server) for server in self._setting("servers") or ()] or [path]

    def _body(self) -> tuple[Headers, bytes]:
        consumes = self._setting("consumes") or ()
        if fields := self._fields("formdata"):
            uploads = any(isinstance(value, SampleFile) for _, value in fields)
            return form_body(fields, uploads or (_MULTIPART in consumes and _URLENCODED not in consumes))
        content = self._follow(self._operation.get("requestBody")).get("content")
        for _, parameter in self._in("body"):
            content = dict.fromkeys(consumes or ["application/json"], parameter)
        if not content:
            return (), b""
        media_type = min(content, key=lambda name: ("json" not in name, "form" not in name))
        media = content[media_type] or {}
        value = self._samples.of_holder("body", media)
        if "*" in media_type:
            media_type = "application/octet-stream" if isinstance(value, SampleFile) else "application/json"
        if isinstance(value, dict) and media_type.startswith(_URLENCODED):
            styles = media.get("encoding") or {}
            pairs = (pair for name in value for pair in _styled(name, value[name], styles.get(name) or {}))
            return form_body(list(pairs), multipart=False)
        if isinstance(value, str) and "json" in media_type and not value.lstrip().startswith(("{", "[")):
            value = as_json(value)  # but an example may be a document, written as text
        return as_body(value, " ".join(media_type.split()))


def _styled(name: str, value: object, parameter: Json) -> Iterator[tuple[str, object]]:
    """The names and values that stand for one parameter in a query or a form."""
    style = parameter.get("style") or parameter.get("collectionFormat") or "form"
    explodes = parameter.get("explode", style in ("form", "multi") and parameter.get("type") != "array")
    if isinstance(value, dict) and style == "deepObject":
        for key, member in value.items():
            yield from _styled(f"{name}[{key}]", member, parameter)
    elif isinstance(value, list) and style == "deepObject":
        for index, member in enumerate(value):
            yield from _styled(f"{name}[{index}]", member, parameter)
    elif not isinstance(value, dict | list):
        yield name, "" if value is None else value
    elif explodes or style == "multi":
        yield from value.items() if isinstance(value, dict) else ((name, item) for item in value or [""])
    else:
        items = [each for pair in value.items() for each in pair] if isinstance(value, dict) else value
        yield name, _DELIMITERS.get(style, ",").join(map(as_text, items))


def _server_url(server: Json) -> str:
    variables = server.get("variables") or {}
    return _VARIABLE.sub(lambda match: str(variables.get(match[1], {}).get("default", "")), server["url"])
