"""What every word list in the product shares: the loader, the word splitter and the common names."""

import pkgutil
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

from dedup.memo import Memo

# An acronym keeps its plural or version: userIDs, IPv4.
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?!.s(?![a-z])|.v\d)")
_WORD = re.compile(r"[A-Za-z]+\d*|\d+[a-z]*|[^\x00-\x7f]+")
_SHARED_NAME = re.compile(r"\{\{(\w+)\}\}")


@cache
def load_toml(package: str, name: str) -> dict[str, Any]:
    """A data file that ships in a package. Callers share the result, and must not change it."""
    return tomllib.loads((pkgutil.get_data(package, name) or b"").decode())


def split_camel_case(text: str) -> str:
    """`parseHTMLPage` becomes `parse HTML Page`."""
    return _CAMEL_CASE_BREAK.sub(" ", text)


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    """`auditLog`, `audit-log` and `AUDIT_LOG` are all ("audit", "log")."""
    return tuple(map(str.lower, _WORD.findall(split_camel_case(name))))


def any_of(patterns: str | Iterable[str]) -> str:
    """The patterns as alternatives. `{{anti_csrf}}` and the like stand for the [names] of words.toml."""
    joined = patterns if isinstance(patterns, str) else "|".join(patterns)
    return _SHARED_NAME.sub(lambda name: f"(?:{any_of(_NAMES[name[1]])})", joined)


class Topics:
    """Named regular expressions from a data file, searched for in any letter case.

    >>> Topics({"closes": ["cancel", "^x$"]}).says("closes", "Cancel order")
    True
    """

    def __init__(self, table: Mapping[str, str | list[str]]) -> None:
        self.sources = {topic: any_of(patterns) for topic, patterns in table.items()}
        self.patterns = Memo[str, re.Pattern[str]](lambda topic: re.compile(self.sources[topic], re.I))

    def says(self, topic: str, *texts: str) -> bool:
        return any(map(self.patterns[topic].search, texts))


_NAMES = {topic: patterns.split() for topic, patterns in load_toml("dedup", "words.toml")["names"].items()}
NAMES = Topics(_NAMES)


def auth_headers(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Those that carry a session or an anti-CSRF token, by lower-case name."""
    return {name.lower(): value for name, value in headers if NAMES.says("auth_header", name)}
