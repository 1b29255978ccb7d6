"""What the browser and the static mode share about submitting a form."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from addon.events import Exchange
from addon.hints.model import Field
from explorer.forms import came_filled
from explorer.traffic import is_write

LAST_ATTEMPT = 3
# Bad values, or a stale anti-CSRF token.
_REFUSALS = (400, 403, 409, 419, 422)


def form_state(fields: Sequence[Field]) -> Literal["none", "blank", "filled"]:
    if all(each.kind == "hidden" for each in fields):
        return "none"
    return "filled" if came_filled(fields) else "blank"


def has_password(fields: Sequence[Field]) -> bool:
    return any(field.kind == "password" for field in fields)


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
