"""What the parameters of a request are for, by parameters.toml and profiles.toml."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from addon.guard.words import load
from dedup import Parameter
from dedup.vocabulary import any_of

_ID = re.compile(r"(?!(19|20)\d\d$)\d+|(?=.*\d)[0-9a-fA-F-]{12,}|[a-zA-Z]{1,4}[-_]\d+")
_NAME = re.compile(r"(?!\d+$)[\w$:./ -]{1,80}")
_FOREIGN_KEY = re.compile(r"[_-](id|ID|ids|uuid|uid)$|[a-z]Ids?$|^[a-z]id$")
_LIST_ITEM = re.compile(r"\[\d*\]$")
_NESTED_IN_VIEW = re.compile(r"(filters?|sort|search|order|columns|page|pagination)[\[.]")
_UNSET = frozenset({"0", "-1", "false", "False", "no", "off", "null", "None", "none"})
_SHORTEST_TOKEN = 6


@cache
def _name_patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(role, re.compile(any_of(names.split()))) for role, names in load("parameters.toml").items()]


@cache
def _conventions() -> re.Pattern[str]:
    """One pattern for all profiles. The name of the group that matches is the role, and a number."""
    roles = [pair for each in load("profiles.toml").values() for pair in each.items() if pair[0] != "words"]
    groups = (f"(?P<{role}{number}>{'|'.join(patterns)})" for number, (role, patterns) in enumerate(roles))
    return re.compile("|".join(groups), re.DOTALL)


@lru_cache(maxsize=4096)
def leaf(name: str) -> str:
    """The last part of user[name] or input.name."""
    parts = [part for part in re.split(r"[\[\].$]", name) if part.strip("*0123456789")]
    return parts[-1] if parts else name


@lru_cache(maxsize=4096)
def _role_of_name(name: str) -> str:
    plain = re.sub(r"[\W_]", "", leaf(name)).lower()
    role = next((role for role, pattern in _name_patterns() if pattern.fullmatch(plain)), "")
    if _NESTED_IN_VIEW.match(name) and role in ("", "record", "filter", "route"):
        return "view"
    return role or ("reference" if _FOREIGN_KEY.search(leaf(name)) else "")


def role_of(name: str, value: str = "") -> str:
    """The role that a profile or parameters.toml gives, "reference" for post_id and its like, or nothing."""
    if convention := _conventions().fullmatch(f"{name}={value[:100]}"):
        return str(convention.lastgroup).rstrip("0123456789")
    return _role_of_name(name)


def _role_with_value(name: str, value: str) -> str:
    role = role_of(name, value)
    role = "" if role == "email" else role  # it is data like any other
    if role == "page":
        return "route" if _NAME.fullmatch(value) else "view"
    if role in ("return", "ignored", "view", "override", "pager"):
        return role
    if value in _UNSET or (role and not value):
        return "unset"
    if role in ("csrf", "token"):
        return role if len(value) >= _SHORTEST_TOKEN or len(name) == 32 else "unset"
    if role == "password" and value in ("1", "true", "on"):
        return "data"
    if role in ("", "reference", "route", "filter") and _ID.fullmatch(value):
        return "rows" if _LIST_ITEM.search(name) and role != "filter" else "reference"
    if role in ("action", "button", "route") and not _NAME.fullmatch(value):
        return "data"
    return role if role and role != "protocol" else "data"


class Parameters:
    """A request's parameters by role. What has no other role is "data", or "unset" if it is 0 or false."""

    def __init__(self, parameters: Iterable[Parameter]) -> None:
        self.all = list(parameters)
        self._by_role: dict[str, list[Parameter]] = defaultdict(list)
        for parameter in self.all:
            self._by_role[_role_with_value(parameter.name, parameter.value)].append(parameter)

    def has(self, *roles: str) -> bool:
        return not self._by_role.keys().isdisjoint(roles)

    def has_only(self, *roles: str) -> bool:
        """Whether it has the first of these roles, and beside them only tokens and the like."""
        return roles[0] in self._by_role and self._by_role.keys() <= {*roles, *_INCIDENTAL}

    def of(self, *roles: str) -> list[Parameter]:
        return [each for role in roles for each in self._by_role.get(role, ())]

    def values(self, *roles: str) -> list[str]:
        return [each.value for each in self.of(*roles)]


_INCIDENTAL = ("return", "ignored", "csrf", "token")
IDS = ("record", "reference", "rows")
TOKENS = ("csrf", "token")
