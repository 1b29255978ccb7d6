"""One request for each item of a Postman collection, in format 2.0 or 2.1."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import msgspec

from addon.hints.controls import control_in_code
from addon.hints.openapi import DescribedRequest
from addon.hints.samples import SampleFile, as_body, as_text, form_body
from addon.hints.schemas import Json
from addon.hints.vocabulary import sample_for
from addon.protocol.page_model import Hint
from dedup.formats import MALFORMED
from dedup.request import Headers, header_value
from dedup.urls import split_url
from dedup.vocabulary import auth_headers

_VARIABLE = re.compile(r"\{\{([^{}]+)\}\}")
_PATH_VARIABLE = re.compile(r"(?<=/):([A-Za-z_][\w-]*)")
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LANGUAGES = {
    "json": "application/json",
    "xml": "application/xml",
    "html": "text/html",
    "javascript": "application/javascript",
}
_SET_BY_THE_CLIENT = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
_MAX_SUBSTITUTIONS = 10_000  # in one text: variables that hold each other can multiply without end
_MAX_NESTING = 8


def is_collection(document: object) -> bool:
    return isinstance(document, dict) and isinstance(document.get("item"), list)


def is_environment(document: object) -> bool:
    return isinstance(document, dict) and isinstance(document.get("values"), list)


def variables_of(listed: Any) -> dict[str, str]:
    """Postman exports a secret with an empty value, which therefore counts as none."""
    return {key: value for key, value in _pairs(listed) if value}


def _enabled(listed: Any) -> Iterator[Json]:
    entries = (each for each in listed or () if isinstance(each, dict))
    return (each for each in entries if not each.get("disabled") and each.get("enabled", True))


def _pairs(listed: Any) -> list[tuple[str, str]]:
    named = ((each.get("key") or each.get("id"), each.get("value")) for each in _enabled(listed))
    return [(str(key), "" if value is None else as_text(value)) for key, value in named if key]


class Collection:
    def __init__(self, document: Json, given: Mapping[str, str]) -> None:
        """`given` are the variables of the user and of environments, which outrank the collection's."""
        self._document, self._given = document, given
        self.unset: set[str] = set()  # the variables that had no value
        self.unknown_auth: set[str] = set()

    def requests(self, problems: list[str]) -> Iterator[tuple[DescribedRequest, DescribedRequest]]:
        """Each request, and the same without the collection's credentials."""
        pending: list[tuple[Any, dict[str, str], Any]] = [(self._document, {}, None)]
        while pending:
            item, variables, auth = pending.pop()
            try:
                variables, auth = variables | variables_of(item.get("variable")), _auth_of(item, auth)
                pending += [(each, variables, auth) for each in reversed(item.get("item") or ())]
                if "item" not in item:
                    request = _Request(item, variables | dict(self._given), self)
                    yield request.described(auth, signed=True), request.described(auth, signed=False)
            except MALFORMED as error:
                name = item.get("name") if isinstance(item, dict) else item
                problems.append(f"item {str(name)[:80]!r} is not a valid request: {error!r}")


def _auth_of(holder: Json, inherited: Any) -> Any:
    own = holder.get("auth")
    return own if own and own.get("type") != "inherit" else inherited


