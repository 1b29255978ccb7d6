"""What the browser and the static mode share about submitting a form."""

from collections.abc import Container, Iterable, Sequence

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Button, Field, Form
from explorer.forms import Value, form_key, form_state
from explorer.tasks.control_budget import key_of
from explorer.tasks.step_words import step_words
from explorer.tasks.words import says

LAST_ATTEMPT = 3
# Bad values, or a stale anti-CSRF token.
_REFUSALS = (400, 403, 409, 419, 422)
_SMALL_FORM = 4
_MOST_CHOICES = 12


def with_form(cause: Cause, fields: Sequence[Field]) -> Cause:
    """Adds what the guard must know of the form, given its fields as they came."""
    return replace(
        cause,
        form=form_state(fields, cause.page),
        password=any(field.kind == "password" for field in fields),
    )


def with_typed(cause: Cause, fields: Sequence[Field], values: Sequence[Value], marker: str) -> Cause:
    """Adds what we typed. A field that takes only digits has no room for the marker."""
    pairs = zip(fields, values, strict=True)
    texts = [value for field, value in pairs if isinstance(value, str) and not field.options]
    return replace(
        cause,
        marked=cause.marked or any(marker in text.lower() for text in texts),
        typed_numbers=tuple({*cause.typed_numbers, *filter(str.isdecimal, texts)}),
    )


def submitters(form: Form) -> list[Button]:
    """Without a "Cancel" that would send just what another button sends, and so take the credit for it."""
    own = [each for each in form.buttons if each.name or not says("closes", each.control.name)]
    sent = {(each.action, each.method) for each in own}
    return [each for each in form.buttons if each in own or (each.action, each.method) not in sent]


def identity_of(form: Form, button: Button) -> str:
    return key_of(form_key(form.fields, button.action), button.method, button.name, button.control.label)


def cause_of(page: Exchange, form: Form, button: Button, steps: tuple[str, ...] = ()) -> Cause:
    """Of a form that the HTTP client submits."""
    steps = (*steps, step_words("submit", button.control))
    cause = Cause(kind="action", page=page.url, steps=steps, event="submit", control=button.control)
    return with_form(cause, form.fields)


def refused(exchanges: Iterable[Exchange]) -> bool:
    return any(exchange.is_write and exchange.status in _REFUSALS for exchange in exchanges)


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
        if choice != (fields[at].value if values[at] is None else values[at])
    ]
