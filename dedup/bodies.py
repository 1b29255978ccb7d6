"""The parameters of a request, wherever they are."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from dedup.frames import SEPARATOR, as_text_frame
from dedup.request import WEBSOCKET, Request
from dedup.urls import query_pairs, split_url

MAX_PARSED_BYTES = 1_000_000
_MAX_DEPTH = 24
_RAW_SAMPLE = 4096

_decode_json = json.JSONDecoder(parse_int=str, parse_float=str).decode
_BOUNDARY = re.compile(r'boundary="?([^";\s]+)', re.I)
_DISPOSITION = re.compile(r'[;\s](name|filename)=(?:"([^"]*)"|([^;\s]+))', re.I)
_FORM = re.compile(rb"[\w.%\[\]$:+-]+=[^\s]*")
# Message protocols put a frame type, a channel or a sequence number before their JSON.
_FRAME_PREFIX = re.compile(rb"\d+(?:/[^,]*,\d*)?(?=[\[{])")


class Parameter(NamedTuple):
    place: Literal["query", "form", "multipart", "json", "xml", "raw"]
    """Where it stands. "raw" is a body in none of the other formats."""
    name: str
    """In JSON and XML, the path to the value: `order.items[].sku`, `order.item.@id`."""
    value: str
    """Decoded text. For an uploaded file, its name."""


def parameters(request: Request) -> list[Parameter]:
    query = [Parameter("query", *pair) for pair in query_pairs(split_url(request.url)[2])]
    return query + body_parameters(request)


def body_parameters(request: Request) -> list[Parameter]:
    """Never raises: a malformed, huge or deeply nested body is one nameless `raw` parameter."""
    if not request.body:
        return []
    try:
        return list(_parse(request))
    except (ValueError, RecursionError):
        return [Parameter("raw", "", _text(request.body[:_RAW_SAMPLE]))]


def multipart_boundary(request: Request) -> bytes:
    content_type = request.header("content-type")
    found = "multipart/" in content_type.lower() and _BOUNDARY.search(content_type)
    return found[1].encode(errors="replace") if found else b""


def _parse(request: Request) -> Iterable[Parameter]:
    if boundary := multipart_boundary(request):
        return _multipart(request.body, boundary)
    if len(request.body) > MAX_PARSED_BYTES:
        raise ValueError("too large")
    # Scripts often send JSON as text/plain or as a form, so the body outranks its label.
    body = as_text_frame(request.body) if request.method == WEBSOCKET else request.body
    body = body.removeprefix(BOM_UTF8).strip()
    if request.method == WEBSOCKET and (prefix := _FRAME_PREFIX.match(body)):
        body = body[prefix.end() :]
    if body.startswith((b"{", b"[")):
        found: list[Parameter] = []
        for text in filter(None, _text(body).split(SEPARATOR)):
            _add_json(found, _decode_json(text), "", 0)
        return found
    if body.startswith(b"<"):
        return _xml(body)
    if "urlencoded" in request.header("content-type").lower() or _FORM.fullmatch(body):
        return (Parameter("form", *pair) for pair in query_pairs(_text(body)))
    raise ValueError("no known format")


def _add_json(found: list[Parameter], node: Any, path: str, depth: int) -> None:
    if depth > _MAX_DEPTH:
        found.append(Parameter("json", path, ""))
    elif isinstance(node, dict) and node:
        for key, value in node.items():
            _add_json(found, value, f"{path}.{key[:200]}" if path else key[:200], depth + 1)
    elif isinstance(node, list):
        for item in node or [""]:
            _add_json(found, item, path + "[]", depth + 1)
    else:
        found.append(Parameter("json", path, node if isinstance(node, str) else json.dumps(node)))


def _xml(body: bytes) -> Iterator[Parameter]:
    from dedup.markup import parse_xml

    root = parse_xml(body)
    pending = [(root, root.tag[:200], 0)]
    while pending:
        element, path, depth = pending.pop()
        for name, value in element.attrib.items():
            if not name.startswith("xmlns"):
                yield Parameter("xml", f"{path}.@{name.rpartition(':')[2]}", value)
        if len(element) and depth < _MAX_DEPTH:
            pending += [(child, f"{path}.{child.tag[:200]}", depth + 1) for child in reversed(element)]
        else:
            yield Parameter("xml", path, (element.text or "").strip())


def _multipart(body: bytes, boundary: bytes) -> Iterator[Parameter]:
    parts = body.split(b"--" + boundary, 10_000)[1:]
    if not parts:
        raise ValueError("no boundary")
    for part in parts:
        head, *content = re.split(rb"\r?\n\r?\n", part[:MAX_PARSED_BYTES], maxsplit=1)
        named = {key.lower(): quoted or bare for key, quoted, bare in _DISPOSITION.findall(_text(head))}
        if "name" in named:
            value = named["filename"] if "filename" in named else _text(b"".join(content)).rstrip("\r\n")
            yield Parameter("multipart", named["name"], value)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
