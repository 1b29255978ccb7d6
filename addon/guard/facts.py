"""What is known about one call: what it asks for, what caused it, and what its function has done before."""

import re
from functools import cached_property
from urllib.parse import unquote

from msgspec.structs import replace

from addon.guard.address import commands, opens, reads, segments
from addon.guard.calls import Call
from addon.guard.memory import Memory
from addon.guard.parameters import TOKENS
from addon.guard.words import Phrase, phrase
from addon.protocol.cause import Cause, Control
from addon.scope.assets import asset_of
from dedup import Request
from dedup.urls import after_origin, split_url

# After any other event, a write is the page saving by itself.
_PRESSES = frozenset({"click", "submit", "key", "dblclick", "drop"})
_EMBEDDED = frozenset({"script", "style", "font", "worker", "sharedworker", "serviceworker", "manifest"})
_IDENTIFIER = re.compile(r"\S*\w[_.\d]\w\S*|\S+/")  # no command is spelt so
_NAMES = ("name", "title", "slug")
_NO_CONTROL = Control()


def navigates(request: Request, cause: Cause) -> bool:
    if destination := request.header("sec-fetch-dest"):
        return destination == "document"
    # Plain HTTP gets no Sec-Fetch headers.
    return cause.kind in ("link", "hint", "probe") or request.header("accept").startswith("text/html,appl")


def lines(control: Control) -> list[Phrase]:
    return [phrase(line) for line in control.label.splitlines()]


