"""Leaves out cookies, tokens and passwords: by name, value and origin, and wherever a known one recurs."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any
from urllib.parse import quote, quote_plus, unquote

import msgspec

from addon.findings import is_secret, looks_random, matcher, names_secret
from addon.protocol.records import Entry
from addon.storage.store import Store
from dedup.bodies import multipart_boundary
from dedup.request import Headers, Request
from dedup.vocabulary import Topics, load_toml
from explorer.report.tokens import Tokens

MASK = "REDACTED"

_SECRETS = Topics(load_toml(__package__, "secrets.toml"))
_SHORTEST_KNOWN = 4  # a shorter value would blot out ordinary text
_DEEPEST = 3  # of URLs inside URLs

# Quantifiers are possessive and anchored at a word's start, which keeps the time linear.
_TOKEN = re.compile(r"(?<![\w-])[\w-]{8,}+")
# It passes over URLs, whose slashes would make them look like base64.
_BASE64 = re.compile(r"(?<![\w+/-])(?:(?P<url>https?://\S++)|[\w+][\w+/-]{15,}+={0,2})", re.ASCII)
_PART_NAME = re.compile(r'[;\s]name="?([^"\r\n;]*+)')
_USER_INFO = re.compile(r"(?<=://)[^/\s@?#]++(?=@)")
_COOKIE_VALUE = re.compile(r"(?:(?<=^)|(?<=;))(\s*+(?:[^=;]*+=)?)([^;]*)")
_PAIR = re.compile(r"(?<![\w.%\[\]$:-])([\w.%\[\]$:-]++)=((?<=sessionid=)[\w.!-]++|[^&\s\"'<>]++)")
_QUOTED = r"""(?P<value>(?<=")(?:[^"\\]|\\.)*+|(?<=')[^']*+"""
_NAMED_VALUES = tuple(
    re.compile(pattern, re.S)
    for pattern in (
        # A part of a multipart body.
        r'; ?name="(?P<name>[^"\r\n]*+)"[^\r\n]{0,300}+(?:\r?\n[^\r\n]++){0,5}+'
        r"\r?\n\r?\n(?P<value>.*?)(?=\r?\n--|\Z)",
        # <param name="pin">1</param>, <input name="pin" value="1"> and XML-RPC's members.
        r"""\bname=["'](?P<name>[\w.-]++)["'](?:\s++value=["']|[^<>]{0,200}+>)(?P<value>[^<"']*+)""",
        r"<name>(?P<name>[\w.-]++)</name>\s*+<value>\s*+(?:<\w++>)?(?P<value>[^<]*+)",
        r"<(?P<name>[\w:.-]++)[^<>]*+>(?:<!\[CDATA\[)?(?P<value>[^<]*+)",
        # Attributes, GraphQL arguments and JSON that does not parse.
        rf"""(?<![\w.-])(?P<name>[\w.-]++)["']?\s*+[:=]\s*+["']?{_QUOTED}|\d++)""",
        # The headers of a message protocol, such as STOMP.
        r"(?m)^(?P<name>[\w-]++): ?(?P<value>[^\r\n]++)",
    )
)


def _spellings(value: str) -> set[str]:
    return {value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1]}


def _as_value(secret: str) -> str:
    """A password such as "admin" is masked only as a whole value: masking /admin/ would give it away."""
    return rf"""(?<=[="'>]){secret}(?![\w=]|":)""" if secret.isalpha() else re.escape(secret)


class Verbatim:
    """Masks nothing, for a report that keeps its secrets."""

    def text(self, text: str) -> str:
        return text

    def prose(self, text: str) -> str:
        return text

    def known(self, text: str) -> str:
        return text

    def learn(self, request: Request) -> None:
        pass

    def request(self, request: Request) -> Request:
        return request

    def response_headers(self, headers: Headers) -> Headers:
        return headers

    def setting(self, name: str, value: str) -> str:
        return value


