"""Tests text against a field's `pattern`, and makes up text that matches. Both are bounded in time."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from random import Random

import regex
from rstr.xeger import Xeger

_MATCH_SECONDS = 0.02
_MAX_REPEATS = 5000
_TRIES = 60

# JavaScript's syntax, and Python's for the same.
_SYNTAX = (
    (r"\(\?<(?=\w)", "(?P<"),
    (r"\\k<(\w+)>", r"(?P=\1)"),
    (r"\[\^\]", "."),
    (r"\\u\{([0-9a-fA-F]{1,6})\}", lambda match: f"\\U{int(match[1], 16):08x}"),
)
_LONGEST_PATTERN = 2000
_PROPERTIES = {"Lu": "A-Z", "N": "0-9", "Nd": "0-9", "P": "!", "S": "+", "Z": " ", "Zs": " "}
_CLASS_OR_PROPERTY = re.compile(r"\\p\{([\w=]+)\}|\\.|\[(?:\\.|[^\]\\])*\]")
_LOOKAHEAD = re.compile(r"\(\?[=!](?:\\.|\[(?:\\.|[^\]\\])*\]|[^()\\\[])*\)")


class _BoundedRandom(Random):
    """Stops the generator when nested repeats multiply."""

    repeats = 0

    def randint(self, a: int, b: int) -> int:
        count = super().randint(a, b)
        self.repeats += count
        if self.repeats > _MAX_REPEATS:
            raise ValueError("too many repeats")
        return count


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> "regex.Pattern[str] | None":
    if len(pattern) > _LONGEST_PATTERN:
        return None
    counts = [int(count[:9]) or 1 for count in re.findall(r"\)\{(\d+)", pattern)]
    longest = max((int(count[:9]) for count in re.findall(r"(?<!\))\{(\d+)", pattern)), default=1)
    if not pattern or math.prod(counts) * longest > _MAX_REPEATS:
        return None
    for syntax, replacement in _SYNTAX:
        pattern = re.sub(syntax, replacement, pattern)
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, ValueError, OverflowError):
        return None  # a browser ignores a broken pattern too


@lru_cache(maxsize=4096)
def fits(pattern: str, text: str) -> bool:
    compiled = _compiled(pattern)
    try:
        return compiled is None or bool(compiled.fullmatch(text, timeout=_MATCH_SECONDS))
    except TimeoutError:
        return False


def generate(pattern: str, seed: str, length: int) -> Iterator[str]:
    """Texts that are likely to match, some of them about this long. The caller checks."""
    compiled = _compiled(pattern)
    if compiled is None:
        return
    # The generator would write out a lookahead as if it were text.
    simple = _CLASS_OR_PROPERTY.sub(_without_properties, _LOOKAHEAD.sub("", compiled.pattern))
    for number in range(_TRIES):
        if text := _made_up(simple, f"{seed}{number}", max(length, 8) * (1 + number % 3)):
            yield text


@lru_cache(maxsize=4096)
def _made_up(pattern: str, seed: str, longest_repeat: int) -> str:
    generator = Xeger(_BoundedRandom(seed), star_plus_limit=longest_repeat)
    try:
        return re.sub(r"\s", " ", generator.xeger(pattern)).strip().encode(errors="ignore").decode()
    except (re.error, ValueError, LookupError, OverflowError, RecursionError):
        return ""


def _without_properties(match: re.Match[str]) -> str:
    if match[1]:
        return f"[{_PROPERTIES.get(match[1], 'a-z')}]"
    return re.sub(r"\\p\{([\w=]+)\}", lambda inner: _PROPERTIES.get(inner[1], "a-z"), match[0])
