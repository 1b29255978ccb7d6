"""Hints in HTML and SVG."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote, urlencode

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from addon.hints import html_forms, plain, script, structured
from addon.hints.collector import Collector, Role
from addon.hints.controls import Attributes, MarkupReader
from addon.hints.response import Response
from addon.hints.samples import FORM_HEADERS, with_query
from addon.hints.vocabulary import DATA, METHODS, says
from addon.protocol.page_model import Hint
from dedup.request import Headers, media_type
from dedup.urls import is_route
from dedup.vocabulary import NAMES

_HTML = DATA["html"]
_EMBEDDING_TAGS = frozenset(_HTML["embedding_tags"])
_FRAME_TAGS = frozenset(_HTML["frame_tags"])
_METHOD_ATTRIBUTES = frozenset(_HTML["method_attributes"])
_REQUEST_ATTRIBUTES = {
    name: method
    for method in METHODS
    for name in (
        *(prefix + method.lower() for prefix in _HTML["request_prefixes"]),
        *(f"ic-{method.lower()}{suffix}" for suffix in _HTML["request_suffixes"]),
    )
}
_INERT = frozenset(("class", "id", "title", "name", "type", "role", "rel", "for", "alt", "aria-hidden"))
_MAX_NESTING = 4  # of srcdoc, templates and markup in comments
_SRCSET_URL = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|\s[^,]*|$)")
_FRAME = re.compile(r"<frame\s[^<>]*>", re.I)
_DOCTYPE_URL = re.compile(r"""<!doctype[^>]*["']([^"'>]+)["']\s*>""", re.I)
_JAVASCRIPT_URL = re.compile(r"\s*javascript:", re.I)
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_TOKEN = re.compile(r"(?=.*\d)[\w+/=.:|-]{16,500}", re.ASCII)  # and not the name of its field
_TAKES_OVER = re.compile(r"return\s+(false|!1)|preventDefault|this\.href")


def read_page(response: Response, found: Collector) -> None:
    found.charset = "utf-8" if response.charset.startswith("utf-16") else response.charset
    if doctype := _DOCTYPE_URL.search(response.text, 0, 512):
        found.mention(doctype[1], "doctype")
    _Document(response.text, response.url, found).read()


class _Document:
    """One tree: a page, or markup held inside one."""

    def __init__(self, text: str, url: str, found: Collector, depth: int = 0, comment: bool = False) -> None:
        self.text = text
        self.url = url
        self.found = found
        self.depth = depth
        self.comment = comment  # nothing in it runs, and its links are guesses
        self.tree = LexborHTMLParser(text)
        self.controls = MarkupReader(self.tree)

    def read(self) -> None:
        root = self.tree.root
        if root is None or root.parent is None:
            return
        self._read_base()
        has_form = False
        for node in root.parent.traverse():
            tag = node.tag or ""
            has_form = has_form or tag == "form"
            if tag in _TAG_READERS:
                with self.found.tolerating_faults():
                    _TAG_READERS[tag](self, node)
            attributes = node.attributes
            if attributes and not _INERT.issuperset(attributes):
                self._read_attributes(node, tag, attributes)
        if self.tree.tags("frame"):
            self.found.scripted = True  # the frames' scripts may need each other
        elif "<frame" in self.text or "<FRAME" in self.text:
            # The parser drops a frameset that comes after content.
            self._read_nested("<frameset>" + "".join(_FRAME.findall(self.text)), comment=True)
        self.tree.strip_tags(["script", "style"])
        if not self.comment and (has_form or any(word in self.text for word in ("rror", "alert", "danger"))):
            with self.found.tolerating_faults():
                html_forms.read_forms(self.tree, self.url, self.found, self.controls)
        if "://" in self.text or " ./" in self.text or " ../" in self.text:
            plain.read_prose(root.text(separator=" "), "comment" if self.comment else "text", self.found)

    def _read_base(self) -> None:
        for node in self.tree.tags("base"):
            if not self.depth and (base := self.found.resolve(node.attributes.get("href") or "")):
                self.found.base = base
                self.found.mention(base, "base")
                return

    def _read_nested(self, text: str, comment: bool = False) -> None:
        if self.depth < _MAX_NESTING:
            _Document(text, self.url, self.found, self.depth + 1, comment or self.comment).read()

    def _note_script(self) -> None:
        self.found.scripted = self.found.scripted or not self.comment

    def _read_attributes(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        for name, value in attributes.items():
            if not value or name in _INERT:
                continue
            if reader := _ATTRIBUTE_READERS.get(name) or _OWN_ATTRIBUTE_READERS.get((tag, name)):
                reader(self, node, attributes, name, value)
            elif name.startswith("on"):
                self._read_handler(node, attributes, value)
            elif name.startswith("data-") or (name == "value" and tag == "option"):
                self._read_data(node, attributes, name, value)
            elif name in ("action", "formaction") and _JAVASCRIPT_URL.match(value):
                self._read_link(node, attributes, name, value)

    def _add(self, node: LexborNode, attributes: Attributes, reference: str, role: Role, guess: bool) -> None:
        """Add the request that using this element makes."""
        method = "GET"
        if len(attributes) > 1:
            for name in _METHOD_ATTRIBUTES.intersection(attributes):
                named = (attributes[name] or "").upper()
                method = named if named in METHODS else method
            guess = guess or bool(_TAKES_OVER.search(attributes.get("onclick") or ""))
        source = "comment" if self.comment else node.tag or ""
        control = self.controls.control(node)
        role = role if method == "GET" else "data"
        self.found.add(Hint(reference, source, role, method, (), b"", control, guess or self.comment))

    def _read_link(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        if value[0] == "#" and not is_route(value[1:]):
            return
        if ":" in value and (scheme := _JAVASCRIPT_URL.match(value)):
            self._read_handler(node, attributes, unquote(value[scheme.end() :]))
        elif node.tag in _EMBEDDING_TAGS:
            if role := plain.link_role(attributes.get("rel") or ""):
                self.found.link(value, node.tag or "", role, self.comment)
        elif node.tag != "base" and (len(attributes) == 1 or not _writes_to(attributes, value)):
            self._add(node, attributes, value, "page", guess=False)

    def _read_embed(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        tag = node.tag or ""
        if value.startswith(("data:image/svg+xml", "data:text/html")):
            kind, _, content = value.partition(",")
            with suppress(ValueError):
                is_base64 = kind.endswith("base64")
                self._read_nested(base64.b64decode(content).decode() if is_base64 else unquote(content))
        elif tag in _FRAME_TAGS:
            self._read_link(node, attributes, name, value)
        elif name != "icon" or "/" in value:
            self.found.link(value, tag, "resource", self.comment)

    def _read_list(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        is_srcset = name.endswith("srcset")
        for reference in _SRCSET_URL.findall(value) if is_srcset else value.replace(",", " ").split():
            self.found.link(reference, node.tag or "", "resource", self.comment)

    def _read_ping(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        for reference in value.split():
            self._add(node, attributes, reference, "data", guess=False)

    def _read_request(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        """htmx and its like."""
        method = _REQUEST_ATTRIBUTES[name]
        values = ""
        with suppress(ValueError):
            values = urlencode(msgspec.json.decode(attributes.get("hx-vals") or "{}", type=dict))
        headers: Headers = (("HX-Request", "true"),) if "hx-" in name else ()
        if values and method in ("GET", "DELETE"):
            value, values = with_query(value, values), ""
        headers += FORM_HEADERS if values else ()
        control = self.controls.control(node)
        self.found.add(
            Hint(value, node.tag or "", "data", method, headers, values.encode(), control, self.comment)
        )

    def _read_data(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        named_as_url = says("url_name", name) and " " not in value and ("/" in value or "?" in value)
        if value[0] in "{[":
            if "/" in value:
                structured.read_embedded_json(value, self.found)
        elif named_as_url or plain.looks_like_url(value):
            if _METHOD_ATTRIBUTES.isdisjoint(attributes):
                source = name if node.tag == "a" else node.tag  # beside an href, it is not the link
                self.found.mention(value, source or "", self.controls.control(node))
            else:
                self._add(node, attributes, value, "data", guess=True)

    def _read_handler(self, node: LexborNode, attributes: Attributes, code: str) -> None:
        self._note_script()
        if script.may_hold_urls(code):
            script.read_inline(code, self.found, self.controls.control(node))

    def _read_style_attribute(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        plain.read_css(value, self.found)

    def _read_srcdoc(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        self._note_script()
        self._read_nested(value)

    def _read_script(self, node: LexborNode) -> None:
        kind = media_type(node.attributes.get("type") or "")
        code = node.text()
        if kind in _HTML["script_types"]:
            self._note_script()
            if script.may_hold_urls(code):
                script.read_inline(code, self.found)
        elif "json" in kind or kind in ("importmap", "speculationrules"):
            structured.read_embedded_json(code, self.found)
        elif "<" in code:
            self._read_nested(code, comment=True)

    def _read_style(self, node: LexborNode) -> None:
        plain.read_css(node.text(), self.found)

    def _read_comment(self, node: LexborNode) -> None:
        text = node.comment_content or ""
        if "<" in text and "=" in text:
            self._read_nested(text, comment=True)
            text = re.sub(r"<[^<>]*>", " ", text)
        for reference in plain.urls_in_comment(text):
            self.found.mention(reference, "comment")

    def _read_template(self, node: LexborNode) -> None:
        # Its content is a tree of its own, which a traversal does not enter.
        self._read_nested((node.html or "").replace("<template", "<div", 1))

    def _read_fallback(self, node: LexborNode) -> None:
        """The parser keeps what is inside these elements as text."""
        if "<" in (text := node.text()):
            self._read_nested(text)

    def _read_meta(self, node: LexborNode) -> None:
        attributes = node.attributes
        content = attributes.get("content") or ""
        if header := attributes.get("http-equiv"):
            plain.read_header(header.strip().lower(), content, "meta", self.found)
        elif NAMES.says("only_csrf", attributes.get("name") or "") and _TOKEN.fullmatch(content):
            self.found.token_headers.setdefault(self._token_header(), content)
        elif "<" in content:
            self._read_nested(content, comment=True)
        elif "/" in content:
            for reference in plain.urls_in_comment(content.replace("action-uri=", " ")):
                self.found.mention(reference, "meta")

    def _token_header(self) -> str:
        """Another <meta> may name it."""
        metas = (node.attributes for node in self.tree.tags("meta"))
        named = (each.get("content") or "" for each in metas if (each.get("name") or "").endswith("header"))
        return next(filter(_is_token_header, named), "X-CSRF-Token")

    def _read_headers(self, node: LexborNode, attributes: Attributes, name: str, value: str) -> None:
        with suppress(ValueError):
            for header, token in msgspec.json.decode(value, type=dict[str, str]).items():
                if _is_token_header(header) and _TOKEN.fullmatch(token):
                    self.found.token_headers.setdefault(header, token)

    def _read_param(self, node: LexborNode) -> None:
        attributes = node.attributes
        value = attributes.get("value") or ""
        named_as_url = (attributes.get("name") or "").lower() in ("movie", "src", "url", "filename")
        if named_as_url or attributes.get("valuetype") == "ref" or plain.looks_like_url(value):
            self.found.link(value, "param", "resource", self.comment)


def _is_token_header(name: str) -> bool:
    return bool(_HEADER_NAME.fullmatch(name)) and NAMES.says("only_csrf", name)


def _writes_to(attributes: Attributes, reference: str) -> bool:
    names = _REQUEST_ATTRIBUTES.keys() & attributes.keys()
    return any(attributes[name] == reference and _REQUEST_ATTRIBUTES[name] != "GET" for name in names)


_AttributeReader = Callable[[_Document, LexborNode, Attributes, str, str], None]
_ATTRIBUTE_READERS: dict[str, _AttributeReader] = {
    **dict.fromkeys(_HTML["links"], _Document._read_link),
    **dict.fromkeys(_HTML["embeds"], _Document._read_embed),
    **dict.fromkeys(_HTML["lists"] + _HTML["srcsets"], _Document._read_list),
    **dict.fromkeys(_REQUEST_ATTRIBUTES, _Document._read_request),
    **{f"{prefix}headers": _Document._read_headers for prefix in _HTML["request_prefixes"]},
    "ping": _Document._read_ping,
    "style": _Document._read_style_attribute,
    "srcdoc": _Document._read_srcdoc,
}
_OWN_ATTRIBUTE_READERS: dict[tuple[str, str], _AttributeReader] = {
    (tag, name): reader
    for table, reader in (("embeds_on", _Document._read_embed), ("links_on", _Document._read_link))
    for tag, names in _HTML[table].items()
    for name in names
}
_TAG_READERS: dict[str, Callable[[_Document, LexborNode], None]] = {
    "script": _Document._read_script,
    "style": _Document._read_style,
    "-comment": _Document._read_comment,
    "template": _Document._read_template,
    "noframes": _Document._read_fallback,
    "noembed": _Document._read_fallback,
    "iframe": _Document._read_fallback,
    "meta": _Document._read_meta,
    "param": _Document._read_param,
}
