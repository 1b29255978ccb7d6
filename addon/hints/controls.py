"""An element's own words, by which the guard judges the request that it leads to."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from addon.cause import Control
from addon.hints.vocabulary import DATA

Attributes = Mapping[str, str | None]

MAX_WORDS = 200  # characters of one text or attribute
CONFIRM_CALL = re.compile(r"""[cC]onfirm\w{0,60}+\s*\(\s*(?:(["'`])(.*?)\1)?""", re.S)

_LABELS = frozenset(("title", "aria-label", "alt", "data-original-title", "data-bs-title", "data-tooltip"))
_MARKS = frozenset(("id", "class", "name", "icon"))
_CONFIRMS = frozenset(DATA["html"]["confirm_attributes"])
_MAX_DESCENDANTS = 12


def text_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ")[: 10 * MAX_WORDS].split())[:MAX_WORDS]


def control_of(node: LexborNode, attributes: Attributes) -> Control:
    labels = [text_of(node)]
    marks = []
    confirm = None
    for name, value in attributes.items():
        if name == "href" and not (value or "").startswith("javascript:"):
            continue
        value = value or ""
        if name in _MARKS:
            marks.append(value)
        elif name in _LABELS or (name == "value" and node.tag == "input"):
            labels.append(value[:MAX_WORDS])
        elif name in _CONFIRMS:
            confirm = value
        elif name.startswith("data-"):
            marks.append(f"{name[5:]} {value[:MAX_WORDS]}")
        elif name.startswith("on") or name == "href":
            asked = question_in(value)
            confirm = confirm if asked is None else asked
        elif name == "src":
            marks.append(_file_name(value))
    first = node.first_child
    if first is not None and (first.next is not None or not first.is_text_node):
        _add_icons(node, labels, marks)
    return Control(" ".join(dict.fromkeys(filter(None, labels))), " ".join(marks), confirm=confirm)


def question_in(code: str) -> str | None:
    """What the code asks with confirm(): empty when that is not spelt out, None when it does not ask."""
    match = CONFIRM_CALL.search(code)
    return (match[2] or "")[:MAX_WORDS] if match else None


def _add_icons(node: LexborNode, labels: list[str], marks: list[str]) -> None:
    descendants = node.traverse()
    next(descendants)
    for _, child in zip(range(_MAX_DESCENDANTS), descendants, strict=False):
        for name, value in child.attributes.items():
            if not value:
                continue
            if name in _LABELS:
                labels.append(value[:MAX_WORDS])
            elif name in _MARKS or name.startswith("data-"):
                marks.append(value[:MAX_WORDS])
            elif name == "src" or (child.tag == "use" and name.endswith("href")):
                marks.append(_file_name(value))


def _file_name(reference: str) -> str:
    return "" if reference.startswith("data:") else reference.rpartition("/")[2][:MAX_WORDS]
