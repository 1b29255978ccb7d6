"""The rules of patterns.toml. RE2 runs them all in one pass, in time linear in the text."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any, Literal

import msgspec
import re2

from addon.protocol.finding import Kind
from dedup.vocabulary import load_toml

MOST_MATCHES = 500  # of one rule in one text


def _passes_luhn(value: str) -> bool:
    digits = [int(letter) for letter in reversed(value) if letter.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return total % 10 == 0


def looks_random(value: str) -> bool:
    """Tells a generated key from a word, an identifier or a row of x."""
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return has_both and len(set(value)) >= min(10, len(value) * 2 // 3)


_CHECKS: dict[str, Callable[[str], bool]] = {"luhn": _passes_luhn, "random": looks_random}


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind
    name: str
    pattern: str
    unless: str = ""
    check: Literal["luhn", "random"] | None = None
    mask: Literal["most", "all", "mailbox", "none"] = "none"

    def values(self, text: bytes) -> Iterator[str]:
        expression = _compile(self.pattern)
        matches = islice(expression.finditer(text), MOST_MATCHES)
        # The value is the first group that took part. Without groups, it is enough that the rule matched.
        for found in dict.fromkeys(next(filter(None, match.groups()), b"") for match in matches):
            value = found.decode(errors="replace")
            if self.unless and _compile(self.unless).search(found):
                continue
            if not self.check or _CHECKS[self.check](value):
                yield value

    def masked(self, value: str) -> str:
        match self.mask:
            case "most":
                shown = min(len(value) // 4, 6)
                return f"{value[:shown]}•••••• ({len(value)} characters)"
            case "all":
                return "••••••"
            case "mailbox":
                return f"{value[0]}•••@{value.rpartition('@')[2]}"
        return value


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # a body need not be valid UTF-8
    options.log_errors = False
    options.max_mem = 32 << 20
    return options


@cache
def _compile(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def _rules_of(kind: Kind) -> list[Rule]:
    data = load_toml(__package__, "software.toml" if kind in ("software", "host") else "patterns.toml")
    rules = []
    for name, rule in data[kind].items():
        fields = {"pattern": rule} if isinstance(rule, str) else rule
        defaults = data.get("defaults", {}).get(kind, {})
        rules.append(msgspec.convert({"kind": kind, "name": name, **defaults, **fields}, Rule))
    return rules


class Matcher:
    def __init__(self, *kinds: Kind) -> None:
        self._rules = [rule for kind in kinds for rule in _rules_of(kind)]
        self._set = re2.Set.SearchSet(_options())
        for rule in self._rules:
            self._set.Add(rule.pattern.encode())
        self._set.Compile()

    def find(self, text: bytes) -> Iterator[tuple[Rule, str]]:
        """In the order of the rules."""
        for index in sorted(self._set.Match(text) or ()):
            rule = self._rules[index]
            yield from ((rule, value) for value in rule.values(text))


matcher = cache(Matcher)
