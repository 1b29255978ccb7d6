"""What a response tells us about further requests. The in-page agent describes fields in the same terms."""

import re
from typing import Literal

import msgspec

from addon.protocol.cause import Control
from dedup.vocabulary import load_toml

CONTROL_RULES = load_toml(__package__, "controls.toml")

# The fields that could name a record, in lower case and without separators: {"id": "7", "owner.login": "ann"}
Identifiers = dict[str, str]


# What the reader of scripts puts for a value that it does not know.
SAMPLE = re.compile(r"1|gillnet|0{8}-0{4}-4000-8000-0{11}1")


class Hint(msgspec.Struct, frozen=True, omit_defaults=True):
    url: str  # absolute; it keeps a fragment only when that is a route (#/ or #!)
    source: str  # the HTML tag, or: comment, css, header, redirect, javascript, json, robots, sitemap, ...
    role: Literal["page", "resource", "data"] = "page"  # navigated to; embedded; fetched by script
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""
    control: Control | None = None  # the link's own words, or the operation's name in an API description
    guessed: bool = False  # read out of code or text, so a tab should get the chance to judge it first
    scripted: bool = False  # its page runs script, so a handler that only a tab can see may ask first
    template: str = ""  # of a described operation: how its path ends, such as /users/{id:integer}


class Option(msgspec.Struct, frozen=True, omit_defaults=True):
    value: str
    label: str = ""
    selected: bool = False


class Field(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str  # an input's type, or: select, textarea, editor, combobox
    name: str = ""
    id: str = ""
    label: str = ""
    placeholder: str = ""
    value: str = ""
    checked: bool = False
    options: tuple[Option, ...] = ()  # enabled ones only
    required: bool = False
    readonly: bool = False
    invisible: bool = False  # hidden from people while the rest of its form shows
    multiple: bool = False
    min: str = ""
    max: str = ""
    step: str = ""
    minlength: int = 0
    maxlength: int = 0  # 0: no limit
    pattern: str = ""
    accept: str = ""
    autocomplete: str = ""
    inputmode: str = ""
    complaint: str = ""  # the error message shown for this field


# The texts of a Field that are its element's attributes, as they stand.
FIELD_ATTRIBUTES = "name id placeholder min max step pattern accept autocomplete inputmode".split()  # noqa: SIM905


class Button(msgspec.Struct, frozen=True, omit_defaults=True):
    """One way to submit a form, with formaction, formmethod and formenctype already applied."""

    action: str
    method: str
    enctype: str
    control: Control
    name: str = ""
    value: str = ""
    image: bool = False
    position: int | None = None  # the index of the field that follows it, if one does
    awaits_script: bool = False  # as it stands, it leads nowhere: a script aims it, or only reads its fields


class Form(msgspec.Struct, frozen=True, omit_defaults=True):
    fields: tuple[Field, ...]
    buttons: tuple[Button, ...]  # never empty: a form with no button gets one with no name and no label
    charset: str = "utf-8"
    headers: tuple[tuple[str, str], ...] = ()  # the page's anti-CSRF header, if no field has a token


class Found(msgspec.Struct, frozen=True, omit_defaults=True):
    hints: tuple[Hint, ...] = ()
    forms: tuple[Form, ...] = ()
    complaints: tuple[str, ...] = ()  # error messages on the page that belong to no one field
    scripted: bool = False  # a browser would run script in this document
    parts: tuple[int, ...] = ()  # a digest of each kind of thing to operate, if a tab may follow
    # These two are there only under Policy.page_text.
    text: str = ""  # the title, a line break, and what the page shows
    scripts: int = 0  # a digest of its scripts
    unread: str = ""  # why a part of it was not searched
    asks_password: bool = False  # one of its forms has a password field
    records: tuple[Identifiers, ...] | None = None  # the first few, if the answer is a JSON list or record
    bodies: dict[str, bytes] = {}  # by method: what a write to the address of this JSON answer could send
