"""Follows the references of an API description, and makes values that fit its schemas."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from addon.hints.samples import SampleFile
from addon.hints.vocabulary import sample_for

Json = dict[str, Any]

_FORMATS = {
    "date-time": "2024-01-15T10:30:00Z",
    "time": "10:30:00",
    "ipv4": "192.0.2.1",
    "byte": "Z2lsbG5ldA==",
}
_NAMING_FORMATS = ("date", "email", "uuid", "uri", "url", "password")
_MAX_DEPTH = 6
_MAX_VALUES = 500  # in one operation: references and YAML aliases can multiply without end


class References:
    def __init__(self, document: Json, other_file: Callable[[str], object] = lambda _: None) -> None:
        self.document = document
        self.broken: set[str] = set()
        self._other_file = other_file

    def follow(self, node: object) -> Json:
        """A broken or circular reference gives an empty object. What stands beside `$ref` overrides."""
        beside: Json = {}
        for _ in range(_MAX_DEPTH):
            if not isinstance(node, dict):
                break
            if not isinstance(reference := node.get("$ref"), str):
                return node | beside if beside else node
            beside = {key: node[key] for key in ("example", "default", "readOnly") if key in node} | beside
            if (node := self._target(reference)) is None:
                self.broken.add(reference)
        return {}

    def _target(self, reference: str) -> object:
        file, _, pointer = reference.partition("#")
        node = self._other_file(file) if file else self.document
        if pointer and not pointer.startswith("/"):
            return None
        for key in pointer.split("/")[1:]:
            key = unquote(key).replace("~1", "/").replace("~0", "~")
            if isinstance(node, list):
                node = node[int(key)] if key.isdecimal() and int(key) < len(node) else None
            else:
                node = node.get(key) if isinstance(node, dict) else None
        return node


class SampleValues:
    """The values of one operation."""

    def __init__(self, references: References) -> None:
        self._follow = references.follow
        self._left = _MAX_VALUES

    def of_holder(self, name: str, holder: Json) -> object:
        """For a parameter or a media type, whose own examples outrank its schema."""
        examples = holder.get("examples")
        named = map(self._follow, examples.values()) if isinstance(examples, dict) else ()
        given = (each.get("value", each.get("dataValue")) for each in named)
        for example in (holder.get("example"), holder.get("x-example"), *given):
            if example is not None:
                return self._copy(example)
        return self.of_schema(name, holder.get("schema", holder))  # Swagger has its types in the parameter

    def of_schema(self, name: str, node: object, inside: tuple[int, ...] = ()) -> object:
        """A value that fits the schema, or None where it would contain itself."""
        schema = self._follow(node)
        self._left -= 1
        if id(schema) in inside or len(inside) > _MAX_DEPTH or self._left < 0:
            return None
        inside += (id(schema),)
        kind = schema.get("type")
        kind = next((each for each in kind if each != "null"), None) if isinstance(kind, list) else kind
        kind = str(kind).strip().lower()
        if kind == "file" or schema.get("format") == "binary" or _is_raw_media(schema):
            return SampleFile()
        for key in ("example", "const", "default", "enum", "examples"):
            given = schema.get(key)
            if key in ("enum", "examples"):
                listed = given if isinstance(given, list) else ()
                given = next((each for each in listed if each is not None), None)
            if given is not None:
                return self._copy(given)
        choices = schema.get("oneOf") or schema.get("anyOf") or ()
        chosen = [each for each in choices if self._follow(each).get("type") != "null"][:1]
        if kind == "array" or "items" in schema:
            item = self.of_schema(name, schema.get("items"), inside)
            return [] if item is None else [item]
        if chosen or kind == "object" or "properties" in schema or "allOf" in schema:
            return self._object(name, schema, [*schema.get("allOf", ()), *chosen], inside)
        return _scalar(name, kind, schema)

    def _object(self, name: str, schema: Json, parts: list[object], inside: tuple[int, ...]) -> object:
        result: Json = {}
        for part in parts:
            value = self.of_schema(name, part, inside)
            if isinstance(value, dict):
                result |= value
            elif value is not None and "properties" not in schema and not result:
                return value
        for key, member in (schema.get("properties") or {}).items():
            if not self._follow(member).get("readOnly"):
                result[str(key)] = self.of_schema(str(key), member, inside)
        if not result and isinstance(values := schema.get("additionalProperties"), dict):
            result["key"] = self.of_schema(name, values, inside)
        return {key: value for key, value in result.items() if value is not None}

    def _copy(self, example: object) -> object:
        self._left -= 1
        if self._left < 0:
            return None
        if isinstance(example, dict):
            return {str(key): self._copy(value) for key, value in example.items()}
        return [self._copy(item) for item in example] if isinstance(example, list) else example


def _is_raw_media(schema: Json) -> bool:
    """OpenAPI 3.1's way to say `format: binary`."""
    return "contentEncoding" not in schema and "json" not in schema.get("contentMediaType", "json")


def _bound(schema: Json, key: str, default: float) -> float:
    """Descriptions that people write have numbers in quotes, too."""
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        number = float(schema[key])
        return int(number) if int(number) == number else number
    return default


def _scalar(name: str, kind: object, schema: Json) -> object:
    if kind == "boolean":
        return False
    if kind in ("integer", "number"):
        least, above = _bound(schema, "minimum", 1), schema.get("exclusiveMinimum", False)
        if above is not False:  # a flag in OpenAPI 3.0, and a number since
            least = (least if above is True else _bound(schema, "exclusiveMinimum", 0)) + 1
        return min(max(1, least), _bound(schema, "maximum", math.inf))
    form = str(schema.get("format"))
    text = _FORMATS.get(form) or sample_for(form if form in _NAMING_FORMATS else name)
    text = text.ljust(int(min(_bound(schema, "minLength", 0), 1000)), "1")
    return text[: int(_bound(schema, "maxLength", len(text)))]
