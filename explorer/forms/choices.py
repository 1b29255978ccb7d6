"""Selects, radio buttons and checkboxes."""

from collections.abc import Sequence

from addon.protocol.page_model import Field, Option
from explorer.forms.words import meaning_of, plain, says, sounds_destructive

CHOICE_KINDS = ("select", "radio", "checkbox")
_DASHES = ("-", "\N{EN DASH}", "\N{EM DASH}")


def is_real(option: Option) -> bool:
    """Not the "Please choose" or "- any -" that heads a list."""
    label = option.label or option.value
    is_dashed = label.startswith(_DASHES) and label.endswith(_DASHES)
    return bool(option.value) and not (is_dashed or says("no_choice", label))


def is_unlisted(field: Field) -> bool:
    """Whether a long list was cut before the option that is chosen."""
    return bool(field.value and field.options) and all(each.value != field.value for each in field.options)


def choose_option(field: Field, refusals: int) -> str | None:
    if not refusals and is_unlisted(field) and not sounds_destructive(field.value):
        return None
    real = [option for option in field.options if is_real(option)]
    harmless = [option for option in real if not sounds_destructive(option.label, option.value)]
    if not refusals and any(option.value == field.value for option in harmless):
        return None
    # With no other choice, a harmful one is made only if the guard can read that in the request.
    options = harmless or [option for option in real if sounds_destructive(option.value)]
    if not options:
        return None
    natural = meaning_of(field).values if meaning_of(field).name == "year" else ()
    options.sort(key=lambda option: option.label not in natural[:1])
    return options[refusals % len(options)].value


def option_named(field: Field, wanted: str) -> str:
    """The value of the option that the user named by its value or its label."""
    by_label = (option.value for option in field.options if plain(option.label) == plain(wanted.strip()))
    return wanted if any(option.value == wanted for option in field.options) else next(by_label, wanted)


def choose_radio(group: Sequence[Field], refusals: int) -> int | None:
    """The index of the button to press, or None to leave the group as it is."""
    harmless = [
        index for index, field in enumerate(group) if not sounds_destructive(field.label, field.value)
    ]
    if not refusals and any(group[index].checked for index in harmless):
        return None
    indexes = harmless or [index for index, field in enumerate(group) if sounds_destructive(field.value)]
    return indexes[refusals % len(indexes)] if indexes else None


def should_tick(field: Field, refused: bool) -> bool:
    words = (field.label, field.name, field.id, field.value)
    return not sounds_destructive(*words) and (field.required or refused or says("consent", *words))


def is_row(field: Field, group_size: int) -> bool:
    """Whether a checkbox is one of a list to pick from."""
    listed = bool(field.name) and (group_size > 1 or field.name.endswith("[]"))
    return listed and not field.invisible and not sounds_destructive(field.name, field.value)
