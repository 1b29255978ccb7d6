"""Classifies a form: whether it came blank or filled in, and a key for forms of its kind."""

import hashlib
import re
from collections.abc import Sequence
from datetime import date

from addon.protocol.cause import FormState
from addon.protocol.page_model import Field
from dedup import url_shape
from dedup.urls import query_pairs, split_url
from explorer.forms import dates
from explorer.forms.choices import CHOICE_KINDS, is_real, is_unlisted
from explorer.forms.words import as_words, meaning_of, names_of, says

_NEUTRAL_TEXT = re.compile(
    r"0*([.,]0+)?|https?://|\+\d{0,3}|#(000000|ffffff)|[\[\]{}\s]*|<p>(<br>)?</p>", re.I
)
_SELECTOR_VALUE = re.compile(r"[A-Za-z_][A-Za-z_./:$-]{0,60}\d{0,2}")
_STEP_NAME = re.compile(r"step|stage|action|mode|\bop$")


def form_state(fields: Sequence[Field], page: str = "") -> FormState:
    """Whether a form came blank or with a record's values. Defaults and the URL's filters do not count."""
    if all(field.kind == "hidden" for field in fields):
        return "none"
    shown = [field for field in fields if field.kind != "hidden" and not field.invisible]
    typed = [field for field in shown if field.kind not in (*CHOICE_KINDS, "file", "range", "color")]
    echoed = set(query_pairs(split_url(page)[2]))
    own = [
        field
        for field in typed
        if field.value.strip()
        and not _is_default(field, len(typed))
        and (field.name, field.value) not in echoed
    ]
    if (
        own
        and typed[0] not in own
        and typed[0].required
        and not typed[0].value
        and typed[0].kind != "password"
    ):
        return "blank"  # a stored record would have that value
    if any(map(_holds_words, own)):
        return "filled" if typed[0].value.strip() else "partly"
    if own or _has_choices_set(fields, shown, typed):
        return "preset"
    is_box = len(typed) == 1 and typed[0].kind in ("text", "search") and meaning_of(typed[0]).name == "search"
    return "search" if is_box else "blank"


def _holds_words(field: Field) -> bool:
    return any(map(str.isalpha, field.value)) and meaning_of(field).name not in ("date", "time")


def _has_choices_set(fields: Sequence[Field], shown: list[Field], typed: list[Field]) -> bool:
    """Whether they are too many to be defaults. In doubt, they are."""
    blank = [field for field in typed if not field.value.strip() and not field.readonly]
    chosen = [field for field in shown if _shows_a_choice(field)]
    if not typed and any(
        field.kind == "select" and _shows_a_choice(field, first_too=True) for field in shown
    ):
        return True
    if not blank:
        # Nothing is left to type: these are settings, or a record whose values only look like defaults.
        return bool(chosen) or any(not _is_incidental(field) for field in typed)
    names_record = any(
        field.kind == "hidden" and as_words(field.name) in ("id", "pk", "uuid") and field.value.strip("0-")
        for field in fields
    )
    searches = all(
        meaning_of(field).name == "search" for field in typed
    )  # a list's box is no part of a record
    return len(chosen) > 2 * len(blank) or ((names_record or searches) and bool(chosen))


def _is_incidental(field: Field) -> bool:
    return meaning_of(field).name in ("search", "date") or says("quantity", *names_of(field))


def _is_default(field: Field, typed_count: int) -> bool:
    value = field.value.strip()
    meaning = meaning_of(field).name
    is_search = field.kind == "search" or says("search_box", field.name or field.id)
    if is_search or _NEUTRAL_TEXT.fullmatch(value):
        return True
    if meaning == "time":
        return typed_count > 1
    days = (dates.parse(value[:10], pattern) for pattern in dates.TEXT_FORMATS)
    # The server's today may be our yesterday or tomorrow.
    return value == "1" or any(day and abs((day.date() - date.today()).days) <= 1 for day in days)


def _shows_a_choice(field: Field, first_too: bool = False) -> bool:
    if says("paging", field.name) or says("remembered", field.name, field.label):
        return False
    if field.kind == "select":
        chosen = [
            option for option in field.options[0 if first_too else 1 :] if option.selected and is_real(option)
        ]
        return (bool(chosen) or is_unlisted(field)) and meaning_of(field).name != "country"
    return field.checked


def form_key(fields: Sequence[Field], action_url: str) -> str:
    """A hash that is equal for forms of one kind, such as the edit forms of all products."""
    parts = set()
    for field in fields:
        name = re.sub(r"[0-9a-f]{8,}|\d+", "0", field.name or field.id or field.label)
        parts.add(f"{field.kind} {name} {field.value if _is_selector(field) else ''}")
    return hashlib.sha256(repr((url_shape(action_url), sorted(parts))).encode()).hexdigest()[:24]


def own_fields(fields: Sequence[Field], page: str) -> list[Field]:
    """Without the hidden ones that only hand on the page's filters."""
    names = {name for name, _ in query_pairs(split_url(page)[2])}
    return [each for each in fields if each.kind != "hidden" or each.name not in names or _is_selector(each)]


def _is_selector(field: Field) -> bool:
    if field.kind != "hidden" or not says("selector", field.name):
        return False
    is_step = len(field.value) <= 2 and _STEP_NAME.search(as_words(field.name))
    return bool(is_step or _SELECTOR_VALUE.fullmatch(field.value))
