"""OpenAPI 3.1, inferred from the learned routes and the bodies that were seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec

from addon.exports.responses import status_text
from addon.exports.schemas import Schema, schema_of, typed, values_by_name
from addon.formats.paths import segments
from addon.protocol.records import Entry, Record
from addon.storage.store import Store
from dedup.bodies import MAX_PARSED_BYTES, body_parameters
from dedup.identity import selecting_headers
from dedup.request import media_type
from dedup.urls import query_pairs, split_url

METHODS = frozenset({"GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE"})

_AUTHORIZATIONS = ("basic", "bearer")
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_BRACES = str.maketrans({"{": "%7B", "}": "%7D"})


class _Call(NamedTuple):
    record: Record
    origin: str
    parameters: dict[str, dict[str, Any]]  # by place, then by name


def openapi(entries: Iterable[Entry], store: Store) -> Iterator[bytes]:
    calls: dict[tuple[str, str], list[_Call]] = defaultdict(list)
    for entry in entries:
        path, call = _read(entry)
        calls[path, entry.record.method.lower()].append(call)
    servers = _servers(call for alike in calls.values() for call in alike)
    paths: dict[str, dict[str, Any]] = defaultdict(dict)
    for (path, method), alike in sorted(calls.items()):
        paths[path][method] = _operation(alike, store)
        if len(servers) > 1:
            paths[path][method]["servers"] = _servers(alike)
    document = {
        "openapi": "3.1.0",
        "info": {"title": servers[0]["url"] if servers else "No requests", "version": "as crawled"},
        "servers": servers,
        "paths": paths,
        "components": {
            "securitySchemes": {name: {"type": "http", "scheme": name} for name in _AUTHORIZATIONS}
        },
    }
    yield msgspec.json.format(msgspec.json.encode(document)) + b"\n"


def _read(entry: Entry) -> tuple[str, _Call]:
    """A variable is named after what precedes it, for OpenAPI forbids /a/{int} beside /a/{slug}."""
    path, stem, variables = "", "", dict[str, Any]()
    for text, variable, suffix in segments(entry):
        if variable:
            name = f"{stem}_id".lstrip("_")
            name += str(len(variables) + 1) if name in variables else ""
            variables[name] = typed(unquote(text))
            path += f"/{{{name}}}{suffix.partition(';')[0].translate(_BRACES)}"
        else:
            stem = re.sub(r"\W", "_", text, flags=re.ASCII)
            path += f"/{text.translate(_BRACES)}"
    origin, _, query, _ = split_url(entry.record.url)
    parameters = {
        "path": variables,
        "query": _fields(query_pairs(query)),
        "header": _fields(selecting_headers(entry.record.request)),
    }
    return path or "/", _Call(entry.record, origin, parameters)


def _fields(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A name that is repeated holds a list."""
    values = values_by_name([{name: typed(value)} for name, value in pairs if name])
    return {name: seen if len(seen) > 1 else seen[0] for name, seen in values.items()}


def _servers(calls: Iterable[_Call]) -> list[dict[str, str]]:
    return [{"url": origin} for origin in dict.fromkeys(call.origin for call in calls)]


def _operation(calls: list[_Call], store: Store) -> dict[str, Any]:
    records = [call.record for call in calls]
    operation: dict[str, Any] = {
        "parameters": [
            {
                "name": name,
                "in": place,
                "required": len(seen) == len(calls),
                "schema": schema_of(seen),
                "example": seen[0],
            }
            for place in calls[0].parameters
            for name, seen in values_by_name([call.parameters[place] for call in calls]).items()
        ],
        "responses": _responses(records, store),
    }
    if bodies := values_by_name([_body(record) for record in records if record.body]):
        operation["requestBody"] = {"content": {kind: _media(seen) for kind, seen in bodies.items()}}
    schemes = {record.request.header("authorization").partition(" ")[0].lower() for record in records}
    if security := [{name: list[str]()} for name in _AUTHORIZATIONS if name in schemes]:
        operation["security"] = security
    return operation


def _body(record: Record) -> dict[str, Any]:
    """A sample under its media type. It is None if the body is not text."""
    kind = media_type(record.request.header("content-type"))
    sample = _json(record.body)
    if sample is None and kind in _FORMS:
        sample = _fields((name, value) for _, name, value in body_parameters(record.request))
    elif sample is None and (text := record.body.decode(errors="replace")).encode() == record.body:
        sample = text
    return {kind or "application/octet-stream": sample}


def _media(samples: list[Any]) -> dict[str, Any]:
    readable = [sample for sample in samples if sample is not None]
    return {"schema": schema_of(readable), "example": readable[0]} if readable else {}


def _responses(records: list[Record], store: Store) -> dict[str, Any]:
    by_status: dict[int, dict[str, list[Any]]] = {}
    for record in records:
        if 100 <= record.status < 600:
            content = by_status.setdefault(record.status, defaultdict(list))
            sample = _json(store.response_body(record) or b"") if "json" in record.content_type else None
            if record.content_type:
                content[record.content_type] += [] if sample is None else [sample]
    return {
        str(status): {"description": status_text(status), "content": _response_content(content)}
        for status, content in sorted(by_status.items())
    } or {"default": {"description": "No answer was seen"}}


def _response_content(samples: dict[str, list[Any]]) -> dict[str, Schema]:
    """With no examples: they would be the target's data, and no scanner needs them."""
    return {
        kind: {"schema": schema_of(seen, examples=False)} if seen else {} for kind, seen in samples.items()
    }


def _json(body: bytes) -> Any:
    try:
        return msgspec.json.decode(body) if len(body) <= MAX_PARSED_BYTES else None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
