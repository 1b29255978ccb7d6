"""The one place where the addon makes a Control: from markup, from the names in code, or from two others."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice, takewhile
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from addon.protocol.cause import Control
from addon.protocol.page_model import CONTROL_RULES as RULES

Attributes = Mapping[str, str | None]
T = TypeVar("T")

MAX_WORDS = 200  # characters of one text or attribute

_CONFIRM_CALL = re.compile(RULES["confirm_call"], re.S)
_CONFIRM_OPTION = re.compile(RULES["confirm_option"])
_NO_ADDRESS = re.compile(r"$|#(?![/!])|\s*javascript:", re.I)
_BUTTON_TYPES = ("submit", "button", "reset", "image")
_NOTED = ", ".join((RULES["dialog"], RULES["toggle"], RULES["opener"], *(each for _, each in RULES["roles"])))
_MOST_ICONS = 4


def control_in_code(names: str, summary: str = "", confirm: str | None = None) -> Control:
    """For a request read from a script, JSON or an API description, which has only names to speak for it."""
    return Control(summary, names, confirm=confirm)


def given_link(names: str, summary: str = "") -> Control:
    """For a URL that the server gave in its data. No handler stands behind it."""
    return Control(summary, names, element="link")


# A route of a single-page application leads to a view, as a menu's link does.
ROUTE = Control(element="link", role="navigation")


def merged(first: Control | None, second: Control | None) -> Control | None:
    """The evidence of two controls that lead to one URL: the second may be the one that says "Delete"."""
    if not (first and second):
        return first or second
    return replace(
        first,
        label=_joined(first.label, second.label, "\n"),
        marks=_joined(first.marks, second.marks, " "),
        context=_joined(first.context, second.context, " "),
        confirm=second.confirm if first.confirm is None else first.confirm,
    )


def _joined(first: str, second: str, space: str) -> str:
    known = f"{space}{second}{space}" in f"{space}{first}{space}"
    return first if known or len(first) > 1000 else f"{first}{space}{second}".strip()


def question_in(code: str) -> str | None:
    """What the code asks with confirm(): empty when that is not spelt out, None when it does not ask."""
    match = _CONFIRM_CALL.search(code)
    return _tidy(match[2], MAX_WORDS) if match else None


def text_of(node: LexborNode) -> str:
    return _tidy(node.text(separator=" "), MAX_WORDS)


def _tidy(text: str | None, limit: int) -> str:
    return " ".join(text[: 20 * limit].split())[:limit] if text else ""


class _Surroundings(NamedTuple):
    """What an element has from itself and from those around it."""

    role: int = len(RULES["roles"])  # the first row of the roles that matches
    dialog: LexborNode | None = None
    form: LexborNode | None = None
    label: LexborNode | None = None
    language: str = ""


class MarkupReader:
    """Reads the controls of one document."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._surroundings: dict[int, _Surroundings] = {}
        self._contexts: dict[int, str] = {}
        self._matches: dict[str, set[int]] = {}

    def control(self, node: LexborNode) -> Control:
        attributes, around = node.attributes, self._around(node)
        element = _element(node.tag, attributes)
        icons = self._icons(node)
        form = self._by_id.get(attributes["form"] or "") if "form" in attributes else around.form
        marks, confirm = _marks(attributes, icons), _confirm(attributes, node.tag == "form")
        if form is not None and _submits(node.tag, attributes):
            marks += [form.attributes.get(name) for name in RULES["mark_attributes"]]
            confirm = _confirm(form.attributes, of_form=True) if confirm is None else confirm
        role: Any = RULES["roles"][around.role][0] if around.role < len(RULES["roles"]) else ""
        box = around.dialog if around.dialog is not None or element == "link" else form
        return Control(
            self._label(node, attributes, icons, around),
            _tidy(" ".join(filter(None, marks)), 240),
            "" if box is None else self._context(box, around.dialog is not None),
            confirm,
            self._is(node, RULES["toggle"]),
            element,
            "opener" if role in ("", "navigation") and self._is(node, RULES["opener"]) else role,
            around.language,
        )

    def is_in_dialog(self, node: LexborNode) -> bool:
        return self._around(node).dialog is not None

    @cached_property
    def _by_id(self) -> dict[str, LexborNode]:
        return {node.id or "": node for node in reversed(self._tree.css("[id]"))}

    @cached_property
    def _noted(self) -> set[int]:
        """One search tells which elements any selector matches, and most pages have none."""
        return {node.mem_id for node in self._tree.css(_NOTED)}

    @cached_property
    def _holding_code(self) -> set[int]:
        return {above.mem_id for node in self._tree.css("script, style") for above in ancestors(node)}

    def _is(self, node: LexborNode, selector: str) -> bool:
        if node.mem_id not in self._noted:
            return False
        if selector not in self._matches:
            self._matches[selector] = {each.mem_id for each in self._tree.css(selector)}
        return node.mem_id in self._matches[selector]

    def _around(self, node: LexborNode) -> _Surroundings:
        return inherited(node, self._surroundings, _Surroundings(), self._entering)

    def _entering(self, around: _Surroundings, node: LexborNode) -> _Surroundings:
        if node.tag == "form":
            around = around._replace(form=node)
        elif node.tag == "label":
            around = around._replace(label=node)
        if "lang" in node.attrs:
            around = around._replace(language=_tidy(node.attrs["lang"], 20))
        if node.mem_id not in self._noted:
            return around
        rows = (row for row, (_, selector) in enumerate(RULES["roles"]) if self._is(node, selector))
        dialog = node if self._is(node, RULES["dialog"]) else around.dialog
        return around._replace(role=min(around.role, next(rows, around.role)), dialog=dialog)

    def _icons(self, node: LexborNode) -> list[Attributes]:
        first = node.first_child
        if first is None or (first.is_text_node and first.next is None):
            return []
        # In a large form they belong to its headings and rows.
        if node.tag == "form" and len(node.css(RULES["shown_field"])) > 2:
            return []
        parts = (
            (each.tag, each.attributes) for each in islice(node.traverse(), 1, None) if each.is_element_node
        )
        icons = (
            attributes
            for tag, attributes in parts
            if tag in RULES["icon_tags"] or not attributes.keys().isdisjoint(RULES["icon_attributes"])
        )
        return list(islice(icons, _MOST_ICONS))

    def _label(
        self, node: LexborNode, attributes: Attributes, icons: list[Attributes], around: _Surroundings
    ) -> str:
        lines: list[str | None] = []
        if node.tag == "input" and _type(attributes) in _BUTTON_TYPES:
            lines.append(attributes.get("value"))
        elif node.tag in ("input", "select", "textarea"):
            named = [
                each for each in self._tree.tags("label") if node.id and each.attrs.get("for") == node.id
            ]
            wrapping = [around.label] if around.label is not None and "for" not in around.label.attrs else []
            lines += [_spoken(label, ("select", "textarea")) for label in named + wrapping]
        elif node.tag not in ("html", "body", "form"):
            lines.append(
                _spoken(node, ("script", "style")) if node.mem_id in self._holding_code else node.text()
            )
        if names := attributes.get("aria-labelledby"):
            lines.append(" ".join(self._by_id[name].text() for name in names.split() if name in self._by_id))
        lines += [part.get(name) for part in (attributes, *icons) for name in RULES["label_attributes"]]
        return "\n".join(dict.fromkeys(filter(None, (_tidy(line, 120) for line in lines if line))))

    def _context(self, box: LexborNode, is_dialog: bool) -> str:
        if box.mem_id not in self._contexts:
            if is_dialog and box.css_first(RULES["shown_field"]) is None:
                text = _tidy(_spoken(box, ("button", "a", "script", "style")), 240)
            else:
                heading = box.css_first(RULES["heading"]) or _heading_before(box)
                text = "" if heading is None else _tidy(heading.text(), 120)
            self._contexts[box.mem_id] = text
        return self._contexts[box.mem_id]


