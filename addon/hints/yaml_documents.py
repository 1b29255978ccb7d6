"""YAML 1.2, as JSON would hold it."""

import warnings
from typing import Any

from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError


class _JsonValues(SafeConstructor):
    """Dates, `=` and `<<` stay text, and an unknown tag is passed over."""

    def untagged(self, node: Any) -> Any:
        if isinstance(node, MappingNode):
            return self.construct_yaml_map(node)
        return self.construct_yaml_seq(node) if isinstance(node, SequenceNode) else node.value


for _tag in ("timestamp", "value", "merge", "yaml", "binary"):
    _JsonValues.add_constructor(f"tag:yaml.org,2002:{_tag}", _JsonValues.untagged)
_JsonValues.add_constructor(None, _JsonValues.untagged)


def load_yaml(text: str) -> Any:
    """The first document. Raises ValueError, with a message of one line."""
    reader = YAML(typ="safe", pure=True)  # deep nesting overflows the C parser's stack and ends the process
    reader.Constructor, reader.allow_duplicate_keys = _JsonValues, True
    try:
        with warnings.catch_warnings(action="ignore"):
            return next(reader.load_all(text), None)
    except (YAMLError, RecursionError, TypeError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise ValueError(f"{problem}: line {mark.line + 1}" if mark else problem) from error
