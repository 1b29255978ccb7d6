"""The remote calls that a request makes."""

import re
from typing import NamedTuple

from dedup.bodies import parameters
from dedup.request import Request


class Operation(NamedTuple):
    protocol: str
    kind: str
    names: tuple[str, ...]


def operations(request: Request) -> list[Operation]:
    values = {parameter.name: parameter.value for parameter in parameters(request)}
    if "jsonrpc" in values:
        return [Operation("json-rpc", "", (values.get("method", ""),))]
    if found := re.match(r"\s*(query|mutation|subscription)?\s*(\w*)[^{]*\{\s*(\w+)", values.get("query", "")):
        return [Operation("graphql", found[1] or "query", tuple(filter(None, found.groups()[1:])))]
    return []
