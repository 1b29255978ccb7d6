"""Tells a create from a search, an edit and a refused form."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urljoin
from uuid import uuid4

from addon.guard.address import reads
from addon.guard.facts import Facts
from addon.guard.memory import Memory, answered_as_write
from addon.guard.owned.containers import containers_in
from addon.guard.owned.dependents import HOLDS_OTHERS, names_child
from addon.guard.owned.documents import redirect_in, reports_failure
from addon.guard.owned.ledger import Ledger
from addon.guard.owned.naming import Naming
from addon.guard.owned.pages import Page
from addon.guard.rules import READING_RULES
from addon.protocol.creation import Creation
from addon.protocol.records import Record
from dedup.request import header_value

_MOST_TYPED = 20
_LONGEST_TYPED = 200
_ANCHOR = re.compile(r"[a-z_-]+(\d+)")  # as in #comment-8


def creation_in(
    record: Record, naming: Naming, answer: Page | object, ledger: Ledger, marker: str
) -> Creation | None:
    """What a delivered request created, if it may have. Its `answer` is a page, or else decoded JSON."""
    if record.cause not in ("action", "hint") or record.risk in ("delete", "sign-in", "sign-out"):
        return None
    if 400 <= record.status < 500 or (
        naming.call.method in ("PUT", "PATCH", "DELETE") and record.status != 201
    ):
        return None
    facts = Facts(record.request, naming.call, record.cause_again, Memory(), marker)
    searches = facts.address.reads or record.rule in READING_RULES
    searches |= facts.cause.form == "search" and not any(each.place == "multipart" for each in naming.marked)
    is_blank = facts.writes and facts.is_new_form and not (facts.has_object or searches)
    # A form that goes to its own page takes along the search that led there.
    searched = parse_qsl(record.page.partition("?")[2])
    marked = [each for each in naming.marked if each.place != "query" or each[1:] not in searched]
    adds = is_blank and (marked or facts.says_create or facts.address.last.ends_with("plural"))
    if not (adds or (facts.writes and answered_as_write(record, marker))):
        return None
    if reports_failure(answer):
        return None
    # A refused form comes back with what we typed. So may the new record's own form, and then it gets proven.
    returns = record.status == 200 and isinstance(answer, Page) and answer.refuses
    # So does the text of a preview.
    returns |= record.status == 200 and bool(facts.label) and all(map(reads, facts.label))
    landing = fragment = ""
    if location := header_value(record.response_headers, "location") or redirect_in(answer):
        with suppress(ValueError):
            landing, _, fragment = urljoin(record.url, location).partition("#")
    returns |= reports_failure(
        {name: value for name, value in parse_qsl(landing.partition("?")[2]) if value != "0"}
    )
    anchor = _ANCHOR.fullmatch(fragment)
    typed = (" ".join(each.value.split())[:_LONGEST_TYPED] for each in marked)
    referred = [(each.parameter, each.id.value) for each in naming.in_parameters if each.parameter]
    children = (value for parameter, value in referred if names_child(parameter.name))
    adopts = any(not (naming.is_marked(value) or ledger.was_given(value)) for value in children)
    return Creation(
        key=uuid4().hex,
        method=record.method,
        url=record.url,
        page=record.page,
        time=record.time,
        resource=naming.resource,
        # What went into somebody's record proves nothing.
        typed=tuple(dict.fromkeys(typed))[:_MOST_TYPED] if is_blank or record.status == 201 else (),
        references=tuple(f"{parameter.name}={value}" for parameter, value in referred),
        containers=tuple(f"{each.name}={each.value}" for each in containers_in(naming)),
        shared=HOLDS_OTHERS if adopts else "",
        accepted=record.status < 400 and not returns,
        landing=landing,
        anchor=anchor[1] if anchor else "",
    )
