"""Tells API descriptions from captures, and loads them and the files that they refer to."""

import json
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote, urlsplit

from addon.hints.openapi import is_description
from addon.imports.postman import is_collection, is_environment
from dedup import FormatError
from dedup.formats import detect_format

_JSON_SIGNS = re.compile(rb'(?<!\\)"(?:openapi|swagger|_postman_\w+|item|values|requests)"\s*:')
_YAML_SIGNS = re.compile(rb"""^(?:\xef\xbb\xbf)? *["']?(?:openapi|swagger|item|values)["']? *:(?!//)""", re.M)
_SUFFIXES = (".json", ".yaml", ".yml")
_OPENING = 1 << 20


def load_description(file: BinaryIO) -> Any:
    """An OpenAPI or Postman document. For a capture it is None, and the file is back at its start."""
    data = b"" if _is_capture(file) else file.read()
    file.seek(0)
    is_json = detect_format(data) == "jsonl"
    if not (_JSON_SIGNS if is_json else _YAML_SIGNS).search(data):
        return None
    try:
        document = _parse(data)
    except UnicodeError:
        raise FormatError("not UTF-8 text. Save it as UTF-8") from None
    except ValueError as error:
        raise FormatError(f"not valid {'JSON' if is_json else 'YAML'}: {error}") from None
    top = document if isinstance(document, dict) else {}
    for each in (top, top.get("collection"), top.get("environment")):  # as Postman's API wraps them
        if is_description(each) or is_collection(each) or is_environment(each):
            return each
    if "requests" in top:
        raise FormatError("a Postman collection of format 1. Export it again as v2.1")
    raise FormatError("an API description with no `paths`, or none at all")


def _is_capture(file: BinaryIO) -> bool:
    """Decided by the opening alone, since a capture may have gigabytes."""
    opening = file.read(_OPENING)
    file.seek(0)
    if (form := detect_format(opening)) != "jsonl":
        return form != "urls" or opening[:1].isdigit()  # a flow file starts with a length
    with suppress(ValueError, RecursionError):
        first = next(line for line in file if line.strip(b"\xef\xbb\xbf \t\r\n"))
        file.seek(0)
        return bool({"request", "url", "endpoint"} & set(json.loads(first.decode("utf-8-sig", "replace"))))
    return False


def _parse(data: bytes) -> Any:
    text = data.decode("utf-8-sig")
    if not text.lstrip().startswith("{"):
        from addon.hints.yaml_documents import load_yaml

        return load_yaml(text)
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


class Neighbours:
    """The JSON and YAML files in a description's folder and below it.

    Somebody else wrote the description, and what it refers to may be sent. So no other file is read.
    """

    def __init__(self, description: Path | None) -> None:
        self._folder = description and description.resolve().parent
        self._loaded: dict[Path, object] = {}
        self.refused: dict[str, str] = {}  # each file that was not read, and why

    def __call__(self, name: str) -> object:
        try:
            path = self._locate(name)
            if path not in self._loaded:
                self._loaded[path] = None
                document = _parse(path.read_bytes())
                _rebase(document, name)
                self._loaded[path] = document
            return self._loaded[path]
        except (OSError, ValueError, RuntimeError) as error:
            self.refused[name] = getattr(error, "strerror", None) or str(error)
            return None

    def _locate(self, name: str) -> Path:
        if urlsplit(name).scheme or name.startswith("//"):
            raise ValueError("an import fetches nothing")
        if not self._folder:
            raise ValueError("standard input has no folder")
        path = (self._folder / unquote(name)).resolve()
        if not path.is_relative_to(self._folder):
            raise ValueError("it is outside the description's folder")
        hidden = any(part.startswith(".") for part in path.relative_to(self._folder).parts)
        if hidden or path.suffix.lower() not in _SUFFIXES or (path.exists() and not path.is_file()):
            raise ValueError("it is hidden, or is no JSON or YAML file")
        return path


def _rebase(document: object, name: str) -> None:
    """Makes the references in the file with this name relative to the description, as its own are."""
    pending, seen = [document], set()
    while pending:
        if not isinstance(node := pending.pop(), dict | list) or id(node) in seen:
            continue
        seen.add(id(node))
        pending += node.values() if isinstance(node, dict) else node
        if isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
            if reference.startswith("#"):
                node["$ref"] = name + reference
            elif not urlsplit(reference).scheme:
                node["$ref"] = posixpath.join(posixpath.dirname(name), reference)
