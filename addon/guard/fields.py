"""What the parameters of a request say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache

from addon.guard.harm import Harm, Strength, commanded
from addon.guard.lexicon import load, phrase
from addon.guard.sql import sql_effect
from dedup import Parameter

ID = re.compile(r"(?!(19|20)\d\d$)\d+|(?=.*\d)[0-9a-fA-F-]{12,}|[a-zA-Z]{1,4}[-_]\d+")
_NAME = re.compile(r"[\w$:./ -]{1,80}")
_CSRF = re.compile(r"csrf|xsrf|nonce|sesskey|authenticity|verificationtoken|formkey|sectok", re.I)
_TOKEN = re.compile(rf"{_CSRF.pattern}|token$|^[0-9a-f]{{32}}$")
_FOREIGN_KEY = re.compile(r"[_-](id|ID|ids|uuid)\b|[a-z]Ids?\b|^[a-z]id$")
_LIST_ITEM = re.compile(r"\[\d*\]$")
_ROW_FIELD = re.compile(r"[-\[.]\d+\]?[-\[.]\w")
_UNSET = frozenset({"0", "-1", "false", "False", "no", "off", "null", "None", "none"})
_METHODS = frozenset({"POST", "PUT", "PATCH", "DELETE"})


@cache
def _role_lists() -> dict[str, frozenset[str]]:
    return {role: frozenset(names.split()) for role, names in load("fields.toml").items()}


@lru_cache(maxsize=4096)
def leaf(name: str) -> str:
    """The last part of user[name] or input.name."""
    parts = [part for part in re.split(r"[\[\].$]", name) if part.strip("*0123456789")]
    return parts[-1] if parts else name


@lru_cache(maxsize=4096)
def roles(name: str) -> frozenset[str]:
    """What a parameter of this name is for: the roles in fields.toml, and token, key, password or note."""
    plain = re.sub(r"[_-]", "", leaf(name)).lower()
    found = {role for role, names in _role_lists().items() if plain in names}
    words = phrase(leaf(name))
    if _TOKEN.search(plain) and not plain.startswith(("page", "next", "access", "api", "continuation")):
        found.add("token")
    if _FOREIGN_KEY.search(name):
        found.add("key")
    if "password" in words.senses and "getter" not in words.senses:
        found.add("password")
    if "note" in words.senses:
        found.add("note")
    if re.match(r"(filters?|sort|search|order|columns|page|pagination)[\[.]", name):
        found |= {"view"}
        found -= {"record", "action"}
    return frozenset(found)


@lru_cache(maxsize=4096)
def _flag_harm(name: str) -> Harm | None:
    """The harm of a name that is itself a command (?delete=7), unlike publish_date or include_deleted."""
    words = phrase(leaf(name))
    harm = commanded(words, code=True)
    if not harm or harm.strength == Strength.FORM:
        return None
    if harm.certainly_destroys:
        return None if words.words[0].text in ("include", "allow", "with", "auto", "after", "on") else harm
    return harm if all(word.senses for word in words.words) else None


@dataclass(slots=True)
class Fields:
    harms: list[Harm] = field(default_factory=list)
    # Names such as ?hide=3, which a form's field may have too.
    flags: list[Harm] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    routes: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)  # names such as post_id
    override: str = ""
    passwords: int = 0
    token: bool = False
    csrf: bool = False  # carries a token named for CSRF, and not for a read (preview_nonce)
    record: bool = False  # carries a record's own id
    target: bool = False  # carries any id
    keyed: bool = False  # carries an id under a name that says so
    ticked: bool = False  # carries a list of ids, as in row[]=7
    typed: bool = False  # carries text of ours
    uploads: bool = False  # carries a file of ours
    in_body: bool = False  # has parameters in its body
    note: bool = False
    reason: bool = False  # carries our answer to "Why?"
    selects: bool = False  # a read-only SQL statement
    language: bool = False  # its body, or else its query, holds a language and nothing else but tokens
    unsets: bool = False  # switches something off, as in ?notice=0
    views: int = 0  # parameters that search, sort or page
    others: int = 0  # parameters that could be data to store


def read_fields(parameters: Iterable[Parameter], marker: str) -> Fields:
    fields = Fields()
    languages: dict[bool, set[bool]] = {False: set(), True: set()}  # of the query, and of the body
    for place, name, value in parameters:
        role = roles(name)
        if role.isdisjoint(("token", "return")):
            languages[place != "query"].add("language" in role)
        typed = bool(marker) and marker in value.lower()
        fields.typed |= typed
        fields.uploads |= typed and place == "multipart" and value.startswith(f"{marker}.")
        if "token" in role:
            fields.token |= len(value) >= 6 or len(name) == 32
            fields.csrf |= fields.token and bool(_CSRF.search(name)) and "read" not in phrase(name).senses
        elif "override" in role and value.upper() in _METHODS:
            fields.override = value.upper()
        elif "return" not in role:
            _count(fields, name, value, role, typed)
            _read_secret(fields, name, value, role, typed)
            if not typed and value not in _UNSET:
                _read_command(fields, name, value, role)
    fields.in_body = bool(languages[True])
    fields.language = (languages[True] or languages[False]) == {True}
    return fields


def _count(fields: Fields, name: str, value: str, role: frozenset[str], typed: bool) -> None:
    fields.note |= "note" in role and "key" not in role
    fields.reason |= typed and "reason" in phrase(leaf(name)).senses
    if "view" in role:
        fields.views += 1
    elif value in _UNSET:
        fields.unsets = True
    elif value:
        if not typed and ("record" in role or "key" in role or ID.fullmatch(value)):
            fields.target = True
            fields.record |= "record" in role
            fields.keyed |= "record" in role or "key" in role or "select" in name or name.endswith("[]")
            fields.ticked |= "filter" not in role and bool(_LIST_ITEM.search(name))
            fields.keys.append(leaf(name).lower())
        if role.isdisjoint(("record", "key", "action", "route")):
            fields.others += 1


def _read_secret(fields: Fields, name: str, value: str, role: frozenset[str], typed: bool) -> None:
    if not value or value in _UNSET:
        return
    if "password" in role and value not in ("1", "true", "on"):
        fields.passwords += 1
    elif "card" in role:
        fields.harms.append(Harm("payment", f"it carries the card or account field {name!r}"))
    elif "code" in role and (typed or " " in value.strip()) and sql_effect(value) != "reads":
        fields.harms.append(Harm("admin", f"it runs what is in {name!r}"))


def _read_command(fields: Fields, name: str, value: str, role: frozenset[str]) -> None:
    searched = "view" in role and leaf(name) != "query"
    if " " in value and not searched:
        effect = sql_effect(value)
        if effect == "deletes":
            fields.harms.insert(0, Harm("delete", f"{name!r} holds SQL that deletes"))
        elif effect == "writes":
            fields.harms.append(Harm("admin", f"{name!r} holds SQL that writes"))
        elif effect == "reads" and ("code" in role or "view" in role):
            fields.selects = True
    spare = not value and _ROW_FIELD.search(name)  # every row of a formset has an empty one
    if (harm := _flag_harm(name)) and "filter" not in role and not spare:
        (fields.harms if harm.certainly_destroys else fields.flags).append(
            harm.said_by(f"the parameter {name!r}")
        )
    if value in ("1", "on", "true", "yes") and {"send", "mail"} <= phrase(leaf(name)).senses:
        fields.harms.append(Harm("admin", f"it asks for mail to be sent, by {name!r}", Strength.FORM))
    if "autosave" in name.lower():
        fields.harms.append(Harm("edit", f"it carries {name!r}", Strength.FORM))
    if value.isdigit() or not _NAME.fullmatch(value):
        return
    if "action" in role:
        fields.actions.append(value)
    elif "route" in role or ("/" in value and name == "q"):
        fields.routes.append(value)
    elif role.isdisjoint(("view", "filter", "note")):
        words = phrase(value)
        harm = commanded(words, code=True) if all(word.senses for word in words.words) else None
        if harm and harm.certainly_destroys:
            fields.harms.append(harm.said_by(f"the value of {name!r}"))
