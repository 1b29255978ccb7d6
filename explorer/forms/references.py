"""Values for a field that must name something which exists."""

from collections.abc import Sequence

from addon.protocol.page_model import Field
from explorer.forms.choices import is_real
from explorer.forms.words import as_words, meaning_of, says, sounds_destructive

_MOST_NAMES = 1000
_MOST_VALUES = 3
_LONGEST_VALUE = 60
# One of these that exists is somebody's account or address.
_PERSONAL = ("email", "password", "username", "phone", "card")


def wants_reference(field: Field, complaints: Sequence[str]) -> bool:
    return meaning_of(field).name not in _PERSONAL and says("no_such_record", *complaints)


class ShownValues:
    """What the application's forms have held or offered, by field name."""

    def __init__(self, marker: str) -> None:
        self._marker = marker
        self._values: dict[str, list[str]] = {}

    def note(self, fields: Sequence[Field]) -> None:
        for field in fields:
            offered = [option.value for option in field.options if is_real(option)]
            values = [value for value in (offered or [field.value])[:_MOST_VALUES] if self._may_refer(value)]
            if values and field.name and len(self._values) < _MOST_NAMES:
                self._values.setdefault(_subject(field), values)

    def choose(self, field: Field, refusals: int) -> str:
        """The first records are the likeliest to exist."""
        values = [*self._values.get(_subject(field), ()), "1", "2"]
        return values[refusals % len(values)]

    def _may_refer(self, value: str) -> bool:
        fits = 0 < len(value.strip()) <= _LONGEST_VALUE and self._marker not in value.lower()
        return fits and not sounds_destructive(value)


def _subject(field: Field) -> str:
    return as_words(field.name).removesuffix(" id")
