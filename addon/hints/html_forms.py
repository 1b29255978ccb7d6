"""A page's forms and error messages, read without a browser."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from addon.hints.charsets import known_charset
from addon.hints.collector import Collector
from addon.hints.controls import Attributes, MarkupReader, ancestors, inherited, text_of
from addon.hints.vocabulary import DATA, says
from addon.protocol.page_model import FIELD_ATTRIBUTES, Button, Field, Form, Option
from dedup.urls import path_of

_FIELDS = "input, select, textarea"
_COMPLAINTS = '[class*="rror"], [class*="valid"], [class*="alert"], [class*="danger"], [role="alert"]'
_CAN_BE_DISABLED = ("fieldset", "button", "input", "select", "textarea")
_ENCTYPES = ("multipart/form-data", "text/plain")
_HTML_SPACE = re.compile(r"[ \t\n\f\r]+")  # a no-break space is part of a value
_MAX_COMPLAINTS = 50


def read_forms(tree: LexborHTMLParser, url: str, found: Collector, controls: MarkupReader) -> None:
    page = _Page(tree, url, found, controls)
    found.forms += [page.form(form, members) for form, members in page.members_by_form()]
    found.complaints += page.loose_complaints


class _Place(NamedTuple):
    """What an element takes from those around it."""

    form: LexborNode | None = None
    label: LexborNode | None = None
    disabled: bool = False
    hidden: bool = False  # within its form

    def entering(self, node: LexborNode) -> "_Place":
        tag, attributes = node.tag, node.attributes
        if tag == "form":
            return _Place(node)
        if not attributes and tag != "label":
            return self
        disabled = self.disabled or ("disabled" in attributes and tag in _CAN_BE_DISABLED)
        return _Place(
            self.form, node if tag == "label" else self.label, disabled, self.hidden or _hides(attributes)
        )


class _Page:
    def __init__(self, tree: LexborHTMLParser, url: str, found: Collector, controls: MarkupReader) -> None:
        self.controls = controls
        self.tree = tree
        self.url = url.partition("#")[0]
        self.found = found
        self.labels = {label.attributes.get("for"): label for label in tree.tags("label")}
        self.loose_complaints: list[str] = []
        self.complaints: dict[int, str] = {}
        self._places: dict[int, _Place] = {}
        self._read_complaints()

    def members_by_form(self) -> list[tuple[LexborNode, list[LexborNode]]]:
        forms = self.tree.tags("form")
        if not forms:
            return []
        by_id = {form.id: form for form in reversed(forms)}
        members: dict[int, list[LexborNode]] = defaultdict(list)
        in_table = None
        for node in self.tree.css(f"form, button, {_FIELDS}"):
            if node.tag == "form":
                # The parser empties a form that opens between table rows; the fields after it are its own.
                misplaced = node.parent is not None and node.parent.tag in ("table", "tbody", "tr")
                in_table = node if misplaced else None
                continue
            named = node.attributes.get("form")
            place = self._place_of(node)
            owner = by_id.get(named) if named else place.form or in_table
            if owner is not None and not place.disabled:
                members[owner.mem_id].append(node)
        return [(form, members[form.mem_id]) for form in forms if self._action(form, None)]

    def form(self, form: LexborNode, members: list[LexborNode]) -> Form:
        fields: list[Field] = []
        placed = []
        for node in members:
            kind = _kind(node)
            if kind in ("submit", "image"):
                placed.append((node, len(fields)))
            elif kind not in ("button", "reset"):
                fields.append(self._field(node, kind))
        buttons = [self._button(form, node, at if at < len(fields) else None) for node, at in placed]
        if all(field.invisible for field in fields if field.kind != "hidden"):  # a dialog, not a trap
            fields = [msgspec.structs.replace(field, invisible=False) for field in fields]
        accepted = (form.attributes.get("accept-charset") or "").replace(",", " ").split()
        charset = next(filter(None, map(known_charset, accepted)), self.found.charset)
        usable = [button for button in buttons if button.action] or [self._button(form, None)]
        return Form(tuple(fields), tuple(usable), charset)

    def _action(self, form: LexborNode, button: LexborNode | None) -> str:
        if _setting(form, button, "method").lower() == "dialog":
            return ""
        action = _setting(form, button, "action").partition("#")[0]
        return self.found.resolve(action) if action else self.url

    def _button(self, form: LexborNode, node: LexborNode | None, position: int | None = None) -> Button:
        attributes = node.attributes if node else {}
        enctype = _setting(form, node, "enctype").lower()
        unlabelled = node is not None and node.tag == "input" and "value" not in attributes
        return Button(
            self._action(form, node),
            "POST" if _setting(form, node, "method").upper() == "POST" else "GET",
            enctype if enctype in _ENCTYPES else "application/x-www-form-urlencoded",
            self.controls.control(form if node is None else node),
            attributes.get("name") or "",
            "Submit" if unlabelled else attributes.get("value") or "",
            image=node is not None and _kind(node) == "image",
            position=position,
            awaits_script=self._awaits_script(form, node),
        )

    def _awaits_script(self, form: LexborNode, button: LexborNode | None) -> bool:
        """A dialog's form gets its address from the control that opens it. One with no button only groups."""
        if self.controls.is_in_dialog(form) and not _setting(form, button, "action"):
            return True
        return button is None and path_of(self._action(form, None)) == path_of(self.url)

    def _field(self, node: LexborNode, kind: str) -> Field:
        attributes = node.attributes
        options = tuple(_options(node)) if kind == "select" else ()
        value = attributes.get("value") or ""
        if kind == "textarea":
            value = node.text()
        elif kind in ("checkbox", "radio") and "value" not in attributes:
            value = "on"
        elif options:
            shown = [option for option in options if option.selected][-1:]
            value = shown[0].value if shown else "" if "multiple" in attributes else options[0].value
        if kind == "hidden":
            return Field(kind, attributes.get("name") or "", attributes.get("id") or "", value=value)
        # Neither the mouse nor the keyboard can reach it, so it is a trap even in a form that is hidden.
        is_decoy = attributes.get("tabindex") == "-1" and self._place_of(node).hidden
        field = Field(
            kind,
            label=self._label(node, kind),
            value=value,
            checked="checked" in attributes,
            options=options,
            required="required" in attributes or attributes.get("aria-required") == "true",
            readonly="readonly" in attributes or (is_decoy and kind not in ("select", "radio", "file")),
            invisible=self._place_of(node).hidden,
            multiple="multiple" in attributes,
            minlength=_length(attributes.get("minlength")),
            maxlength=_length(attributes.get("maxlength")),
            complaint=self.complaints.get(node.mem_id, ""),
        )
        copied = {name: attributes.get(name) or "" for name in FIELD_ATTRIBUTES}
        return msgspec.structs.replace(field, **copied)

    def _label(self, node: LexborNode, kind: str) -> str:
        label = (self.labels.get(node.id) if node.id else None) or self._place_of(node).label
        if label is not None:
            parts = (
                child for child in label.iter(include_text=True) if child.tag not in ("select", "textarea")
            )
            return " ".join(filter(None, map(text_of, parts)))
        attributes = node.attributes
        beside = "next" if kind in ("checkbox", "radio") else "prev"
        return attributes.get("aria-label") or _text_beside(node, beside) or attributes.get("title") or ""

    def _place_of(self, node: LexborNode) -> _Place:
        return inherited(node, self._places, _Place(), _Place.entering)

    def _read_complaints(self) -> None:
        seen: set[int] = set()
        for node in self.tree.css(_COMPLAINTS)[:_MAX_COMPLAINTS]:
            attributes = node.attributes
            classes = attributes.get("class") or ""
            alert = attributes.get("role") == "alert" and "success" not in classes and "info" not in classes
            if node.mem_id in seen or not (alert or says("complaint_class", classes)):
                continue
            if (
                node.tag == "label"
                or node.css_first(_FIELDS)
                or self._place_of(node).hidden
                or not text_of(node)
            ):
                continue
            seen.update(part.mem_id for part in node.traverse())
            if field := _field_beside(node):
                self.complaints[field.mem_id] = (
                    f"{self.complaints.get(field.mem_id, '')} {text_of(node)}".strip()
                )
            else:
                self.loose_complaints += [text_of(item) for item in node.css("li") or [node]]


