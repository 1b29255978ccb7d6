"""What an HTML page shows of our records, and the requests that it offers."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from addon.guard.owned.naming import naming_of, nouns
from addon.guard.parameters import role_of
from dedup import Request
from dedup.references import resolve
from dedup.values import split_suffix

_ROW_DEPTH = 4
_ROW_ENDS = ("tr", "li", "article")
_MOST_ROWS = 50
_NOT_ROWS = frozenset(
    {"body", "main", "html", "head", "table", "tbody", "ul", "ol", "script", "textarea", "option"}
)
_FURNITURE = frozenset({"nav", "aside", "header", "footer"})
_CONTENT = frozenset({"main", "article", "section", "li", "tr"})  # in which a header is not the site's
_TITLE_PARTS = re.compile(r"\s[-|·•–—‹›«»:]+\s")
_WORD = re.compile(r"[^\W\d_]{2}")
_ERRORS = "[class*=error i], [class*=invalid i], [class*=danger i]"
_HIDDEN = "[hidden], [style*=none], [class*=hid], .d-none"
_FIELDS = "input[type=text], input:not([type]), textarea"
_METHODS = ("data-method", "data-turbo-method")
_SCRIPTED = ("hx-delete", "hx-post", "data-url", "data-href", "data-action")  # where a script will send to
_FORM = (("Content-Type", "application/x-www-form-urlencoded"),)


class Offer(NamedTuple):
    """A link, or a form as one of its buttons would send it with its hidden fields alone."""

    request: Request
    label: str
    is_link: bool = False
    blank: str = ""  # the name of its form's one text field, if that is empty
    is_scripted: bool = False


class Row(NamedTuple):
    """An element around a text that we typed."""

    offers: list[Offer]
    is_ours: bool  # our text comes first in it, and it is part of the page's content
    is_content: bool
    is_whole: bool  # it lies within one row of a table or list, or within one article
    text: str  # ours
    marks: int  # how many of its texts have the marker


def was_typed(shown: str, typed: Iterable[str]) -> bool:
    """Whether it is one of these texts: whole, or less a file's extension, or plainly cut short."""
    shown = " ".join(shown.lower().split())
    start = shown.rstrip(".… ")
    is_cut = start != shown or " " in shown  # the marker alone begins every text
    return any(
        shown in (text, split_suffix(text)[0]) or (is_cut and text.startswith(start))
        for text in map(str.lower, typed)
    )


