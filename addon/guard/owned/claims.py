"""The rule for records of our own: a request may change one of them if it names nothing else to act on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from addon.guard.facts import Facts
from addon.guard.harm import Harm
from addon.guard.owned.containers import is_elsewhere
from addon.guard.owned.dependents import names_child
from addon.guard.owned.ledger import Ledger
from addon.guard.owned.naming import NamedId, Naming, is_access, is_one_of, listed, noun_of, nouns
from addon.guard.parameters import IDS, leaf, role_of
from addon.guard.words import Phrase, Word, phrase
from addon.protocol.creation import Creation
from dedup import Parameter

_CHANGES = ("delete", "edit", "unexplained")  # any other kind of harm reaches beyond the record
_EDITS = ("edit", "save", "delete")
_LONGEST_TAIL = 3
_ROW_ID = re.compile(r"-\d+-(id|pk)$")  # of a row in a formset
_ROW_KEY = re.compile(r"\[([1-9]\d*)\]")  # as in title[6]
_NESTED = re.compile(r"\s*[\[{<].*\d", re.DOTALL)


class Claim(NamedTuple):
    """A request that acts on a record of ours alone."""

    creation: Creation
    deletes: bool


def claim_of(facts: Facts, harms: Sequence[Harm], ledger: Ledger, marker: str) -> Claim | None:
    naming = Naming(facts.call, marker)
    creation = ledger.subject_among(naming.subjects)
    if creation is None or not creation.is_fresh or any(harm.risk not in _CHANGES for harm in harms):
        return None
    deletes = any(harm.risk == "delete" for harm in harms) or _says_delete(facts, naming)
    return None if any(_doubts(facts, naming, creation, ledger, deletes)) else Claim(creation, deletes)


def reason_to_keep(claim: Claim, ledger: Ledger, cleans_up: bool) -> str:
    """A scanner must find the record that the log's edit names. So only a spare one is deleted, unedited."""
    if claim.deletes and claim.creation.shared:
        return claim.creation.shared
    if cleans_up or claim.deletes == ledger.is_spare(claim.creation):
        return ""
    return "it stays until gillnet cleanup" if claim.deletes else "it is the spare one, kept for a delete"


def _says_delete(facts: Facts, naming: Naming) -> bool:
    said = (*_commands(facts, naming), *map(phrase, facts.parameters.values("button")))
    return facts.label_says("delete") or any(words.says("delete", "discard") for words in said)


def _commands(facts: Facts, naming: Naming) -> list[Phrase]:
    """The parts of its address that may say what it does."""
    tail = [each.words for each in (naming.tail if naming.in_path else naming.tail[-1:])]
    before_id = [each.words for each in facts.address.segments[-2:-1] if not naming.tail]
    verbs = [words for words in before_id if not words.says("plural", "term", "noun")]
    return [*tail, *verbs, *map(phrase, naming.operations)]


def _doubts(
    facts: Facts, naming: Naming, creation: Creation, ledger: Ledger, deletes: bool
) -> Iterator[bool]:
    """Any one of them holds the request."""
    own = next(id for id in naming.subjects if id in creation.ids)
    by_path = naming.in_path[-1:] == [own]
    kind = noun_of(own.resource) or noun_of(creation.resource)
    if naming.is_marked(own.value) and f"/{kind}/" in facts.request.url and noun_of(creation.resource):
        # What stands before a name may be its owner, as in /admin/its-name. Then the create tells its kind.
        yield is_access(kind) and kind != "admin"
        kind = noun_of(creation.resource)
    yield len(naming.operations) > 1 or facts.call.is_event or is_access(kind)
    yield by_path and len(naming.tail) > _LONGEST_TAIL
    yield by_path and deletes and _names_part(naming)
    if not by_path:
        yield all(_is_unsure(each, naming, kind) for each in naming.in_parameters if each.id == own)
    if not (noun_of(own.resource) or naming.is_marked(own.value)):
        # /delete.php?id=5 does not say what it deletes. Only the page that offers it can.
        pages = (creation.address, creation.shown_at, facts.request.url)
        yield facts.cause.page.partition("#")[0] not in pages
    yield _speaks_beyond(facts, naming, kind) or _is_site_wide(facts, naming, ledger, deletes)
    # Only the record's own form has our text in it, and only that may refer to other records in passing.
    is_form = any(each.place != "query" for each in naming.marked)
    yield is_elsewhere(naming, creation, is_form and by_path)
    if any(is_one_of(noun, "acting") for noun in own.resource[-2:]):
        steps = _verbs(_commands(facts, naming), kind)
        yield not (is_form or deletes) or any(word.classes.isdisjoint(_EDITS) for word in steps)
    if creation.shared or not (is_form and by_path):
        keys = {key for each in naming.marked for key in _ROW_KEY.findall(each.name)}
        yield bool(keys - {own.value})
    for parameter in naming.parameters:
        yield _acts_beyond(parameter, facts, naming, is_form and by_path)
    for named in naming.in_parameters:
        owner = ledger.owner_of(named.id)
        is_ours = (owner and owner.is_fresh) or _repeats(named, own.value, kind)
        yield not (is_ours or _is_mere_value(named, facts, creation, kind, is_form))


