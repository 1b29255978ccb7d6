"""What the SQL in a parameter would do."""

import re
from typing import Literal

_START = r"(?:^|;)\s*(?:(?:/\*.*?\*/|--[^\n]*\n)\s*)?"
_OBJECT = r"\s+(?:table|database|schema|view|index|user|trigger|procedure|function)\s"
_DELETES = re.compile(rf"{_START}(drop{_OBJECT}|truncate\s+\S+(\s+\S+)?\s*(;|$)|delete\s+from\s)", re.I)
_WRITES = re.compile(
    rf"{_START}((alter|create|rename){_OBJECT}|update\s+\S+\s+set\s|(insert|replace)\s+into\s"
    r"|grant\s.{1,80}\son\s|set\s+(global|password)\s|select\s.{1,400}\sinto\s+(out|dump)file)",
    re.I,
)
_READS = re.compile(r"\s*(select|show|describe|explain)\s", re.I)
_MAX_TEXT = 4096


def sql_effect(text: str) -> Literal["deletes", "writes", "reads", ""]:
    if _DELETES.search(text, 0, _MAX_TEXT):
        return "deletes"
    if _WRITES.search(text, 0, _MAX_TEXT):
        return "writes"
    return "reads" if _READS.match(text) else ""