class Page:
    def __init__(self, url: str, body: bytes, marker: str, scripted: bool = False) -> None:
        """`scripted` adds the deletes that attributes describe for a script to send."""
        self.url, self._body, self._marker = url, body, marker
        self._scripted = "".join(f", [{name}]" for name in _SCRIPTED) if scripted else ""

    @cached_property
    def _document(self) -> LexborHTMLParser:
        return LexborHTMLParser(self._body.decode(errors="replace"))

    @cached_property
    def _base(self) -> str:
        base = self._document.css_first("base[href]")
        return (base and resolve(self.url, base.attributes["href"] or "")) or self.url

    @property
    def is_titled(self) -> bool:
        """Our comment or workspace may show on somebody's page, but not first in its title or headings."""
        title = self._document.css_first("title")
        parts = _TITLE_PARTS.split(title.text()) if title else []
        headings = (each for each in self._document.css("h1") if not _is_furniture(each))
        own = (each.text() for each in headings if not self._leads_away(each))
        return self._comes_first(parts) or self._comes_first(own)

    def _leads_away(self, heading: LexborNode) -> bool:
        """As the site's name does."""
        link = heading.css_first("a[href]")
        return (
            link is not None and link.text().strip() == heading.text().strip() and not self._has_marker(link)
        )

    def _has_marker(self, node: LexborNode) -> bool:
        return self._marker in node.text().lower()

    def _comes_first(self, texts: Iterable[str]) -> bool:
        """Numbers, captions and plain verbs may stand before it."""
        for text in texts:
            if self._marker in text.lower():
                return True
            if _WORD.search(text) and nouns(text) and not text.rstrip().endswith(":"):
                return False
        return False

    @property
    def shows_marker(self) -> bool:
        """As its own, and not only among the recent items or the choices of a field."""
        if self._marker.encode() not in self._body.lower():
            return False
        copy = LexborHTMLParser(self._body.decode(errors="replace"))
        copy.strip_tags(["title", "nav", "aside", "footer", "a", "select", "datalist"])
        return self.is_titled or self._marker in (copy.html or "").lower()

    @property
    def refuses(self) -> bool:
        """Whether a form comes back with what we typed, or else empty and with an error."""
        if any(self.filled_forms()):
            return True
        is_empty = self._marker.encode() not in self._body.lower() and bool(self._document.css_first("form"))
        return is_empty and any(map(_is_message, self._document.css(_ERRORS)))

    def filled_forms(self) -> Iterator[Request]:
        """Those that are sent by POST, and whose first text field holds the marker."""
        for form in self._document.css("form[method=post i]"):
            field = form.css_first(_FIELDS)
            if field and self._marker in (field.attributes.get("value") or field.text()).lower():
                yield from (offer.request for offer in self._submissions(form))

    def rows(self, typed: Collection[str]) -> Iterator[list[Row]]:
        """For each text that we typed: what the elements around it offer, from the nearest outwards."""
        root = self._document.body
        texts = (node for node in root.traverse(include_text=True) if node.tag == "-text") if root else ()
        ours = [node for node in texts if self._is_typed(node.text_content or "", typed)]
        for node in ours[:_MOST_ROWS]:
            around: list[Row] = []
            text, is_whole = node.text_content or "", any(each.tag in _ROW_ENDS for each in _around(node))
            while (node := node.parent) and node.tag not in _NOT_ROWS and len(around) < _ROW_DEPTH:  # type: ignore[assignment]
                parts, is_content = node.text(separator="\0").split("\0"), not _is_furniture(node)
                offers, is_ours = list(self.offers(node, ticks=True)), is_content and self._comes_first(parts)
                marks = sum(self._marker in each.lower() for each in parts)
                around.append(Row(offers, is_ours, is_content, is_whole, text, marks))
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
        for link in filter(self._is_others, self._document.css(f"{within} a[href]")):
            yield from (offer.request for offer in self._link(link))

    def other_forms(self) -> Iterator[Request]:
        for form in filter(self._is_others, self._document.css("form")):
            yield from (offer.request for offer in self._submissions(form))

    def _is_others(self, node: LexborNode) -> bool:
        row = next((each for each in _around(node) if each.tag in _ROW_ENDS), node)
        return not self._has_marker(row) and _FURNITURE.isdisjoint(each.tag for each in _around(node))

    def offers(self, node: LexborNode | None = None, ticks: bool = False) -> Iterator[Offer]:
        """`ticks` adds a request for each checkbox, which may be all that names a row's record."""
        selector = f"a[href], form, input[type=checkbox][name][value]{self._scripted}"
        for each in (node or self._document).css(selector):
            if self._scripted:
                yield from self._scripted_delete(each)
            if each.tag == "a" and "href" in each.attributes:
                yield from self._link(each)
            elif each.tag == "form":
                yield from self._submissions(each)
            elif ticks and each.tag == "input" and _pair(each)[1].isdecimal() and _pair(each)[1] != "1":
                body = urlencode([_pair(each)]).encode()
                yield Offer(Request("POST", self.url.partition("?")[0], _FORM, body), "")

    def _link(self, link: LexborNode) -> Iterator[Offer]:
        given = link.attributes
        if not (url := resolve(self._base, given["href"] or "")):
            return
        method = next((given[name] for name in _METHODS if given.get(name)), None)
        if method:  # as Rails' scripts send it
            fields = [("_method", method), *self._token]
            yield Offer(Request("POST", url, _FORM, urlencode(fields).encode()), _label(link), is_link=True)
        else:
            yield Offer(Request("GET", url), _label(link), is_link=True)

    @cached_property
    def _token(self) -> list[tuple[str, str]]:
        """The anti-CSRF field that the page gives its scripts, or else that of a form."""
        metas = (self._document.css_first(f"meta[name=csrf-{name}]") for name in ("param", "token"))
        name, token = (meta.attributes.get("content") if meta else None for meta in metas)
        if name and token:
            return [(name, token)]
        hidden = map(_pair, self._document.css("input[type=hidden][name]"))
        return [pair for pair in hidden if role_of(pair[0]) == "csrf"][:1]

    def _scripted_delete(self, control: LexborNode) -> Iterator[Offer]:
        given = control.attributes
        name = next((name for name in _SCRIPTED if "/" in (given.get(name) or "")), "")
        if not (name and (url := resolve(self._base, given[name] or ""))):
            return
        if name == "hx-delete":
            headers = tuple(("X-CSRF-Token", token) for _, token in self._token)
            yield Offer(Request("DELETE", url, headers), _label(control), is_scripted=True)
        elif (naming := naming_of(Request("GET", url), self._marker)) and naming.call.address.says("delete"):
            id = given.get("data-id")
            fields = [
                *self._token,
                *([("id", id)] if id and all(id != each.value for each in naming.ids) else []),
            ]
            yield Offer(
                Request("POST", url, _FORM, urlencode(fields).encode()), _label(control), is_scripted=True
            )

    def _submissions(self, form: LexborNode) -> Iterator[Offer]:
        hidden = [_pair(each) for each in form.css("input[type=hidden][name]")]
        texts = [_pair(each) for each in form.css(_FIELDS)]
        blank = texts[0][0] if len(texts) == 1 and not texts[0][1] else ""
        buttons = form.css("button:not([type]), button[type=submit], input[type=submit]")
        for button in [*buttons, None][: len(buttons) or 1]:
            own = button.attributes if button else {}
            action = own.get("formaction") or form.attributes.get("action")
            if not (url := resolve(self._base, action) if action and action != "#" else self.url):
                continue
            fields = urlencode([*hidden, *([_pair(button)] if button and own.get("name") else [])])
            label = " ".join(button.text().split()) or own.get("value") or "" if button else ""
            if (form.attributes.get("method") or "").lower() == "post":
                yield Offer(Request("POST", url, _FORM, fields.encode()), label, blank=blank)
            else:
                yield Offer(Request("GET", f"{url.partition('?')[0]}?{fields}"), label)


def _around(node: LexborNode) -> Iterator[LexborNode]:
    while parent := node.parent:
        yield (node := parent)


def _is_furniture(node: LexborNode) -> bool:
    tags = {each.tag for each in (node, *_around(node))}
    return not tags.isdisjoint(("nav", "aside") if tags & _CONTENT else _FURNITURE)


def _is_message(node: LexborNode) -> bool:
    is_hidden = node.css_matches(_HIDDEN)
    return (
        node.tag not in ("a", "button", "body", "html") and bool(_WORD.search(node.text())) and not is_hidden
    )


def _label(control: LexborNode) -> str:
    given = control.attributes
    return " ".join(control.text().split()) or given.get("title") or given.get("aria-label") or ""


def _pair(field: LexborNode) -> tuple[str, str]:
    return field.attributes.get("name") or "", field.attributes.get("value") or ""
