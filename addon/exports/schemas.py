"""JSON Schemas, inferred from samples."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

Schema = dict[str, Any]

_MAX_DEPTH = 12
_MAX_EXAMPLES = 20
_MAX_ITEMS = 50  # of each array: the rest will be more of the same
_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")


def typed(text: str) -> str | int:
    """The value of a parameter whose format has only text."""
    return int(text) if _INTEGER.fullmatch(text) else text


def schema_of(samples: Sequence[Any], examples: bool = True, depth: int = 0) -> Schema:
    """A schema that every sample fits. A property is required if each sample has it."""
    if not samples or depth > _MAX_DEPTH:
        return {}
    types = sorted({_TYPES[type(sample)] for sample in samples})
    schema: Schema = {"type": types if len(types) > 1 else types[0]}
    if "object" in types:
        objects = [sample for sample in samples if isinstance(sample, dict)]
        values = values_by_name(objects)
        schema["properties"] = {name: schema_of(seen, examples, depth + 1) for name, seen in values.items()}
        if required := [name for name, seen in values.items() if len(seen) == len(objects)]:
            schema["required"] = required
    if "array" in types:
        items = [item for sample in samples if isinstance(sample, list) for item in sample[:_MAX_ITEMS]]
        schema["items"] = schema_of(items, examples, depth + 1)
    if examples and (plain := [sample for sample in samples if not isinstance(sample, dict | list)]):
        schema["examples"] = list(dict.fromkeys(plain))[:_MAX_EXAMPLES]
        schema["example"] = plain[0]  # nuclei reads only this older keyword
    return schema


def values_by_name(objects: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    values = defaultdict(list)
    for each in objects:
        for name, value in each.items():
            values[name].append(value)
    return values
