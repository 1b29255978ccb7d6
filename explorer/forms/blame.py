"""Decides which fields a page's error messages are about."""

import re
from collections.abc import Sequence

from addon.protocol.page_model import Field
from explorer.forms.words import as_words, meaning_in, meaning_of


def assign_complaints(fields: Sequence[Field], complaints: Sequence[str]) -> dict[int, str]:
    """The complaint for each field that has one, by index."""
    assigned = {index: field.complaint for index, field in enumerate(fields) if field.complaint}
    for complaint in complaints:
        for sentence in re.split(r"(?<=[a-z]{3}[.!])\s+(?=[A-Z])", complaint):
            for index in _subjects(fields, sentence) or _subjects(fields, complaint):
                if sentence not in assigned.get(index, ""):
                    assigned[index] = f"{assigned.get(index, '')} {sentence}".strip()
    return assigned


def _subjects(fields: Sequence[Field], complaint: str) -> list[int]:
    """The fields whose name comes first in the complaint, or else those of the kind that it names."""
    text = as_words(complaint)
    shown = {index: field for index, field in enumerate(fields) if field.kind != "hidden"}
    places = {}
    for index, field in shown.items():
        names = {as_words(name.partition("(")[0]).strip(" *") for name in (field.label, field.name)}
        found = (re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text) for name in names if len(name) > 1)
        if spans := [(match.start(), -match.end()) for match in found if match]:
            places[index] = min(spans)
    if places:
        first = min(places.values())
        return [index for index, place in places.items() if place == first]
    meaning = meaning_in(complaint)
    if meaning is None:
        return []
    return [index for index, field in shown.items() if meaning.name in meaning_of(field).name]
