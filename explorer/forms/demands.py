"""What a field asks of its text: by its attributes, its label and the complaints about it."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

from addon.protocol.page_model import Field
from explorer.forms import patterns
from explorer.forms.words import DATA, meaning_of, plain

MAX_LENGTH = 5000

_MEASURES = ("text", "number", "age", "amount", "year", "day or month")
_NUMBER = r"[$€£]?((?<![\w.])-?\d{1,12}(?:,\d{3})*(?:\.\d{1,6})?|(?<=[^\x00-\x7f])\d{1,6})"
_QUOTED_OR_WORD = (
    r"""\s*:?\s*(?:the \w+ )?(?:["'“‘«]\s?([^"'”’»]+?)\s?["'”’»]|(\(?[^\s,;]+(?: [\dX#][^\s,;]*)*))"""
)
_MASK = re.compile(r"(?:[A-Z]+-)?[X#9N0A_]+(?:[ ./()-]+[X#9N0A_]+)*|\([X#9_]+\)[ X#9_-]+")


@dataclass
class Demands:
    min_length: int = 0
    max_length: int = MAX_LENGTH
    low: Decimal | None = None
    high: Decimal | None = None
    step: Decimal | None = None
    pattern: str = ""
    alphabet: str = ""  # digits, letters or alphanumeric
    case: str = ""  # upper_case or lower_case
    prefix: str = ""
    suffix: str = ""
    taken: bool = False
    past: bool = False
    examples: list[str] = field(default_factory=list)

    def accepts(self, text: str) -> bool:
        if not max(self.min_length, 1) <= len(text) <= self.max_length:
            return False
        if self.low is not None or self.high is not None:
            number = as_number(text)
            if number is None or self.clamp(number) != number:
                return False
        return (
            text.startswith(self.prefix) and text.endswith(self.suffix) and patterns.fits(self.pattern, text)
        )

    def clamp(self, number: Decimal) -> Decimal:
        number = number if self.high is None else min(number, self.high)
        return number if self.low is None else max(number, self.low)


def as_number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(r"-?(\d{1,19}(\.\d{1,8})?|\.\d{1,8})([eE]-?\d)?", text) else None


def demands_of(described: Field, complaints: list[str]) -> Demands:
    demands = Demands(pattern=described.pattern)
    _read_examples(described.label, demands)
    _read_examples(described.placeholder, demands)
    for text in (described.label, "" if _is_specimen(described.placeholder) else described.placeholder):
        _read_limits(plain(text), demands, numeric=described.kind == "number", label=True)
    if meaning_of(described).name not in _MEASURES:  # "555-0143" is no range
        demands.low = demands.high = None
    if _is_specimen(described.placeholder):
        demands.examples += _spelt_out(described.placeholder.strip())
    if described.kind in ("number", "range"):
        demands.low = as_number(described.min) if described.min else demands.low
        demands.high = as_number(described.max) if described.max else demands.high
        demands.step = None if described.step == "any" else abs(as_number(described.step) or Decimal(1))
    for complaint in complaints:
        _read_complaint(complaint, demands, described.kind == "password")
    demands.min_length = min(max(demands.min_length, described.minlength), MAX_LENGTH)
    demands.max_length = min(demands.max_length, described.maxlength or MAX_LENGTH)
    return demands


@cache
def _demand(name: str, then: str = "") -> re.Pattern[str]:
    return re.compile(f"(?:{DATA['demands'][name].replace('N', _NUMBER)}){then}", re.I)


def _numbers(name: str, text: str) -> list[Decimal]:
    match = _demand(name).search(text)
    return [Decimal(group.replace(",", "")) for group in match.groups() if group] if match else []


def _read_complaint(complaint: str, demands: Demands, password: bool) -> None:
    text = plain(complaint)
    _read_examples(complaint[:500], demands)
    _read_limits(text, demands, numeric=False, label=False)
    if not password:  # there, "must contain a digit" is about the mix
        alphabets = ("alphanumeric", "letters", "digits")
        rest = _demand("mix").sub("", text)
        demands.alphabet = next((name for name in alphabets if _demand(name).search(rest)), demands.alphabet)
        cases = [name for name in ("upper_case", "lower_case") if _demand(name).search(rest)]
        demands.case = cases[0] if len(cases) == 1 else demands.case
    elif _demand("exactly").search(text) and re.search(r"\b[3-9][\s-]digit", text):
        demands.alphabet = "digits"
    demands.taken = demands.taken or bool(_demand("taken").search(text))
    if _demand("future").search(text):
        demands.past = False
    elif _demand("past").search(text):
        demands.past = True


def _read_limits(text: str, demands: Demands, numeric: bool, label: bool) -> None:
    if not any(map(str.isdigit, text)):
        return
    text = _demand("mix").sub("", re.sub(r"\(it has \d+\)", "", text))
    is_length = bool(_demand("length_unit").search(text))
    span = _numbers("range", text)
    span = span if span and span[0] < span[1] else []
    lows = span[:1] or _numbers("at_least", text) or [number + 1 for number in _numbers("above", text)]
    highs = span[1:] or _numbers("at_most", text) or [number - 1 for number in _numbers("below", text)]
    if is_length and not (lows or highs):
        lows = highs = _numbers("exactly", text)
    if is_length:
        demands.min_length = int(lows[0]) if lows else demands.min_length
        demands.max_length = int(highs[0]) if highs else demands.max_length
        if label and (lows or highs) and _demand("digits").search(text):
            demands.alphabet = "digits"
    elif (numeric or not label or span) and not demands.examples:
        demands.low = lows[0] if lows else demands.low
        demands.high = highs[0] if highs else demands.high
    demands.step = next(iter(_numbers("multiple", text)), demands.step)


def _read_examples(text: str, demands: Demands) -> None:
    """Take what is quoted, or else looks like no ordinary word."""

    def given(name: str) -> str:
        for match in _demand(name, _QUOTED_OR_WORD).finditer(text):
            word = (match[2] or "").rstrip(".!")
            word = word if word.count("(") == word.count(")") else word.strip("()")
            if match[1] or re.search(r"[\d@#+/_]|[A-Z]{2}|^[A-Z]$", word):
                return match[1] or word
        return ""

    demands.prefix = given("prefix") or demands.prefix
    demands.suffix = given("suffix") or given("contains") or demands.suffix
    if literal := given("literal"):
        demands.examples.insert(0, literal)
    if example := given("example"):
        if re.search(r"\\d|\[.+\][{+*]", example):
            demands.pattern = demands.pattern or example.strip("/")
        else:
            demands.examples[:0] = _spelt_out(example)


def _is_specimen(placeholder: str) -> bool:
    text = placeholder.strip()
    return bool(
        _MASK.fullmatch(text) or (re.fullmatch(r"[A-Z\d\s#+()./:_-]+", text) and re.search(r"\d", text))
    )


def _spelt_out(example: str) -> list[str]:
    """An example as it is, or a mask such as XX-0000 filled in. X may stand for a letter or a digit."""
    if not _MASK.fullmatch(example) or not re.search(r"XX|NN|[#_]", example):
        return [example]

    def filled(with_x: str) -> str:
        runs = r"(?<![A-Z])(?:X+|N+)(?![A-Z])|[#_]+"
        return re.sub(
            runs, lambda run: ((with_x if run[0][0] == "X" else "1234567890") * 50)[: len(run[0])], example
        )

    both = [filled("ABCDEFGHJK"), filled("1234567890")]
    return both if re.search(r"[\d#N]", example) else both[::-1]