class Redactor(Verbatim):
    """Let it `learn` every request before it masks any text."""

    def __init__(self, settings: dict[str, Any], cookies: Iterable[str]) -> None:
        self._tokens: set[str] = set()
        self._unnamed = Tokens()
        self._given_headers = {line.partition(":")[0].strip().lower() for line in settings.get("header", ())}
        given = set()
        for name, value in settings.items():
            for text in value if isinstance(value, list) else [value]:
                given.update(self._secrets_of_setting(name, str(text)))
        for value in cookies:
            self._learn(value)
        known = {form for value in given if len(value) >= _SHORTEST_KNOWN for form in _spellings(value)}
        self._given = known and re.compile("|".join(map(_as_value, sorted(known, key=len, reverse=True))))
        self._header = cache(self._mask_header)
        self._by_name = cache(self._mask_by_name)
        self._is_token = cache(partial(self._unnamed.holds, ""))

    def learn_origins(self, store: Store, entries: Iterable[Entry], longest_body: int) -> None:
        """Takes note of the tokens that the server handed out. Call it before `learn`."""
        self._unnamed.learn(store, entries, longest_body)
        for value in self._unnamed.values:
            self._learn(value)

    def learn(self, request: Request) -> None:
        """Takes note of a request's tokens, so that they are masked in earlier requests too."""
        self._by_name(request.url)
        self._body(request)
        for header in request.headers:
            self._header(*header)

    def text(self, text: str) -> str:
        return self.known(self._by_name(text))

    def prose(self, text: str) -> str:
        """For what a page or a response says, where a token may stand with no name before it."""
        text = self.text(text)
        for pattern in (_BASE64, _TOKEN):
            text = pattern.sub(
                lambda word: word[0] if word.lastgroup or not self._is_token(word[0]) else MASK, text
            )
        return text

    def response_headers(self, headers: Headers) -> Headers:
        return tuple((name, self._response_header(name, value)) for name, value in headers)

    def request(self, request: Request) -> Request:
        headers = tuple(
            (name, value if _is_plain(name) else self.known(self._header(name, value)))
            for name, value in request.headers
        )
        return Request(request.method, self.text(request.url), headers, self._body(request))

    def setting(self, name: str, value: str) -> str:
        if name == "header":
            return f"{value.partition(':')[0]}: {MASK}"
        if name == "cookie":
            return self._mask_cookies(value)
        if name == "proxy":  # it may lack a scheme
            return re.sub(r"(?<![^/])[^/]*(?=@)", MASK, value, count=1)
        if name == "field" and is_secret(*value.partition("=")[::2]):
            return f"{value.partition('=')[0]}={MASK}"
        return MASK if is_secret(name, value) else self.text(value)

    def _secrets_of_setting(self, name: str, value: str) -> list[str]:
        if name in ("header", "cookie"):
            header, _, value = value.partition(":") if name == "header" else (name, "", value)
            # A cookie's name may look generated too, but it is no secret.
            (self._mask_cookies if header.strip().lower() == "cookie" else self._learn)(value)
            return []
        if name == "field":
            name, _, value = (part.strip() for part in value.partition("="))
        if name in ("basic_auth", "url_credentials"):
            value = value.partition(":")[2]
        return [value] if is_secret(name, value) and any(map(str.isalnum, value)) else []

    def _response_header(self, name: str, value: str) -> str:
        if name.lower() == "set-cookie":
            cookie, mark, flags = value.partition(";")
            return self._mask_cookies(cookie) + mark + flags
        return value if _is_plain(name) else self.known(self._header(name, value))

    def _hides(self, name: str, value: str) -> bool:
        return is_secret(name, value) or self._unnamed.holds(name, value)

    def _learn(self, value: str) -> str:
        self._tokens.update(filter(looks_random, _TOKEN.findall(value) + _TOKEN.findall(unquote(value))))
        return MASK

    def known(self, text: str) -> str:
        """Masks only the secrets that have been learnt."""
        text = self._given.sub(MASK, text) if self._given else text
        if not self._tokens or self._tokens.isdisjoint(_TOKEN.findall(text)):
            return text
        return _TOKEN.sub(lambda token: MASK if token[0] in self._tokens else token[0], text)

    def _mask_cookies(self, header: str) -> str:
        return _COOKIE_VALUE.sub(lambda pair: pair[1] + (pair[2] and self._learn(pair[2])), header)

    def _mask_header(self, name: str, value: str) -> str:
        lower = name.lower()
        if lower == "cookie":
            return self._mask_cookies(value)
        if _is_plain(name):
            return value
        if lower in self._given_headers or is_secret(name, value):
            return self._learn(value)
        if lower in ("referer", "x-requested-with") or "/" in value[:8]:
            return self._by_name(value)
        # Nobody can tell what an application's own header means.
        return _TOKEN.sub(lambda token: MASK if looks_random(token[0]) else token[0], self._by_name(value))

    def _body(self, request: Request) -> bytes:
        text = request.body.decode(errors="surrogateescape")
        if boundary := multipart_boundary(request).decode(errors="replace"):
            # Part by part, so that nothing in one can take the rest with it.
            parts = map(self._mask_part, text.split(f"--{boundary}"))
            return f"--{boundary}".join(parts).encode(errors="surrogateescape")
        is_binary = request.body.decode(errors="ignore") != text or "\0" in text[:-1]
        if is_binary and not request.header("content-type").lower().startswith("multipart/"):
            return MASK.encode()  # nothing can be said about what it holds
        return self.text(text).encode(errors="surrogateescape")

    def _mask_part(self, part: str) -> str:
        head, blank, rest = part.partition("\r\n\r\n" if "\r\n\r\n" in part else "\n\n")
        if not (blank and (name := _PART_NAME.search(head))):
            return self.text(part)
        value = rest.removesuffix("\n").removesuffix("\r")
        masked = self._learn(value) if self._hides(name[1], value) else self.text(value)
        return self.known(head) + blank + masked + rest[len(value) :]

    def _mask_by_name(self, text: str, depth: int = 0) -> str:
        if depth > _DEEPEST:
            return MASK
        # Message protocols put a number before their JSON.
        document = text.lstrip("0123456789 \t\r\n\ufeff")
        if document.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                tree = msgspec.json.decode(document)
                masked = self._mask_tree("", tree, depth)
                return text if masked == tree else text.removesuffix(document) + _json(masked)
        for _, value in matcher("secret").find(text.encode(errors="surrogateescape")):
            text = text.replace(value, MASK)
        if any(sign in text for sign in "\"'<\n "):
            for pattern in _NAMED_VALUES:
                text = pattern.sub(lambda match: self._mask_match(match, depth), text)
        if "@" in text:
            text = _USER_INFO.sub(MASK, text)
        if "=" in text:
            text = _PAIR.sub(lambda pair: f"{pair[1]}={self._mask_value(pair[1], pair[2], depth)}", text)
        if "/" in text and (word := _SECRETS.patterns["path_words"].search(text)):
            text = text[: word.end()] + _TOKEN.sub(self._mask_segment, text[word.end() :])
        return text

    def _mask_segment(self, token: re.Match[str]) -> str:
        is_segment = token.string[token.start() - 1 : token.start()] == "/"
        return (
            self._learn(token[0])
            if is_segment and len(token[0]) >= 16 and looks_random(token[0])
            else token[0]
        )

    def _mask_match(self, match: re.Match[str], depth: int) -> str:
        start, end = (position - match.start() for position in match.span("value"))
        value = match["value"]
        if self._hides(match["name"], value):
            value = self._learn(value)
        elif value.startswith(("{", "[")):
            value = self._mask_by_name(value, depth + 1)
        return match[0][:start] + value + match[0][end:]

    def _mask_value(self, name: str, value: str, depth: int) -> str:
        """A parameter's value may itself be a URL or JSON, percent-encoded."""
        if self._hides(name, value):
            return self._learn(value)
        if "%" not in value and "=" not in value.rstrip("="):
            return value
        plain = unquote(value)
        masked = self.known(self._mask_by_name(plain, depth + 1))
        return (
            value if masked == plain else masked if plain == value else quote(masked, "+", errors="replace")
        )

    def _mask_tree(self, name: str, node: Any, depth: int) -> Any:
        if isinstance(node, list):
            return [self._mask_tree(name, item, depth) for item in node]
        if isinstance(node, dict):
            # All that lies below "credentials" is secret, and so is the value in {"name": "pin", "value": 1}.
            above = name if names_secret(name) else ""
            label = str(node.get("name", node.get("key", "")))
            return {
                key: self._mask_tree(above or (label if key == "value" else key), value, depth)
                for key, value in node.items()
            }
        if node is None or isinstance(node, bool):
            return node
        if self._hides(name, str(node)):
            return self._learn(str(node))
        return self._mask_by_name(node, depth + 1) if isinstance(node, str) else node


@lru_cache(maxsize=256)
def _is_plain(header: str) -> bool:
    return _SECRETS.says("plain_headers", header)


def _json(tree: object) -> str:
    return msgspec.json.encode(tree).decode()
