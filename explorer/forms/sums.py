"""Answers a question such as "What is 3 + 4?"."""

import operator
import re

from addon.protocol.page_model import Field
from explorer.forms.words import DATA, plain

_OPERATORS = {
    word: function
    for name, function in (("add", operator.add), ("subtract", operator.sub), ("multiply", operator.mul))
    for word in DATA["arithmetic"][name]
}
_NUMBER_WORDS: list[str] = DATA["arithmetic"]["numbers"]
_OPERAND = rf"(\d{{1,4}}|{'|'.join(_NUMBER_WORDS)})"
_SUM = re.compile(
    rf"(?<![\da-z-]){_OPERAND}\s*({'|'.join(map(re.escape, _OPERATORS))})\s*{_OPERAND}(?![\da-z-])"
)


def answer_to_sum(field: Field) -> str | None:
    question = plain(f"{field.label} {field.placeholder}")
    match = _SUM.search(question)
    # "1-5" is a range and "3 x 4" a size, unless something says that it is a question.
    if not match or not (
        match[2] in ("+", "plus") or re.search(r"[?=？]|captcha|solve", question + field.name)
    ):
        return None
    if match[2] in "-–" and " " not in match[0] and "=" not in question:
        return None
    left, right = (int(word) if word.isdecimal() else _NUMBER_WORDS.index(word) for word in match.group(1, 3))
    return str(_OPERATORS[match[2]](left, right))
