"""The parameters of a request."""

import json
from typing import NamedTuple
from urllib.parse import parse_qsl

from dedup.request import Request


class Parameter(NamedTuple):
    place: str
    name: str
    value: str


def parameters(request: Request) -> list[Parameter]:
    query = request.url.partition("#")[0].partition("?")[2]
    found = [Parameter("query", *pair) for pair in parse_qsl(query, keep_blank_values=True)]
    text = request.body.decode(errors="replace")
    try:
        return found + [Parameter("json", name, str(value)) for name, value in json.loads(text).items()]
    except (ValueError, AttributeError):
        return found + [Parameter("form", *pair) for pair in parse_qsl(text, keep_blank_values=True)]
