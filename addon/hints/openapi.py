"""One request for each operation of an OpenAPI 3 or Swagger 2 description."""

import re
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from addon.hints.collector import Collector
from addon.hints.controls import control_in_code
from addon.hints.samples import as_body, as_text, with_query
from addon.hints.vocabulary import METHODS, sample_for
from addon.protocol.page_model import Hint
from dedup.request import Headers

Json = dict[str, Any]

_VARIABLE = re.compile(r"\{([^{}]+)\}")
_FORMATS = {
    "date-time": "2024-01-15T10:30:00Z",
    "time": "10:30:00",
    "ipv4": "192.0.2.1",
    "byte": "Z2lsbG5ldA==",
}
_NAMING_FORMATS = ("date", "email", "uuid", "uri", "url", "password")
_URLENCODED = "application/x-www-form-urlencoded"
_MAX_DEPTH = 6
_MAX_VALUES = 500  # in one operation: references and YAML aliases can multiply without end


def read_description(document: Json, found: Collector) -> None:
    for path, item in document["paths"].items():
        with found.tolerating_faults():
            item = _dereference(document, item)
            for method, operation in item.items():
                if str(method).upper() in METHODS:
                    with found.tolerating_faults():
                        found.add(
                            _Operation(document, item, operation).hint(found.base, path, method.upper())
                        )


def _dereference(document: Json, node: object) -> Json:
    """Follow references within the document. A broken, foreign or circular one gives an empty object."""
    for _ in range(_MAX_DEPTH):
        if not isinstance(node, dict):
            break
        reference = node.get("$ref")
        if not isinstance(reference, str):
            return node
        node = document if reference.startswith("#/") else None
        for key in reference.split("/")[1:]:
            key = unquote(key).replace("~1", "/").replace("~0", "~")
            node = node.get(key) if isinstance(node, dict) else None
    return {}


class _Operation:
    def __init__(self, document: Json, item: Json, operation: Json) -> None:
        self.document = document
        self.item = item
        self.operation = operation
        self.values_left = _MAX_VALUES

    def hint(self, base: str, path: str, method: str) -> Hint:
        values: dict[str, Json] = {"path": {}, "query": {}, "header": {}, "formData": {}, "body": {}}
        for entry in (*self.item.get("parameters", ()), *self.operation.get("parameters", ())):
            parameter = _dereference(self.document, entry)
            place, name = parameter.get("in"), parameter.get("name", "")
            if place in values and (place != "header" or parameter.get("required")):
                schema = parameter if "example" in parameter else parameter.get("schema", parameter)
                values[place][name] = self._sample(name, schema)
        path = _VARIABLE.sub(lambda match: quote(as_text(values["path"].get(match[1], 1)), safe=""), path)
        headers, body = self._body(values)
        headers += tuple(
            (name, " ".join(as_text(value).split()))
            for name, value in values["header"].items()
            if re.fullmatch(r"x-[\w-]+", name, re.I | re.ASCII)  # never Host, Cookie or Authorization
        )
        url = with_query(self._server(base).rstrip("/") + path, values["query"])
        control = control_in_code(*(str(self.operation.get(key, "")) for key in ("operationId", "summary")))
        return Hint(url, "openapi", "data", method, headers, body, control)

    def _setting(self, name: str) -> Any:
        return self.operation.get(name) or self.item.get(name) or self.document.get(name)

    def _server(self, base: str) -> str:
        """The path of the API on the host that described it. Named hosts are often those of production."""
        servers = [_server_url(server) for server in self._setting("servers") or ()]
        local = [url for url in servers if urlsplit(url).netloc in ("", urlsplit(base).netloc)]
        chosen = next(iter(local or servers), self.document.get("basePath") or "/")
        return str(urlsplit(chosen).path)

    def _body(self, values: dict[str, Json]) -> tuple[Headers, bytes]:
        consumes = self._setting("consumes") or ()
        if values["formData"]:
            multipart = "multipart/form-data" in consumes and _URLENCODED not in consumes
            return as_body(values["formData"], "multipart/form-data" if multipart else _URLENCODED)
        if values["body"]:
            return as_body(next(iter(values["body"].values())), "application/json")
        content = _dereference(self.document, self.operation.get("requestBody")).get("content")
        if not content:
            return (), b""
        media_type = min(content, key=lambda name: ("json" not in name, "form" not in name))
        media = content[media_type] or {}
        value = self._sample("body", media if "example" in media else media.get("schema"))
        return as_body(value, "application/json" if "*" in media_type else " ".join(media_type.split()))

    def _sample(self, name: str, node: object, inside: tuple[int, ...] = ()) -> object:
        """A value that fits the schema, or None where it would contain itself."""
        schema = _dereference(self.document, node)
        self.values_left -= 1
        if id(schema) in inside or len(inside) > _MAX_DEPTH or self.values_left < 0:
            return None
        inside += (id(schema),)
        for key in ("example", "const", "default", "enum", "examples"):
            given = schema.get(key)
            if key in ("enum", "examples"):
                given = given[0] if isinstance(given, list) and given else None
            if given is not None:
                return self._copy(given)
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            return self._sample(name, choices[0], inside)
        kind = schema.get("type")
        kind = next((each for each in kind if each != "null"), None) if isinstance(kind, list) else kind
        if kind == "array":
            item = self._sample(name, schema.get("items"), inside)
            return [] if item is None else [item]
        if kind == "object" or "properties" in schema or "allOf" in schema:
            return self._object(name, schema, inside)
        return _scalar(name, kind, schema)

    def _object(self, name: str, schema: Json, inside: tuple[int, ...]) -> object:
        result: Json = {}
        for part in schema.get("allOf", ()):
            value = self._sample(name, part, inside)
            if isinstance(value, dict):
                result |= value
            elif value is not None:
                return value
        for key, member in (schema.get("properties") or {}).items():
            if not _dereference(self.document, member).get("readOnly"):
                result[str(key)] = self._sample(str(key), member, inside)
        return {key: value for key, value in result.items() if value is not None}

    def _copy(self, example: object) -> object:
        self.values_left -= 1
        if self.values_left < 0:
            return None
        if isinstance(example, dict):
            return {str(key): self._copy(value) for key, value in example.items()}
        return [self._copy(item) for item in example] if isinstance(example, list) else example


def _server_url(server: Json) -> str:
    variables = server.get("variables") or {}
    return _VARIABLE.sub(lambda match: str(variables.get(match[1], {}).get("default", "")), server["url"])


def _scalar(name: str, kind: object, schema: Json) -> object:
    if kind == "boolean":
        return False
    if kind in ("integer", "number"):
        return min(max(1, schema.get("minimum", 1)), schema.get("maximum", float("inf")))
    form = schema.get("format", "")
    text = _FORMATS.get(form) or sample_for(form if form in _NAMING_FORMATS else name)
    return text.ljust(min(schema.get("minLength", 0), 1000), "1")[: schema.get("maxLength")]