class _Request:
    def __init__(self, item: Json, variables: dict[str, str], collection: Collection) -> None:
        request = item["request"]
        self._fields: Json = {"url": request} if isinstance(request, str) else request
        self._name = str(item.get("name") or "")
        self._variables, self._collection = variables, collection
        self._substitutions = 0

    def described(self, inherited_auth: Any, signed: bool) -> DescribedRequest:
        server, target = self._url()
        auth_pairs, auth_query = self._auth(_auth_of(self._fields, inherited_auth)) if signed else ((), "")
        target += auth_query and ("&" if "?" in target else "?") + auth_query
        headers = self._headers(signed)
        typed, body = self._body(header_value(headers, "content-type"))
        replaced = {name.lower() for name, _ in (*typed, *auth_pairs)}
        headers = (*(pair for pair in headers if pair[0].lower() not in replaced), *typed, *auth_pairs)
        method = self._fill(self._fields.get("method") or "GET").strip().upper()
        if method in ("GET", "HEAD") and body:  # Postman keeps the body of an earlier method, unsent
            headers, body = tuple(pair for pair in headers if pair not in typed), b""
        control = control_in_code("", self._name)
        return DescribedRequest([server], Hint(target, "postman", "data", method, headers, body, control))

    def _fill(self, text: str, samples: bool = True, depth: int = 0) -> str:
        """Puts in the variables. One with no value gets a sample or, without `samples`, stays as it is."""

        def value(match: re.Match[str]) -> str:
            self._substitutions += 1
            if self._substitutions > _MAX_SUBSTITUTIONS:
                raise ValueError("its variables never end")
            name = match[1].strip()
            if name in self._variables and depth < _MAX_NESTING:
                return self._fill(self._variables[name], samples, depth + 1)
            if not name.startswith("$"):  # as $guid and $randomEmail do, which Postman makes up too
                self._collection.unset.add(name)
            return sample_for(name.removeprefix("$")) if samples else match[0]

        return _VARIABLE.sub(value, text)

    def _secret(self, text: str) -> str:
        """Empty if a part has no value: a sample in its place could lock an account."""
        filled = self._fill(text, samples=False)
        return "" if _VARIABLE.search(filled) else filled

    def _url(self) -> tuple[str, str]:
        """The server, with the variables that have no value still in it, and what follows it."""
        url = self._fields["url"]
        text = (url if isinstance(url, str) else _url_text(url)).strip().partition("#")[0]
        start = split_url(text)[0]
        leading = _VARIABLE.match(start)
        if leading and "://" not in start and start[leading.end() :][:1].isalpha():
            start = leading[0]  # {{base}}users, where the variable ends with a slash
        server = self._fill(start, samples=False)
        given = {} if isinstance(url, str) else variables_of(url.get("variable"))
        path, mark, query = text.removeprefix(start).partition("?")
        path = _PATH_VARIABLE.sub(lambda name: given.get(name[1]) or sample_for(name[1]), path)
        target = "/" + self._fill(path).removeprefix("/") + mark + self._fill(query)
        server = server if not server or "://" in server or "{{" in server else f"http://{server}"
        return server, target.replace("#", "%23") if path or query else ""

    def _headers(self, signed: bool) -> Headers:
        listed = self._fields.get("header")
        if isinstance(listed, str):
            listed = [
                dict(zip(("key", "value"), line.split(":", 1), strict=False)) for line in listed.split("\n")
            ]
        headers = []
        for name, value in ((self._fill(name).strip(), value.strip()) for name, value in _pairs(listed)):
            if auth_headers([(name, value)]) or name.lower() == "cookie":
                headers += [(name, secret)] if signed and (secret := self._secret(value)) else []
            elif name.lower() not in _SET_BY_THE_CLIENT:
                headers.append((name, self._fill(value)))
        return tuple(headers)

    def _auth(self, auth: Any) -> tuple[Headers, str]:
        """The headers and the query that sign the request."""
        kind = auth.get("type") if auth else "noauth"
        listed = auth.get(kind) if auth else None
        pairs = listed.items() if isinstance(listed, dict) else _pairs(listed)  # 2.0 has an object
        given = {key: self._secret(as_text(value)) for key, value in pairs if value}
        match kind, given:
            case ("bearer", {"token": token}) | ("oauth2", {"accessToken": token}) if token:
                return (("Authorization", f"Bearer {token}"),), ""
            case "basic", {"username": name} if name and given.get("password") != "":
                credentials = f"{name}:{given.get('password', '')}".encode()
                return (("Authorization", f"Basic {b64encode(credentials).decode()}"),), ""
            case "apikey", {"key": name, "value": key} if name and key:
                return (
                    ((), f"{quote(name)}={quote(key)}")
                    if given.get("in") == "query"
                    else (((name, key),), "")
                )
        if kind not in ("noauth", "bearer", "basic", "apikey"):
            self._collection.unknown_auth.add(str(kind))
        return (), ""

    def _body(self, declared_type: str) -> tuple[Headers, bytes]:
        """A file that the collection names is never read: a sample stands for it."""
        body = self._fields.get("body") or {}
        mode = body.get("mode")
        if body.get("disabled") or not (content := body.get(mode)):
            return (), b""
        if mode == "raw":
            language = ((body.get("options") or {}).get("raw") or {}).get("language")
            media_type = declared_type or _LANGUAGES.get(language or "", "text/plain")
            return as_body(self._fill(_uncommented(content) if "json" in media_type else content), media_type)
        if mode == "graphql":
            request, variables = {"query": self._fill(content["query"])}, content.get("variables")
            with suppress(ValueError):
                request["variables"] = msgspec.json.decode(self._fill(as_text(variables or "")))
            return as_body(request, "application/json")
        if mode == "file":
            return as_body(
                content.get("content") or SampleFile(), declared_type or "application/octet-stream"
            )
        if mode not in ("urlencoded", "formdata"):
            raise ValueError(f"its body has the unknown mode {mode}")
        fields: list[tuple[str, object]] = [
            (self._fill(name), SampleFile() if each.get("type") == "file" else self._fill(value))
            for each in _enabled(content)
            for name, value in _pairs([each])
        ]
        return form_body(fields, multipart=mode == "formdata")


def _uncommented(json: str) -> str:
    """Postman allows comments in JSON, and takes them out as it sends."""
    return _COMMENT.sub(lambda match: match[1] or "", json)


def _url_text(url: Json) -> str:
    """Postman sends what the parts say. `raw` is only what it shows."""

    def joined(parts: Any, separator: str) -> str:
        pieces = [parts] if isinstance(parts, str) else parts or ()
        return separator.join(each["value"] if isinstance(each, dict) else str(each) for each in pieces)

    if not url.get("host"):
        return str(url["raw"])
    text = (f"{url['protocol']}://" if url.get("protocol") else "") + joined(url["host"], ".")
    text += f":{url['port']}" if url.get("port") else ""
    text += "/" + joined(url["path"], "/").removeprefix("/") if url.get("path") else ""
    if "query" not in url:
        return text + "".join(str(url.get("raw", "")).partition("?")[1:])
    query = "&".join(
        f"{name}={value.replace('&', '%26').replace('#', '%23')}" for name, value in _pairs(url["query"])
    )
    return f"{text}?{query}" if query else text
