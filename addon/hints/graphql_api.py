"""Asks a GraphQL endpoint for its schema, and turns the answer into one request for each operation."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec

from addon.hints.controls import control_in_code
from addon.hints.response import Response
from addon.hints.samples import JSON_HEADERS
from addon.hints.vocabulary import sample_for
from addon.protocol.page_model import Hint
from dedup.urls import path_of

_TYPE = "kind name" + " ofType { kind name" * 6 + " }" * 6
_INTROSPECTION = (
    "query IntrospectionQuery { __schema { queryType { name } mutationType { name } types { kind name "
    "fields(includeDeprecated: true) { name args { name type { ...Ref } } type { ...Ref } } "
    "inputFields { name type { ...Ref } } enumValues { name } } } } "
    f"fragment Ref on __Type {{ {_TYPE} }}"
)
_ANSWER = re.compile(
    rb'\s*\{\s*"(data"\s*:.*"__typename"|errors"\s*:.*("locations"|[Mm]ust provide (a )?query|GraphQL))', re.S
)
_SCALARS: dict[str, object] = {"Int": 1, "Float": 1.5, "Boolean": False, "ID": "1"}
_MAX_DEPTH = 4
_MAX_SELECTED = 8

Json = dict[str, Any]


def introspection(endpoint: str) -> Hint:
    return Hint(endpoint, "graphql", "data", "POST", JSON_HEADERS, _introspection_body())


@cache
def _introspection_body(query: str = _INTROSPECTION) -> bytes:
    return msgspec.json.encode({"operationName": "IntrospectionQuery", "query": query})


def is_endpoint_answer(response: Response) -> bool:
    """Whether this came from a GraphQL endpoint, and is not already its schema."""
    start = response.body[:1024]
    if b'"__schema"' in start:
        return False
    return path_of(response.url).rstrip("/").endswith(("/graphql", "/gql")) or bool(_ANSWER.match(start))


def operations(endpoint: str, data: Json) -> Iterator[Hint]:
    schema = data["__schema"]
    types = {entry["name"]: entry for entry in schema["types"]}
    # An older server refuses a query that names isOneOf, so only one whose schema has it is asked.
    knows_one_of = any(each["name"] == "isOneOf" for each in types.get("__Type", {}).get("fields") or ())
    ambiguous = any(_may_be_one_of(each) for each in types.values())
    if knows_one_of and ambiguous:
        query = _INTROSPECTION.replace("inputFields", "isOneOf inputFields")
        yield Hint(endpoint, "graphql", "data", "POST", JSON_HEADERS, _introspection_body(query))
        return
    for keyword in ("query", "mutation"):
        root = types.get((schema.get(f"{keyword}Type") or {}).get("name"), {})
        for field in root.get("fields") or ():
            name, arguments = field["name"], field.get("args") or ()
            declared = ", ".join(f"${each['name']}: {_spelling(each['type'])}" for each in arguments)
            passed = ", ".join(f"{each['name']}: ${each['name']}" for each in arguments)
            head, call = (f"{name}({declared})", f"{name}({passed})") if arguments else (name, name)
            request = {
                "operationName": name,
                "query": f"{keyword} {head} {{ {call}{_selection(field['type'], types)} }}",
                "variables": {each["name"]: _sample(each["name"], each["type"], types) for each in arguments},
            }
            body = msgspec.json.encode(request)
            yield Hint(endpoint, "graphql", "data", "POST", JSON_HEADERS, body, control_in_code("", name))


def _may_be_one_of(definition: Json) -> bool:
    fields = definition.get("inputFields") or ()
    optional = bool(fields) and all(each["type"]["kind"] != "NON_NULL" for each in fields)
    return optional and "isOneOf" not in definition


def _spelling(reference: Json) -> str:
    if reference["kind"] == "NON_NULL":
        return _spelling(reference["ofType"]) + "!"
    return f"[{_spelling(reference['ofType'])}]" if reference["kind"] == "LIST" else str(reference["name"])


def _named(reference: Json) -> Json:
    return _named(reference["ofType"]) if reference.get("ofType") else reference


def _is_leaf(reference: Json) -> bool:
    return _named(reference)["kind"] in ("SCALAR", "ENUM")


def _selection(reference: Json, types: Json) -> str:
    if _is_leaf(reference):
        return ""
    fields = types.get(_named(reference)["name"], {}).get("fields") or ()
    leaves = [field["name"] for field in fields if _is_leaf(field["type"]) and not field.get("args")]
    return f" {{ {' '.join(leaves[:_MAX_SELECTED]) or '__typename'} }}"


def _input_fields(definition: Json) -> list[Json]:
    """A @oneOf input takes exactly one field."""
    fields = definition.get("inputFields") or []
    filled = [each for each in fields if _is_leaf(each["type"]) or each["type"]["kind"] == "NON_NULL"]
    return (filled or fields)[:1] if definition.get("isOneOf") else filled


def _sample(name: str, reference: Json, types: Json, depth: int = 0) -> object:
    kind = reference["kind"]
    if kind in ("NON_NULL", "LIST"):
        inner = _sample(name, reference["ofType"], types, depth)
        return [inner] if kind == "LIST" else inner
    definition = types.get(reference["name"], {})
    if kind == "ENUM":
        return next((value["name"] for value in definition.get("enumValues") or ()), None)
    if kind == "INPUT_OBJECT":
        fields = _input_fields(definition) if depth < _MAX_DEPTH else []
        return {field["name"]: _sample(field["name"], field["type"], types, depth + 1) for field in fields}
    return _SCALARS.get(
        reference["name"], sample_for(name if reference["name"] == "String" else reference["name"])
    )