def _type(attributes: Attributes) -> str:
    return (attributes.get("type") or "").lower()


def _element(tag: str | None, attributes: Attributes) -> Literal["link", "button", "field", ""]:
    role = attributes.get("role")
    if role == "link" or (tag in ("a", "area") and not _NO_ADDRESS.match(attributes.get("href") or "")):
        return "link"
    if tag in ("a", "button") or role in ("button", "menuitem") or _type(attributes) in _BUTTON_TYPES:
        return "button"
    return "field" if tag in ("input", "select", "textarea") else ""


def _submits(tag: str | None, attributes: Attributes) -> bool:
    if tag == "button":
        return _type(attributes) not in ("button", "reset")
    return tag == "input" and _type(attributes) in ("submit", "image")


def _marks(attributes: Attributes, icons: list[Attributes]) -> list[str | None]:
    marks: list[str | None] = [_file_name(attributes.get("src"))]
    for name, value in attributes.items():
        if name in RULES["mark_attributes"]:
            marks.append(value)
        elif name.startswith("data-") and len(value or "") < 40:
            marks.append(f"{name[5:]} {value or ''}")
    for icon in icons:
        marks.append(_file_name(icon.get("src") or icon.get("href") or icon.get("xlink:href")))
        marks += [icon.get(name) for name in ("class", *RULES["icon_attributes"])]
    return marks


def _file_name(reference: str | None) -> str:
    return "" if not reference or reference.startswith("data:") else re.split("[/#]", reference)[-1]


def _confirm(attributes: Attributes, of_form: bool) -> str | None:
    for name, value in attributes.items():
        if "confirm" in name and not (of_form and _CONFIRM_OPTION.fullmatch(f"{name}={value}")):
            return _tidy(value, MAX_WORDS)
        is_code = name.startswith("on") or (name == "href" and (value or "").startswith("javascript:"))
        if is_code and (question := question_in(value or "")) is not None:
            return question
    return None


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def inherited(node: LexborNode, known: dict[int, T], top: T, entering: Callable[[T, LexborNode], T]) -> T:
    """Folds `entering` from the root down to the node. `known` keeps each element's result for the next."""
    unknown = list(takewhile(lambda each: each.mem_id not in known, chain([node], ancestors(node))))
    above = unknown[-1].parent if unknown else node
    value = top if above is None else known[above.mem_id]
    for each in reversed(unknown):
        value = known[each.mem_id] = entering(value, each) if each.is_element_node else value
    return value


def _spoken(box: LexborNode, silent: tuple[str, ...]) -> str:
    """The first texts in a box, without those inside the `silent` tags."""
    texts: list[str] = []
    pending = [box]
    while pending and len(texts) < 40:
        if (node := pending.pop()).is_text_node:
            texts.append(node.text_content or "")
        elif node is box or node.tag not in silent:
            pending += reversed(list(node.iter(include_text=True)))
    return " ".join(texts)


def _heading_before(box: LexborNode) -> LexborNode | None:
    """Among the few elements before the box or the two around it, unless another form comes between."""
    for start in (box, *islice(ancestors(box), 2)):
        sibling, left = start.prev, 4
        while sibling is not None and left:
            if sibling.tag == "form":
                return None
            if sibling.tag in ("h1", "h2", "h3", "h4"):
                return sibling
            left -= sibling.is_element_node
            sibling = sibling.prev
    return None