def _kind(node: LexborNode) -> str:
    declared = (node.attributes.get("type") or "").strip().lower()
    if node.tag == "button":
        return declared if declared in ("button", "reset") else "submit"
    if node.tag != "input":
        return node.tag or ""
    known = declared in DATA["html"]["input_types"] or declared in ("submit", "image", "button", "reset")
    return declared if known else "text"


def _setting(form: LexborNode, button: LexborNode | None, name: str) -> str:
    override = button.attributes.get("form" + name) if button else None
    return (override or form.attributes.get(name) or "").strip()


def _wrappers(node: LexborNode) -> Iterator[LexborNode]:
    """The two nearest elements around it, within its form."""
    return takewhile(lambda each: each.tag not in ("form", "html"), islice(ancestors(node), 2))


def _hides(attributes: Attributes) -> bool:
    style, classes = attributes.get("style"), attributes.get("class")
    return bool(
        "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or (style and says("hiding_style", style))
        or (classes and says("hiding_class", classes))
    )


def _options(select: LexborNode) -> Iterator[Option]:
    for node in select.css("option"):
        attributes = node.attributes
        if "disabled" not in attributes and not (node.parent and "disabled" in node.parent.attributes):
            value = attributes.get("value", _HTML_SPACE.sub(" ", node.text()).strip(" "))
            yield Option(value or "", text_of(node), "selected" in attributes)


def _length(text: str | None) -> int:
    text = (text or "").strip()
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _siblings(node: LexborNode, direction: str) -> Iterator[LexborNode]:
    while (sibling := getattr(node, direction)) is not None:
        yield sibling
        node = sibling


def _text_beside(node: LexborNode, direction: str) -> str:
    """Old pages label a field with bare text next to it, or in the next table cell."""
    for start in (node, *_wrappers(node)):
        for sibling in islice(_siblings(start, direction), 4):
            if sibling.is_element_node and sibling.css_first(_FIELDS):
                return ""
            if not sibling.is_comment_node and (text := text_of(sibling)):
                return text
    return ""


def _field_beside(message: LexborNode) -> LexborNode | None:
    """The one field that shares a wrapper with this message, or that it directly follows."""
    for wrapper in _wrappers(message):
        fields = [node for node in wrapper.css(_FIELDS) if _kind(node) not in ("hidden", "submit")]
        if len(fields) == 1 and wrapper.tag != "body" and not wrapper.css_first("form"):
            return fields[0]
    before = next((node for node in _siblings(message, "prev") if node.is_element_node), None)
    is_field = before is not None and before.tag in ("input", "select", "textarea")
    return before if before and is_field and _kind(before) not in ("hidden", "submit") else None
