"""What an HTML page shows of our records, and the requests that it offers."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dedup import Request
from dedup.references import resolve

_ROW_DEPTH = 4
_ROW_ENDS = ("tr", "li", "article")
_MOST_ROWS = 50
_NOT_ROWS = frozenset(
    {"body", "main", "html", "head", "table", "tbody", "ul", "ol", "script", "textarea", "option"}
)
_FURNITURE = frozenset({"nav", "aside", "header", "footer"})
_FIELDS = "input[type=text], input:not([type]), textarea"
_METHODS = ("data-method", "data-turbo-method")
_FORM = (("Content-Type", "application/x-www-form-urlencoded"),)


class Offer(NamedTuple):
    """A link, or a form as one of its buttons would send it with its hidden fields alone."""

    request: Request
    label: str


class Page:
    def __init__(self, url: str, body: bytes, marker: str) -> None:
        self.url, self._body, self._marker = url, body, marker

    @cached_property
    def _document(self) -> LexborHTMLParser:
        return LexborHTMLParser(self._body.decode(errors="replace"))

    @cached_property
    def _base(self) -> str:
        base = self._document.css_first("base[href]")
        return (base and resolve(self.url, base.attributes["href"] or "")) or self.url

    @property
    def is_titled(self) -> bool:
        """A comment of ours shows on somebody's page, but not in its title."""
        return any(self._marker in node.text().lower() for node in self._document.css("title, h1"))

    def filled_forms(self) -> Iterator[Request]:
        """Those that are sent by POST, and whose first text field holds the marker."""
        for form in self._document.css("form[method=post i]"):
            field = form.css_first(_FIELDS)
            if field and self._marker in (field.attributes.get("value") or field.text()).lower():
                yield from (offer.request for offer in self._submissions(form))

    def rows(self, typed: Collection[str]) -> Iterator[list[list[Request]]]:
        """For each text that we typed: what the elements around it offer, from the nearest outwards."""
        root = self._document.body
        texts = (node for node in root.traverse(include_text=True) if node.tag == "-text") if root else ()
        ours = [node for node in texts if self._is_typed(node.text_content or "", typed)]
        for node in ours[:_MOST_ROWS]:
            around: list[list[Request]] = []
            while (node := node.parent) and node.tag not in _NOT_ROWS and len(around) < _ROW_DEPTH:  # type: ignore[assignment]
                around.append([offer.request for offer in self.offers(node, ticks=True)])
                if node.tag in _ROW_ENDS:
                    break
            yield around

    def named_links(self, typed: Collection[str]) -> Iterator[tuple[str, Request]]:
        """Those whose label is a text that we typed, each after that label."""
        for link in self._document.css("a[href]"):
            if self._is_typed(label := link.text(), typed):
                yield from ((label.strip().lower(), offer.request) for offer in self._link(link))

    def _is_typed(self, text: str, typed: Collection[str]) -> bool:
        """A list may cut it short, or leave out a file's extension."""
        if self._marker not in (text := text.lower()):
            return False
        shown = " ".join(text.split()).rstrip(".… ")
        return any(value.lower().startswith(shown) for value in typed)

    def other_links(self, within: str = "") -> Iterator[Request]:
        """Those of the content that do not bear the marker. `within` narrows them to a kind of element."""
        for link in self._document.css(f"{within} a[href]"):
            around, node = [], link.parent
            while node:
                around.append(node)
                node = node.parent
            row = next((each for each in around if each.tag in _ROW_ENDS), link)
            if self._marker not in row.text().lower() and _FURNITURE.isdisjoint(each.tag for each in around):
                yield from (offer.request for offer in self._link(link))

    def offers(self, node: LexborNode | None = None, ticks: bool = False) -> Iterator[Offer]:
        """`ticks` adds a request for each checkbox, which may be all that names a row's record."""
        for each in (node or self._document).css("a[href], form, input[type=checkbox][name][value]"):
            if each.tag == "a":
                yield from self._link(each)
            elif each.tag == "form":
                yield from self._submissions(each)
            elif ticks and (each.attributes["value"] or "").isdecimal() and each.attributes["value"] != "1":
                body = urlencode([_pair(each)]).encode()
                yield Offer(Request("POST", self.url.partition("?")[0], _FORM, body), "")

    def _link(self, link: LexborNode) -> Iterator[Offer]:
        given = link.attributes
        if not (url := resolve(self._base, given["href"] or "")):
            return
        label = " ".join(link.text().split()) or given.get("title") or given.get("aria-label") or ""
        method = next((given[name] for name in _METHODS if given.get(name)), None)
        if method:  # as Rails' scripts send it
            metas = (self._document.css_first(f"meta[name=csrf-{name}]") for name in ("param", "token"))
            name, token = (meta.attributes.get("content") if meta else None for meta in metas)
            fields = [("_method", method), *([(name, token)] if name and token else [])]
            yield Offer(Request("POST", url, _FORM, urlencode(fields).encode()), label)
        else:
            yield Offer(Request("GET", url), label)

    def _submissions(self, form: LexborNode) -> Iterator[Offer]:
        hidden = [_pair(each) for each in form.css("input[type=hidden][name]")]
        buttons = form.css("button:not([type]), button[type=submit], input[type=submit]")
        for button in [*buttons, None][: len(buttons) or 1]:
            own = button.attributes if button else {}
            action = own.get("formaction") or form.attributes.get("action")
            if not (url := resolve(self._base, action) if action and action != "#" else self.url):
                continue
            fields = urlencode([*hidden, *([_pair(button)] if button and own.get("name") else [])])
            label = " ".join(button.text().split()) or own.get("value") or "" if button else ""
            if (form.attributes.get("method") or "").lower() == "post":
                yield Offer(Request("POST", url, _FORM, fields.encode()), label)
            else:
                yield Offer(Request("GET", f"{url.partition('?')[0]}?{fields}"), label)


def _pair(field: LexborNode) -> tuple[str, str]:
    return field.attributes.get("name") or "", field.attributes.get("value") or ""
