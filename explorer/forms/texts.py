"""The texts worth trying in one field, likeliest first."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import ROUND_CEILING, Decimal
from itertools import chain

from addon.protocol.page_model import Field
from explorer.forms import dates, patterns
from explorer.forms.demands import MAX_LENGTH, Demands, as_number, demands_of
from explorer.forms.sums import answer_to_sum
from explorer.forms.words import DATA, meaning_in, meaning_of

_DATE_MEANINGS = ("date", "birth date", "time")
_VAGUE_MEANINGS = ("text", "message", "name", "number")
# An example of one of these could be somebody's real address or number.
_CONTACT_MEANINGS = ("email", "url", "host", "ip", "phone")
_UNWANTED = {"digits": r"\D", "letters": r"[^A-Za-z]", "alphanumeric": r"[^A-Za-z0-9]"}


def choose_text(field: Field, marker: str, complaints: list[str], is_end: bool) -> str:
    """The best text that has not yet been refused. Each complaint stands for one refusal."""
    refused: list[str] = []
    for count in range(len(complaints) + 1):
        demands = demands_of(field, complaints[:count])
        texts = _candidates(field, marker, complaints[:count], demands, is_end)
        first = next(texts)
        fitting = (text for text in chain([first], texts) if demands.accepts(text) and text not in refused)
        refused.append(next(fitting, refused[-1] if refused else first[: demands.max_length]))
    return refused[-1]


def _candidates(
    field: Field, marker: str, complaints: list[str], demands: Demands, is_end: bool
) -> Iterator[str]:
    meaning = meaning_of(field)
    if meaning.name in _VAGUE_MEANINGS and field.kind == "text":
        # "Enter a valid email address" says what the field did not.
        told = [each for each in map(meaning_in, complaints) if each and each.name not in _VAGUE_MEANINGS]
        meaning = told[-1] if told else meaning
    spelt = next(filter(None, map(dates.format_in, (*complaints[::-1], field.placeholder, field.label))), "")
    if (answer := answer_to_sum(field)) is not None:
        yield answer
    if (
        field.kind in dates.NATIVE_FORMATS
        or meaning.name in _DATE_MEANINGS
        or (spelt and field.kind == "text")
    ):
        demands.low = demands.high = None
        yield from dates.candidates(field, meaning.name, spelt, is_end, demands.past)
    if demands.taken:
        marker += _letters(f"{marker}{field.name}{len(complaints)}")
    natural = [
        value.replace("{m}", marker)
        .replace("{M}", marker.capitalize())
        .replace("{year}", str(date.today().year))
        for value in meaning.values or ("{m}",)
    ]
    if field.kind in ("number", "range") or demands.low is not None or demands.high is not None:
        yield from _numbers(demands.examples + ([] if meaning.name == "text" else natural), demands, is_end)
    elif meaning.name == "phone":
        yield from filter(None, (_phone_like(example) for example in demands.examples))
    elif meaning.name not in (*_CONTACT_MEANINGS, "password"):
        yield from (text for text in demands.examples if not re.search(r"@|://|www\.", text))
    if field.kind != "number":
        texts = [_styled(text, demands) for text in natural]
        if meaning.name not in _VAGUE_MEANINGS:  # a real postcode beats a padded one
            yield from (text for text in texts if demands.accepts(text) and meaning.name != "password")
        yield from (_sized(text, demands, meaning.name) for text in texts)
    for text in natural[:3]:
        yield from (text.upper(), text.lower(), text.capitalize(), f"{text}1", re.sub(r"\W", "", text))
    yield from patterns.generate(demands.pattern, marker, demands.min_length)


def _letters(seed: str) -> str:
    return next(patterns.generate("[a-z]{3}", seed, 3))


def _numbers(natural: list[str], demands: Demands, is_end: bool) -> Iterator[str]:
    wanted = [number for number in map(as_number, natural) if number is not None] or [Decimal(1)]
    if demands.min_length > 1:
        wanted.insert(0, Decimal(("1234567890" * 2)[: min(demands.min_length, 18)]))
    if demands.low is not None and demands.high is not None:
        wanted.append((demands.low + demands.high) // 2)
    for number in wanted:
        yield _on_step(demands.clamp(number + 1 if is_end else number), demands)
    for nudge in (1, 2, -1):
        yield _on_step(demands.clamp(demands.clamp(wanted[0]) + nudge * (demands.step or 1)), demands)


def _on_step(number: Decimal, demands: Demands) -> str:
    if demands.step:
        start = demands.low or Decimal(0)
        number = start + ((number - start) / demands.step).to_integral_value(ROUND_CEILING) * demands.step
        if demands.high is not None and number > demands.high:
            number -= demands.step
    return f"{number.normalize():f}"


def _phone_like(example: str) -> str:
    """A fictional number with the example's punctuation."""
    count = sum(map(str.isdigit, example))
    numbers = (value for value in DATA["phone_shapes"] if value.startswith("+") == example.startswith("+"))
    same_length = [value.lstrip("+") for value in numbers if len(value.lstrip("+")) == count]
    if not same_length:
        return ""
    digits = iter(max(same_length, key=lambda value: value[:2] == re.sub(r"\D", "", example)[:2]))
    return "".join(next(digits) if character.isdigit() else character for character in example)


def _styled(text: str, demands: Demands) -> str:
    if demands.alphabet:
        text = re.sub(_UNWANTED[demands.alphabet], "", text) or ("1" if demands.alphabet == "digits" else "a")
    text = {"upper_case": text.upper(), "lower_case": text.lower()}.get(demands.case, text)
    if demands.suffix.startswith("@"):
        text = text.partition("@")[0]
    return demands.prefix + text.removeprefix(demands.prefix).removesuffix(demands.suffix) + demands.suffix


def _sized(text: str, demands: Demands, meaning: str) -> str:
    """Pad or cut the text, keeping the end that its format needs."""
    tail = demands.suffix
    if meaning == "email" and "@" in text:
        tail = text[text.index("@") :]
    elif meaning == "password" and not text.isdigit():
        tail = text[-4:]
    head = text.removesuffix(tail)
    filler = (
        "2345678901" if head.removeprefix(demands.prefix).isdigit() else " test" if " " in head else "xkqz"
    )
    filler = filler.upper() if demands.case == "upper_case" else filler
    head += (filler * MAX_LENGTH)[: max(0, demands.min_length - len(text))]
    head = head[: max(0, demands.max_length - len(tail))]
    return re.sub(" $", "x", head) + tail
