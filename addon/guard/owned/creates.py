"""Tells a create from a search, an edit and a refused form."""

from contextlib import suppress
from urllib.parse import urljoin
from uuid import uuid4

from addon.guard.facts import Facts
from addon.guard.memory import Memory, answered_as_write
from addon.guard.owned.containers import containers_in
from addon.guard.owned.dependents import HOLDS_OTHERS, names_child
from addon.guard.owned.documents import decoded, is_json, redirect_in, reports_failure
from addon.guard.owned.naming import Naming
from addon.guard.owned.pages import Page
from addon.guard.rules import READING_RULES
from addon.protocol.creation import Creation
from addon.protocol.records import Record
from dedup.request import header_value

_MOST_TYPED = 20
_LONGEST_TYPED = 200


def creation_in(record: Record, naming: Naming, marker: str) -> Creation | None:
    """What a delivered request created, if it may have."""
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
    adds = is_blank and (naming.marked or facts.says_create or facts.address.last.ends_with("plural"))
    if not (adds or (facts.writes and answered_as_write(record, marker))):
        return None
    body = record.response_body or b""
    document = decoded(body) if is_json(body) else None
    if reports_failure(document):
        return None
    # A refused form comes back with what we typed. So may the new record's own form, and then it gets proven.
    returns = (
        record.status == 200 and "html" in record.content_type and Page(record.url, body, marker).refuses
    )
    landing = ""
    if location := header_value(record.response_headers, "location") or redirect_in(document):
        with suppress(ValueError):
            landing = urljoin(record.url, location).partition("#")[0]
    typed = (" ".join(each.value.split())[:_LONGEST_TYPED] for each in naming.marked)
    referred = [(each.parameter, each.id.value) for each in naming.in_parameters if each.parameter]
    adopts = any(names_child(parameter.name) and not naming.is_marked(value) for parameter, value in referred)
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
    )
