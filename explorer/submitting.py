"""What the browser and the static mode share about submitting a form."""

from collections.abc import Container, Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from addon.cause import Cause
from addon.events import Exchange
from addon.hints.model import Button, Field, Form
from explorer.forms import Value, came_filled, form_key
from explorer.traffic import is_write
from explorer.tried import key_of
from explorer.words import says

LAST_ATTEMPT = 3
# Bad values, or a stale anti-CSRF token.
_REFUSALS = (400, 403, 409, 419, 422)
_SMALL_FORM = 4
_MOST_CHOICES = 12


def form_state(fields: Sequence[Field]) -> Literal["none", "blank", "filled"]:
    if all(each.kind == "hidden" for each in fields):
        return "none"
    return "filled" if came_filled(fields) else "blank"


def has_password(fields: Sequence[Field]) -> bool:
    return any(field.kind == "password" for field in fields)


def identity_of(form: Form, button: Button) -> str:
    return key_of(form_key(form.fields, button.action), button.method, button.name, button.control.label)


def cause_of(page: Exchange, form: Form, button: Button, steps: tuple[str, ...] = ()) -> Cause:
    """Of a form that the HTTP client submits."""
    return Cause(
        kind="action",
        page=page.url,
        steps=(*steps, f"submit '{button.control.label}'"),
        event="submit",
        control=button.control,
        form=form_state(form.fields),
        password=has_password(form.fields),
    )


def refused(exchanges: Iterable[Exchange]) -> bool:
    return any(is_write(exchange) and exchange.status in _REFUSALS for exchange in exchanges)


def with_first_values(fields: Sequence[Field], first: Sequence[Field]) -> list[Field]:
    """A rejected form comes back holding our own values, which must not pass for a record's."""
    originals = {field.name: field.value for field in first if field.name and field.kind != "radio"}
    return [
        field
        if field.kind in ("hidden", "checkbox", "radio")
        else replace(field, value=originals.get(field.name, field.value))
        for field in fields
    ]


def other_functions(
    fields: Sequence[Field], values: Sequence[Value], governed: Container[int]
) -> list[list[Value]]:
    """The values again, once with each option or radio button that may select another function."""
    is_large = len({field.name for field in fields if field.kind != "hidden"}) > _SMALL_FORM
    choices: list[tuple[int, Value]] = []
    for at, field in enumerate(fields):
        selects = not is_large or says("chooses_function", field.name)
        if at not in governed or not selects or says("language_field", field.name):
            continue
        if field.kind == "radio" and field.value[:1].isalpha():
            choices.append((at, True))
        elif len(field.options) <= _MOST_CHOICES:
            choices += [(at, option.value) for option in field.options if option.value[:1].isalpha()]
    return [
        [*values[:at], choice, *values[at + 1 :]]
        for at, choice in choices[:_MOST_CHOICES]
        if values[at] != choice
    ]
