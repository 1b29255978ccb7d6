"""Dates and times, in the order and format that a field is likely to take."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from addon.protocol.page_model import Field
from explorer.forms.words import DATA

NATIVE_FORMATS = {
    "date": "%Y-%m-%d",
    "datetime-local": "%Y-%m-%dT%H:%M",
    "month": "%Y-%m",
    "week": "%G-W%V",
    "time": "%H:%M",
}
TEXT_FORMATS = ("%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%Y-%m-%d %H:%M", "%d-%m-%Y", "%Y/%m/%d")
_TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p")

_DIRECTIVES = {
    letters: {"year": "%Y" if len(letters) == 4 else "%y", "month": "%m", "day": "%d"}[part]
    for part, spellings in DATA["date_letters"].items()
    for letters in spellings
}
_PART = "|".join(_DIRECTIVES)
_SPELT_FORMAT = re.compile(
    rf"(?<!\w)((?:{_PART})(?:[ ./-]{{0,3}}(?:{_PART})){{1,2}})([ t]hh:mm(?::ss)?)?(?!\w)"
)
_BIRTH = datetime(1990, 5, 5, 10)


def format_in(text: str) -> str:
    """The strftime format for the DD/MM/YYYY, or the example date, in this text."""
    if match := _SPELT_FORMAT.search(text.lower()):
        clock = (match[2] or "").replace("hh:mm", "%H:%M").replace("ss", "%S").replace("t", "T")
        spelt = re.sub(_PART, lambda part: _DIRECTIVES[part[0]], match[1])
        return spelt + clock if "%m" in spelt else ""
    example = re.search(r"\b\d{1,4}[./-]\d\d?[./-]\d{2,4}\b", text)
    return next((each for each in TEXT_FORMATS if example and parse(example[0], each)), "")


def parse(text: str, pattern: str) -> datetime | None:
    if "%V" in pattern:
        text, pattern = text + "-1", pattern + "-%u"
    with suppress(ValueError):
        return datetime.strptime(text, pattern)
    return None


def candidates(field: Field, meaning: str, spelt: str, is_end: bool, past: bool) -> Iterator[str]:
    """Every moment in the likeliest format comes after the likeliest moment in every format."""
    native = NATIVE_FORMATS.get(field.kind)
    known = native or spelt
    formats = (known,) if known else _TIME_FORMATS if meaning == "time" else TEXT_FORMATS
    today = datetime.combine(date.today(), time(11 if is_end else 10))
    # Whole weeks from a Tuesday, since bookings often refuse weekends.
    tuesday = today + timedelta(days=(1 - today.weekday()) % 7 + (2 if is_end else 0))
    moments = [tuesday + timedelta(weeks=weeks) for weeks in ((-3, -60, 1) if past else (1, -3, 8))]
    if meaning == "birth date":
        moments = [_BIRTH, _BIRTH.replace(year=today.year - 20)]
    for moment in moments:
        if native:
            with suppress(OverflowError):
                yield _within_limits(moment, field, native, is_end).strftime(native)
        else:
            yield from map(moment.strftime, formats)


def _within_limits(moment: datetime, field: Field, pattern: str, is_end: bool) -> datetime:
    moment = parse(moment.strftime(pattern), pattern) or moment
    width = len(moment.strftime(pattern))  # limits may have seconds
    low, high = parse(field.min[:width], pattern), parse(field.max[:width], pattern)
    unit = timedelta(hours=1) if field.kind == "time" else timedelta(days=1)
    if high and moment >= high:
        moment = high if is_end else high - unit
    if low and moment <= low:
        moment = min(low + unit, high or datetime.max) if is_end else low
    if low and field.step.isdecimal() and int(field.step[:9]) and field.kind not in ("month", "week"):
        step = timedelta(**{"days" if field.kind == "date" else "seconds": int(field.step[:9])})
        moment -= (moment - low) % step
    return moment
