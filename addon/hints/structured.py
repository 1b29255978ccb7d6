"""Hints in JSON and YAML: API descriptions, source maps, and URLs in plain data."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from addon.hints import graphql_api, openapi, plain, script
from addon.hints.collector import Collector
from addon.hints.controls import control_in_code, given_link
from addon.hints.listed_records import listed_records, write_bodies
from addon.hints.response import Response
from addon.hints.vocabulary import METHODS, fill_placeholders, says
from addon.protocol.page_model import Hint

_ANTI_HIJACKING_PREFIX = re.compile(r"\)\]\}',?|while\s*\(1\);|for\s*\(;;\);")
_YAML_API = re.compile(r"""^["']?(openapi|swagger)["']?\s*:""", re.M)
_JSON_API = re.compile(r"""\s*\{.{0,4000}?"(openapi|swagger)"\s*:\s*"\d""", re.S)
_HREF = re.compile(r"""<(?:a|i?frame)\s(?>[^<>]*?(?:href|src)=["']([^"']+)["'])[^<>]*>[^<]*""")
_NAMING_KEYS = ("rel", "name", "title", "label", "text", "action")


def read_json(response: Response, found: Collector) -> None:
    prefix = _ANTI_HIJACKING_PREFIX.match(response.text)
    text = response.text[prefix.end() :] if prefix else response.text
    try:
        document = msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        if _JSON_API.match(text):
            found.unread = _invalid("JSON", error)
        plain.read_prose(text.replace("\\/", "/"), "text", found)
        return
    top = document if isinstance(document, dict) else {}
    if openapi.is_description(top):
        openapi.read_description(top, found)
    elif "mappings" in top and "sources" in top:
        _read_source_map(top, response, found)
    elif isinstance(top.get("data"), dict) and "__schema" in top["data"]:
        for hint in graphql_api.operations(response.url.partition("?")[0], top["data"]):
            found.add(hint)
    else:
        if 200 <= response.status < 300:
            found.records, found.bodies = listed_records(document), write_bodies(document, len(text))
        _read_data(document, found)


def read_yaml(response: Response, found: Collector) -> None:
    if response.text.lstrip().startswith("{"):
        read_json(response, found)
    elif _YAML_API.search(response.text):
        from addon.hints.yaml_documents import load_yaml

        try:
            openapi.read_description(load_yaml(response.text), found)
        except ValueError as error:
            found.unread = _invalid("YAML", error)
            plain.read_prose(response.text, "text", found)
    else:
        plain.read_prose(response.text, "text", found)


def _invalid(language: str, error: ValueError | msgspec.DecodeError) -> str:
    return f"it is an API description in invalid {language} ({error}), so its operations were not read"


def read_text(response: Response, found: Collector) -> None:
    """Servers send JSON and YAML as text/plain too."""
    (read_json if response.text.lstrip().startswith("[") else read_yaml)(response, found)


def read_embedded_json(text: str, found: Collector) -> None:
    with suppress(ValueError, RecursionError):
        _read_data(msgspec.json.decode(text), found)


def _read_source_map(source_map: dict[str, Any], response: Response, found: Collector) -> None:
    for name, code in zip(source_map["sources"], source_map.get("sourcesContent") or (), strict=False):
        if code and not says("vendor_source", name or ""):
            script.read_code(code, response, found, "sourcemap")


def _read_data(document: object, found: Collector) -> None:
    pending: list[tuple[str, str, dict[str, Any], object]] = [("", "", {}, document)]
    while pending:
        outer_key, key, owner, value = pending.pop()
        if isinstance(value, dict):
            pending += [(key, name, value, item) for name, item in reversed(value.items())]
        elif isinstance(value, list):
            pending += [(outer_key, key, {}, item) for item in reversed(value)]
        elif isinstance(value, str) and ("/" in value or "?" in value or "." in value):
            _read_string(value, f"{outer_key} {key}".strip(), owner, found)


def _read_string(text: str, keys: str, owner: dict[str, Any], found: Collector) -> None:
    if " " in text:
        for link in _HREF.finditer(text):
            found.mention(link[1], "json", control_in_code(link[0][:400]))
        plain.read_prose(text, "json", found)
        return
    reference = fill_placeholders(text) if "{" in text or "/:" in text else text
    if plain.looks_like_url(reference) or (says("url_name", keys) and re.match(r"[\w.-]*[/?]\w", reference)):
        # {"rel": "delete", "href": ...} and {"delete_url": ...} say what the URL does.
        names = (owner[key][:100] for key in _NAMING_KEYS if isinstance(owner.get(key), str))
        control = given_link(keys, "\n".join(names))
        method = str(owner.get("method", "GET")).upper()
        if method != "GET" and method in METHODS:
            found.add(Hint(reference, "json", "data", method, control=control, guessed=True))
        else:
            found.mention(reference, "json", control)
