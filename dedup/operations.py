"""The remote calls that a request makes: many functions behind one URL."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dedup.bodies import Parameter, body_parameters, parameters
from dedup.request import Request

_DOCUMENT = re.compile(r"(?:[\s,\ufeff]|#[^\n\r]*+)*+(?:(query|mutation|subscription|fragment)\b[^{]*)?\{")
# Where a document sits: at the top, in a batch, or in a WebSocket message's payload.
_ENVELOPE = re.compile(r"(?:\[\]\.)?(?:payload\.)?")
_PERSISTED_IDS = ("extensions.persistedQuery.sha256Hash", "documentId", "doc_id", "queryId")
_JSON_IN_A_FIELD = ("operations", "extensions")
_CALLING_NAMES = frozenset(
    {"", "query", "operationName", "method", "methodCall.methodName", *_PERSISTED_IDS, *_JSON_IN_A_FIELD}
)
_XML_CALL = re.compile(r"Envelope\.Body\.([^.@]+)")


class Operation(NamedTuple):
    protocol: str
    """graphql, json-rpc, soap or xml-rpc."""
    kind: str
    """query, mutation or subscription; empty when the request does not say."""
    names: tuple[str, ...]
    """The operation's name and top-level fields, or the method."""
    selection: frozenset[str] = frozenset()
    """Every GraphQL field and argument, at any depth."""


def operations(request: Request) -> list[Operation]:
    return operations_in(parameters(request))


def only_queries(calls: list[Operation]) -> bool:
    return bool(calls) and all(call.names and call.kind in ("query", "subscription") for call in calls)


def operations_in(found: list[Parameter]) -> list[Operation]:
    if not any(map(may_call, [each.name for each in found])):
        return []
    values: dict[str, list[str]] = {}
    for _, name, value in _unwrapped(found):
        values.setdefault(_ENVELOPE.sub("", name, count=1), []).append(value)
    calls = list(_graphql(values))
    if "jsonrpc" in values or ("id" in values and any(name.startswith("params") for name in values)):
        calls += [Operation("json-rpc", "", (method,)) for method in values.get("method", ())]
    calls += [Operation("xml-rpc", "", (method,)) for method in values.get("methodCall.methodName", ())]
    calls += [Operation("soap", "", (call[1],)) for name in values if (call := _XML_CALL.match(name))]
    return list(dict.fromkeys(calls))


@lru_cache(maxsize=4096)
def may_call(name: str) -> bool:
    """Every call has a parameter with such a name, and most requests have none."""
    name = _ENVELOPE.sub("", name, count=1)
    return name in _CALLING_NAMES or bool(_XML_CALL.match(name))


def _unwrapped(found: list[Parameter]) -> Iterator[Parameter]:
    """Parameters, with those inside JSON values: GraphQL over GET and with uploads sends them so."""
    for parameter in found:
        if parameter.name in _JSON_IN_A_FIELD and parameter.place != "json":
            prefix = "extensions." if parameter.name == "extensions" else ""
            inner = body_parameters(Request("POST", "", body=parameter.value.encode(errors="replace")))
            yield from (each._replace(name=prefix + each.name) for each in inner)
        else:
            yield parameter


def _graphql(values: dict[str, list[str]]) -> Iterator[Operation]:
    chosen = [name for name in values.get("operationName", ()) if name not in ("", "null")]
    # The nameless value is a raw body, as sent with application/graphql.
    texts = [*values.get("query", ()), *values.get("", ())]
    documents = [(text, opening) for text in texts if (opening := _DOCUMENT.match(text))]
    for text, opening in documents:
        from dedup.graphql_documents import read_document

        if defined := read_document(text):
            # Only a lone name beside a lone document is sure to belong to it.
            picked = [each for each in defined if len(documents) == 1 and chosen == [each.name]]
            for each in picked or defined:
                names = (each.name, *each.fields) if each.name else each.fields
                yield Operation("graphql", each.kind, names, each.selection)
        elif opening[1]:
            yield Operation("graphql", "", tuple(chosen))
    persisted = [value for name in _PERSISTED_IDS for value in values.get(name, ())]
    speaks_graphql = _PERSISTED_IDS[0] in values or any(name.startswith("variables") for name in values)
    if speaks_graphql and len(persisted or chosen) > len(documents):
        for index, identifier in enumerate(persisted or chosen):
            yield Operation("graphql", "", tuple(chosen[index : index + 1]), frozenset([identifier]))
