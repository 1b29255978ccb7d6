"""Chooses a value for every field of a form, and better ones after a refusal."""

import secrets
import string
from collections import defaultdict
from collections.abc import Mapping, Sequence

from addon.protocol.page_model import Field
from explorer.forms import choices
from explorer.forms.blame import assign_complaints
from explorer.forms.choices import CHOICE_KINDS
from explorer.forms.identity import form_state
from explorer.forms.references import ShownValues, wants_reference
from explorer.forms.texts import choose_text
from explorer.forms.uploads import choose_upload
from explorer.forms.values import Value
from explorer.forms.words import as_words, meaning_of, names_of, says

_NO = ("", "0", "false", "no", "off")
# People cannot see these when a page draws its own control in their place, so that proves no trap.
_OFTEN_RESTYLED = (*CHOICE_KINDS, "file")
_MAX_REMEMBERED_FORMS = 256


def new_marker() -> str:
    """A random word that marks the values typed in one run. It has letters only, to pass as a name."""
    return "gillnet" + "".join(secrets.choice(string.ascii_lowercase) for _ in range(4))


class Filler:
    def __init__(self, marker: str, user_values: Mapping[str, str]) -> None:
        self.marker = marker
        self._user_values = {as_words(name): value for name, value in user_values.items()}
        self._shown = ShownValues(marker)
        # A server often names one fault at a time, so earlier complaints still count: form, attempt, field.
        self._complaints: dict[tuple[str, ...], dict[int, dict[int, str]]] = {}

    def fill(self, fields: Sequence[Field], complaints: Sequence[str] = (), attempt: int = 0) -> list[Value]:
        """One value for each field. `attempt` counts how often this form has been refused."""
        if not attempt:
            self._shown.note(fields)
        history = self._history(fields, complaints, attempt)
        originals = _confirmations(fields)
        for copy, original in originals.items():
            history[original] = history[original] or history[copy]
        values = [self._value(field, fields, history[index]) for index, field in enumerate(fields)]
        for index in () if attempt else (*_further_filters(fields), *_left_blank_in_record(fields)):
            if self._user_value(fields[index]) is None:
                values[index] = None
        is_vague = bool(attempt) and not assign_complaints(fields, complaints)
        for index in _dispensable(fields, history, attempt, is_vague) if attempt else ():
            if values[index] is not None and self._user_value(fields[index]) is None:
                values[index] = fields[index].value
        for indexes in _groups(fields, "radio"):
            self._press_one(fields, indexes, values, max(len(history[index]) for index in indexes))
        for indexes in _groups(fields, "checkbox"):
            if self._user_value(fields[indexes[0]]) is None:
                _tick_one(fields, indexes, values)
        for copy, original in originals.items():
            if self._user_value(fields[copy]) is None:
                values[copy] = values[original] or fields[original].value
        return values

    def _history(self, fields: Sequence[Field], complaints: Sequence[str], attempt: int) -> list[list[str]]:
        """For each field, one complaint for every time that it was refused."""
        shown = [index for index, field in enumerate(fields) if field.kind != "hidden"]
        key = tuple(fields[index].name or fields[index].label for index in shown)
        rounds = self._complaints.pop(key, {})
        if not attempt:
            return [[] for _ in fields]
        assigned = assign_complaints(fields, complaints)
        if not assigned:
            # Nothing says which field is wrong, so all that we typed gets another try.
            typed = [index for index in shown if self._is_ours(fields[index])]
            vague = [index for index in typed if meaning_of(fields[index]).name not in ("email", "password")]
            assigned = dict.fromkeys(vague or typed, " ".join(complaints) if len(vague) <= 1 else "")
            unticked = (index for index in shown if fields[index].kind == "checkbox")
            assigned |= dict.fromkeys(unticked if attempt > 1 or not typed else (), "")
        rounds[attempt] = {place: assigned[index] for place, index in enumerate(shown) if index in assigned}
        self._complaints[key] = rounds
        if len(self._complaints) > _MAX_REMEMBERED_FORMS:
            del self._complaints[next(iter(self._complaints))]
        history: list[list[str]] = [[] for _ in fields]
        for number in range(1, attempt + 1):
            for place, complaint in rounds.get(number, rounds[attempt]).items():
                history[shown[place]].append(complaint)
        return history

    def _is_ours(self, field: Field) -> bool:
        """Whether the field is blank, or shows text that we may have typed."""
        if field.kind in CHOICE_KINDS:
            return False
        ours = (
            choose_text(field, self.marker, [""] * count, is_end)
            for count in range(4)
            for is_end in (False, True)
        )
        return not field.value or self.marker in field.value.lower() or field.value in ours

    def _user_value(self, field: Field) -> str | None:
        names = (as_words(name).strip(" *") for name in (field.name, field.id, field.label) if name)
        return next((self._user_values[name] for name in names if name in self._user_values), None)

    def _value(self, field: Field, form: Sequence[Field], complaints: list[str]) -> Value:
        wanted = self._user_value(field)
        if field.kind == "radio":
            return None
        if wanted is not None and field.kind == "checkbox":
            is_yes = wanted.lower() in ("true", "yes", "on") or (wanted == "1" and not field.value.isdigit())
            return wanted.lower() not in _NO and (is_yes or field.value in wanted.split(","))
        if wanted is not None and field.kind != "file":
            return choices.option_named(field, wanted)
        if field.kind == "hidden" or field.readonly or _is_trap(field):
            return None
        if field.kind == "checkbox":
            return True if not field.checked and choices.should_tick(field, bool(complaints)) else None
        if field.kind == "select":
            return choices.choose_option(field, len(complaints))
        if field.kind == "file":
            return choose_upload(field, self.marker, complaints)
        if field.value.strip() and not complaints:
            return None
        if field.kind == "combobox":
            chosen = choices.choose_option(field, 0)
            offered = [option.label for option in field.options if option.value == chosen]
            # One common letter brings up suggestions, where the marker would match none.
            return offered[0] if offered else "aeo1"[len(complaints) % 4]
        if unknown := [each for each in complaints if wants_reference(field, [each])]:
            return self._shown.choose(field, len(unknown) - 1)
        return choose_text(field, self.marker, complaints, _is_end(field, form))

    def _press_one(
        self, fields: Sequence[Field], indexes: list[int], values: list[Value], refusals: int
    ) -> None:
        group = [fields[index] for index in indexes]
        wanted = self._user_value(group[0])
        named = (place for place, field in enumerate(group) if wanted in (field.value, field.label))
        chosen = next(named, None)
        if chosen is None and not all(map(_is_trap, group)):
            chosen = choices.choose_radio(group, refusals)
        if chosen is not None:
            values[indexes[chosen]] = True


