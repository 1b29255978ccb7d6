"""Chooses what to type into a form, for the browser and the static mode alike."""

from explorer.forms.encoding import submission
from explorer.forms.filler import Filler, new_marker
from explorer.forms.identity import form_key, form_state, own_fields
from explorer.forms.values import Upload, Value

__all__ = [
    "Filler",
    "Upload",
    "Value",
    "form_key",
    "form_state",
    "new_marker",
    "own_fields",
    "submission",
]