class Facts:
    def __init__(self, request: Request, call: Call, cause: Cause, memory: Memory, marker: str) -> None:
        self.request, self.call, self.cause = request, call, cause
        self.address, self.parameters = call.address, call.parameters
        self.navigation = navigates(request, cause)
        self.on_load = cause.kind == "load" and not self.navigation
        self.marked = [each for each in call.parameters.all if marker and marker in each.value.lower()]
        self.has_created = memory.has_created(call)
        # Its own words may show a function to be a read. That a page sends it shows that it is the page's.
        self.repeats_load = not self.navigation and memory.is_loaded(call)
        self.remembered = None if self.on_load and not call.writes else memory.harm_of(call)
        if self._is_bystander():
            self.cause = cause = Cause(cause.kind, page=cause.page, fragment=cause.fragment)
        self.control = cause.control or _NO_CONTROL
        texts = self.control.label.splitlines()
        self.names = [text for text in texts if self._is_name(text)]
        self.label = [phrase(text) for text in texts if text not in self.names]
        if self._sends_typed_fields():
            self.cause = replace(cause, form="blank")

    def _sends_typed_fields(self) -> bool:
        """A "Create" button may stand outside the fields that we filled in, and post them to a collection."""
        is_loose = (
            self.cause.form == "none" and self.cause.event == "click" and self.control.element == "button"
        )
        creates = bool(self.label) and all(line.starts_with("add") for line in self.label)
        is_collection = self.address.last.ends_with("plural") and not self.address.ends_in_record
        if not (is_loose and creates and is_collection and self.call.method == "POST" and self.marked):
            return False
        # With no form to tell, another name or a list may be a record that is saved with our addition.
        lists = {each.name for each in self.marked if "[]" in each.name}
        others = (each for each in self.parameters.all if each.value and each not in self.marked)
        return not any(each.name in lists or each.name in _NAMES for each in others)

    def _is_name(self, text: str) -> bool:
        """Whether a link's label is what it leads to, as "reset.css" is for /files/reset.css."""
        spelt_so = self.control.element == "link" and _IDENTIFIER.fullmatch(text)
        return bool(spelt_so) and text in unquote(after_origin(self.request.url))

    def _is_bystander(self) -> bool:
        """Whether the request only happens to go out while a control is used, and is not what that does."""
        request, call = self.request, self.call
        if self.on_load or (self.repeats_load and self.reads):
            return True
        if call.writes:
            return False
        if request.header("upgrade") or self.is_asset:
            return True
        if self.navigation:
            _, path, query, _ = split_url(request.url)
            is_shell = request.url == self.cause.page.partition("#")[0] or (path == "/" and not query)
            return is_shell and not self.cause.fragment
        embedded = request.header("sec-fetch-dest") in _EMBEDDED and not call.names_record
        return embedded or request.url == self.cause.page

    @cached_property
    def is_asset(self) -> bool:
        """A file that takes no input is harmless even as delete.js, but not as /orders/7/delete.js."""
        before = self.address.path[-2:-1]
        return bool(asset_of(self.request)) and not (before and before[0].text.isdecimal())

    @property
    def reads(self) -> bool:
        """Whether the method says that it reads, or its words do, or it has nothing to store."""
        return not self.has_created and (not self.call.writes or self.address.reads or self.call.only_pages)

    def label_says(self, *classes: str) -> bool:
        return any(line.says(*classes) for line in self.label)

    def says(self, *classes: str) -> bool:
        """In the label, or in an action or a button's value."""
        sent = (*self.address.actions, *map(phrase, self.parameters.values("button")))
        return self.label_says(*classes) or any(words.says(*classes) for words in sent)

    @cached_property
    def carries_form(self) -> bool:
        """Whether fields are in it, as against a lookup that a form's button starts."""
        has_fields = self.call.writes or bool(self.marked) or self.parameters.has("data", "filter")
        return has_fields and self.cause.form != "none"

    @cached_property
    def writes(self) -> bool:
        """By its method or operation, or because it is a form that saves by GET."""
        if self.call.writes or not self.carries_form or self.cause.form == "search":
            return self.call.writes
        aimed = bool(self.call.own_ids) or self.address.ends_in_record or self.parameters.has(*TOKENS)
        return self.says("create") or (self.says("save", "edit") and (aimed or not self.says("edit")))

    @property
    def says_create(self) -> bool:
        return self.says("create") or any(words.says("create") for words in self.address.verbs)

    @property
    def surroundings(self) -> list[Phrase]:
        """What its form or dialog says, and the control that opened that."""
        opener = lines(self.cause.earlier[-1]) if self.cause.earlier else []
        return [phrase(self.control.context), *opener]

    @property
    def adds(self) -> bool:
        """Whether it goes to a collection, or it, its form, its page or the control before it says "new"."""
        page = (each.words for each in segments(split_url(self.cause.page)[1] + "/" + self.cause.fragment))
        around = any(each.says("create") for each in (*self.surroundings, *page))
        return self.says_create or around or self.address.last.ends_with("plural")

    @cached_property
    def has_object(self) -> bool:
        """Whether it is about an existing record, and does not just name one as its parent or author."""
        address = self.address
        adds = any(words.says("create") for words in address.verbs)
        # In /pages/add/article/7, a blank form's 7 is where it adds.
        is_blank = self.cause.form == "blank" and bool(self.marked)
        adds |= is_blank and any(len(each.words) == 1 and each.says("add") for each in address.phrases)
        in_path = address.ends_in_record or bool(address.applied and not address.applied.ends_with("plural"))
        owners = [
            each for each in self.call.own_ids if adds and each.name == "uid" and each.value.isdecimal()
        ]
        given = (each for each in self.call.own_ids if each not in owners)
        existing = any(each not in self.marked for each in given)
        verbs = (each for each in (address.last, *self.label) if each.starts_with("verb", "either"))
        acts = self.call.names_record and not self.adds and any(not opens(each) for each in verbs)
        return existing or acts or (not adds and (in_path or self.parameters.has("rows")))

    @cached_property
    def is_new_form(self) -> bool:
        """A form that shows no record's values. What it shows passes as defaults if words confirm it."""
        if self.cause.form not in ("preset", "partly"):
            return self.cause.form in ("blank", "search")
        button = [line for line in self.label if not line.says("save")]  # not "Save and add another"
        creates = any(each.says("create") for each in (*self.address.verbs, self.surroundings[0], *button))
        goes_on = self.cause.form == "preset" and any(reads(line) or line.says("advance") for line in button)
        return bool(self.marked) and (creates or goes_on)

    @property
    def is_submitted(self) -> bool:
        """A button was pressed, or a file was chosen."""
        uploads = any(each.place == "multipart" and "." in each.value for each in self.marked)
        return self.cause.kind == "action" and (self.cause.event in _PRESSES or uploads)

    @cached_property
    def view_role(self) -> str:
        """search, pager, sorter or tab, if the control is one by its role and its words do not deny that."""
        role, event = self.control.role, self.cause.event
        if self.cause.kind != "action" or event in ("forced", "drag", "drop", "timer", "leave"):
            return ""
        names_view = role in ("sorter", "tab") and self.address.reads  # "Archive", "Create time"
        if not names_view and (any(map(commands, self.label)) or self.label_says("create", "save")):
            return ""
        if role == "search" or self.cause.form == "search":
            plain = self.control.element != "button" or all(map(_is_plain, self.label))
            return "search" if plain and (self.marked or self.reads) else ""
        if self.marked:
            return ""
        turns_page, agrees = all(map(_is_plain, self.label)), self.label_says("agree")
        if self.parameters.has("pager") or (turns_page and self.call.only_pages and not agrees):
            return "pager"
        return role if role in ("sorter", "tab") or (role == "pager" and turns_page) else ""

    @property
    def has_input(self) -> bool:
        return self.call.is_aimed or self.parameters.has("data", "unset")


def _is_plain(line: Phrase) -> bool:
    """A label such as "2", "Next", "Go" or "Load more"."""
    return not line.words or reads(line) or line.starts_with("advance", "agree")