def _tick_one(fields: Sequence[Field], indexes: list[int], values: list[Value]) -> None:
    for index in [index for index in indexes if values[index] and not fields[index].required][1:]:
        values[index] = None
    # A list's bulk action needs one of its rows.
    free = [index for index in indexes if choices.is_row(fields[index], len(indexes))]
    if free and not any(values[index] or fields[index].checked for index in indexes):
        values[free[0]] = True


def _further_filters(fields: Sequence[Field]) -> list[int]:
    """The optional text fields after the search box, in a form that did not come blank.

    One of them may name the search to store it, and only a blank form may create.
    """
    texts = [
        index
        for index, field in enumerate(fields)
        if field.kind in ("text", "search") and not field.invisible
    ]
    if len(texts) < 2 or meaning_of(fields[texts[0]]).name != "search" or form_state(fields) == "blank":
        return []
    return [index for index in texts[1:] if not fields[index].required]


def _left_blank_in_record(fields: Sequence[Field]) -> list[int]:
    """The record is valid as it came, and a held edit gets no second try. So no value is guessed for it."""
    if form_state(fields) != "filled":
        return []
    return [
        index
        for index, field in enumerate(fields)
        if not (field.value or field.required or says("required", field.label))
        and (
            (field.kind == "select" and not says("selector", field.name))
            or (field.kind in ("text", "number") and meaning_of(field).name in ("text", "number"))
        )
    ]


def _dispensable(
    fields: Sequence[Field], history: list[list[str]], attempt: int, is_vague: bool
) -> list[int]:
    """The optional text fields to leave as they came, now that the form has been refused.

    Few forms mark all that they need, so the first field, which also carries the marker, is always kept.
    """
    typed = [
        index
        for index, field in enumerate(fields)
        if field.kind not in (*CHOICE_KINDS, "hidden", "file") and not (field.invisible or field.readonly)
    ]
    marked = [index for index in typed if fields[index].required or says("required", fields[index].label)]
    optional = [
        index
        for index in typed[1:]
        if index not in marked
        and meaning_of(fields[index]).name not in ("email", "password", "message")
        and not says("missing", *history[index])
    ]
    # Where one field names a record others may, and a server often tells of one at a time.
    names_records = any(wants_reference(fields[index], history[index]) for index in optional)
    if names_records or (is_vague and attempt == (1 if marked else 2)):
        return optional
    return [index for index in optional if marked and history[index] and not is_vague]


def _is_trap(field: Field) -> bool:
    if field.required:
        return False
    if field.invisible and field.kind == "checkbox":
        return not says("consent", field.label, field.name)
    return (field.invisible and field.kind not in _OFTEN_RESTYLED) or says("honeypot", *names_of(field))


def _is_end(field: Field, form: Sequence[Field]) -> bool:
    """Whether this closes a range. A departure ends a stay, but begins a return trip."""
    if says("outbound", *names_of(field)) and any(says("inbound", *names_of(other)) for other in form):
        return False
    return says("end", *names_of(field))


def _groups(fields: Sequence[Field], kind: str) -> list[list[int]]:
    groups: dict[str | int, list[int]] = defaultdict(list)
    for index, field in enumerate(fields):
        if field.kind == kind:
            groups[field.name or index].append(index)
    return list(groups.values())


def _confirmations(fields: Sequence[Field]) -> dict[int, int]:
    """For each field that repeats an earlier one, the index of that one."""
    originals: dict[int, int] = {}
    latest: dict[str, int] = {}
    for index, field in enumerate(fields):
        if field.kind in (*CHOICE_KINDS, "hidden", "file") or _is_trap(field):
            continue
        meaning = meaning_of(field).name
        confirms = says("confirmation", *names_of(field))
        numbered = meaning in ("password", "email") and as_words(field.name).endswith(" 2")
        if (confirms or numbered) and meaning in latest and not field.readonly:
            originals[index] = latest[meaning]
        else:
            latest[meaning] = index
    return originals
