"""The request that a browser would send for a form."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote_plus

from addon.protocol.page_model import Button, Field, Form
from dedup.multipart import Part, encode_multipart
from dedup.request import Request
from explorer.forms.values import Upload, Value

_NO_FILE = Upload("", "application/octet-stream", b"")


def submission(form: Form, values: Sequence[Value], button: Button) -> Request:
    charset = "utf-8" if form.charset.lower().startswith("utf-16") else form.charset
    entries = list(_entries(form, values, button))

    def encoded(value: str | Upload) -> bytes:
        text = value.name if isinstance(value, Upload) else value
        return re.sub(r"\r\n?|\n", "\r\n", text).encode(charset, "xmlcharrefreplace")

    def escaped(value: str | Upload) -> str:
        return quote_plus(encoded(value), safe="*").replace("~", "%7E")

    query = "&".join(f"{escaped(name)}={escaped(value)}" for name, value in entries)
    url = button.action.partition("#")[0]
    if button.method.upper() == "GET":
        return Request("GET", url.partition("?")[0] + (query and f"?{query}"))
    content_type, body = button.enctype, query.encode()
    if content_type == "multipart/form-data":
        parts: list[Part] = [
            (name, value.content, value.name, value.content_type)
            if isinstance(value, Upload)
            else (name, encoded(value), None, "")
            for name, value in entries
        ]
        content_type, body = encode_multipart(parts, charset)
    elif content_type == "text/plain":
        body = b"".join(encoded(name) + b"=" + encoded(value) + b"\r\n" for name, value in entries)
    return Request(button.method.upper(), url, (("Content-Type", content_type), *form.headers), body)


def _entries(form: Form, values: Sequence[Value], button: Button) -> Iterator[tuple[str, str | Upload]]:
    pairs = list(zip(form.fields, values, strict=True))
    pressed = {field.name for field, value in pairs if field.kind == "radio" and value is True}
    for position, (field, value) in enumerate(pairs):
        if position == button.position:
            yield from _submitter(button)
        if not field.name or (field.kind == "radio" and value is None and field.name in pressed):
            continue
        if field.kind == "hidden" and field.name.lower() == "_charset_":
            yield field.name, form.charset.upper()
        else:
            yield from ((field.name, sent) for sent in _sent(field, value))
    if button.position is None:
        yield from _submitter(button)


def _submitter(button: Button) -> Iterator[tuple[str, str]]:
    if button.image:
        yield from ((f"{button.name}.{axis}".lstrip("."), "1") for axis in "xy")
    elif button.name:
        yield button.name, button.value


def _sent(field: Field, value: Value) -> list[str | Upload]:
    if field.kind in ("checkbox", "radio"):
        return [field.value] if (field.checked if value is None else value) else []
    if isinstance(value, str | Upload):
        return [value]
    if field.kind == "file":
        return [_NO_FILE]
    if field.kind == "select" and (field.multiple or not field.options):
        return [option.value for option in field.options if option.selected]
    return [field.value]