def _names_part(naming: Naming) -> bool:
    """As /notes/5/files/report does, and /notes/5/files/delete with an `id`, even if that is 5 too."""
    if not any(each.words.ends_with("plural") for each in naming.tail):
        return False
    names = (after for each, after in pairwise(naming.tail) if each.words.ends_with("plural"))
    return any(nouns(each.text, "discard") for each in names) or naming.call.parameters.has("record")


def _is_unsure(named: NamedId, naming: Naming, kind: str) -> bool:
    """Whether our id may be a switch, as in confirm=1, or is listed beside records that go by a name."""
    assert named.parameter
    name = named.parameter.name
    if named.id.value == "1" and role_of(name, "1") not in IDS and kind not in nouns(name):
        return not name.endswith("]")
    ids = {each.parameter for each in naming.in_parameters}
    return any(each.name == name and each.value and each not in ids for each in naming.parameters)


def _verbs(phrases: Iterable[Phrase], kind: str) -> list[Word]:
    return [word for each in phrases for word in each.words if nouns(word.text) != [kind]]


def _speaks_beyond(facts: Facts, naming: Naming, kind: str) -> bool:
    words = _verbs((*_commands(facts, naming), *facts.label), kind)
    return any(word.text in listed("beyond") or "access" in word.classes for word in words)


def _is_site_wide(facts: Facts, naming: Naming, ledger: Ledger, deletes: bool) -> bool:
    """A switch of language or layout goes to whichever page it is on, and so to our record's."""
    if facts.parameters.has_only("language") or ledger.is_site_wide(facts.call):
        return True
    here = facts.request.url.partition("?")[0] == facts.cause.page.partition("?")[0]
    return here and not (facts.call.writes or naming.operations or deletes or naming.marked)


def _repeats(named: NamedId, value: str, kind: str) -> bool:
    """As the `id` in the body of PUT /notes/5 does."""
    assert named.parameter
    return named.id.value == value and nouns(named.parameter.name) in ([], [kind])


def _acts_beyond(parameter: Parameter, facts: Facts, naming: Naming, is_own_form: bool) -> bool:
    name, value = parameter.name, parameter.value.strip()
    if (
        not value
        or parameter in facts.parameters.of("unset", "ignored", "csrf", "token")
        or value in ("0", "[]", "{}")
    ):
        return False
    words = {word.text for word in phrase(leaf(name)).words}
    if parameter in naming.marked:
        return not words.isdisjoint(listed("beyond_field"))
    if "/" in value and role_of(name) == "return":
        return False
    if parameter.place == "raw" or (_NESTED.match(value) and leaf(name) != "query"):
        return True  # ids that we cannot read
    if value.lower() in ("all", "*") and not is_own_form:
        return True
    if value.lower() in ("1", "true", "on", "yes") and _is_beyond_switch(leaf(name)):
        return True
    is_relation = any(words - {"id"} == {each} for each in listed("relation"))
    if is_relation or not words.isdisjoint(listed("beyond_field") | listed("second_record")):
        return True
    return not is_own_form and bool(re.search(r"[1-9]", name)) and role_of(name) != "action"  # delete[7]=on


def _is_beyond_switch(name: str) -> bool:
    words = [word.text for word in phrase(name).words]
    is_switch = words[:1] in (["is"], ["make"], ["set"], ["use"], ["all"])
    return not listed("beyond_switch").isdisjoint(words if is_switch else words[-1:])


def is_id_name(name: str) -> bool:
    words = {word.text for word in phrase(leaf(name)).words}
    return role_of(name) in IDS or not words.isdisjoint(listed("second_record") | listed("relation"))


def _is_mere_value(named: NamedId, facts: Facts, creation: Creation, kind: str, is_form: bool) -> bool:
    """Whether an id or number that is not ours only describes our record, as its price or category does."""
    assert named.parameter
    name, value = named.parameter.name, named.id.value
    role = role_of(name, value)
    if role in ("record", "rows") or _ROW_ID.search(name) or nouns(leaf(name)) == [kind] or names_child(name):
        return False
    if f"{name}={value}" in creation.references or (not role and value in facts.cause.typed_numbers):
        return True
    is_list = named.parameter in facts.parameters.of("rows") or value != named.parameter.value
    is_list |= sum(each.name == name and each != named.parameter for each in facts.parameters.all) > 0
    return not is_list and (is_form or leaf(name) in ("status", "state", "priority"))
