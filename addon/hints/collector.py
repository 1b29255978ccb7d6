"""Gathers what the extractors find: resolves it, drops repeats, and keeps writes from doubling as reads."""

import logging
import re
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from typing import Literal

import msgspec

from addon.hints import graphql_api
from addon.hints.controls import merged
from addon.hints.response import MAX_BODY, Response
from addon.hints.vocabulary import says
from addon.protocol.cause import Control
from addon.protocol.page_model import Form, Found, Hint, Identifiers
from dedup.references import resolve
from dedup.urls import origin
from dedup.vocabulary import NAMES

Role = Literal["page", "resource", "data"]

MAX_HINTS = 50_000  # as many as one sitemap may list

_GRAPHQL_ENDPOINT = re.compile(r"(https?://[^/]++[^?#]*?/(?:graphql|gql)(?:/v\d+|\.php)?/?)(?:\?|$)")
logger = logging.getLogger(__name__)


class Collector:
    def __init__(self, base: str) -> None:
        self.base = base
        self._origin = origin(base)
        self.charset = "utf-8"  # of query strings and forms
        self.forms: list[Form] = []
        self.complaints: list[str] = []
        self.scripted = False
        self.records: tuple[Identifiers, ...] | None = None
        self.bodies: dict[str, bytes] = {}
        self.token_headers: dict[str, str] = {}  # what the page tells its scripts to send with each write
        self.unread = ""  # why a part of the response was not searched
        self._hints: dict[tuple[str, str, bytes], Hint] = {}
        self._mentions: dict[str, Hint] = {}
        self._graphql_endpoints: set[str] = set()

    def resolve(self, reference: str) -> str:
        return resolve(self.base, reference, self.charset)

    def link(self, reference: str, source: str, role: Role = "page", guessed: bool = False) -> None:
        self.add(Hint(reference, source, role, guessed=guessed))

    def add(self, hint: Hint) -> None:
        """Keep a request that the response spells out. Its URL may be relative."""
        url = self.resolve(hint.url)
        if not url or self._is_full(self._hints):
            return
        key = (hint.method, url, hint.body)
        earlier = self._hints.get(key)
        if earlier is None:
            self._hints[key] = msgspec.structs.replace(hint, url=url)
        elif earlier.control != hint.control or earlier.role != hint.role or earlier.guessed != hint.guessed:
            self._hints[key] = _merged(earlier, hint)

    def mention(self, reference: str, source: str, control: Control | None = None) -> None:
        """Keep a string that looks like a URL, unless something else says how it is requested."""
        url = self.resolve(reference.replace("&amp;", "&"))  # a string that is meant for markup
        if url and not says("noise_url", url) and not self._is_full(self._mentions):
            role: Role = "resource" if says("resource_path", url) else "page"
            hint = Hint(url, source, role, control=control, guessed=True)
            self._mentions[url] = _merged(self._mentions.get(url, hint), hint)

    def _is_full(self, kept: Sized) -> bool:
        if len(kept) >= MAX_HINTS:
            self.unread = f"it has over {MAX_HINTS:,} links, and the rest were left out"
        return len(kept) >= MAX_HINTS

    def note_size(self, response: Response) -> None:
        if len(response.body) >= MAX_BODY:
            self.unread = f"only its first {MAX_BODY >> 20} MiB were read"

    def note_answer(self, response: Response) -> None:
        self.note_size(response)
        if response.status != 404 and graphql_api.is_endpoint_answer(response):
            self._graphql_endpoints.add(response.url.partition("?")[0])

    @contextmanager
    def tolerating_faults(self) -> Iterator[None]:
        """One unreadable part must not cost the rest of a response, nor the response itself."""
        try:
            yield
        except (MemoryError, RecursionError):
            self.unread = "a part of it was too large or too deeply nested to read"
        except Exception:
            logger.debug("Could not read part of %s", self.base, exc_info=True)

    def _with_token(self, hint: Hint) -> Hint:
        if hint.method == "GET" or not self._takes_token(hint.url):
            return hint
        own = {name.lower() for name, _ in hint.headers}
        added = (pair for pair in self.token_headers.items() if pair[0].lower() not in own)
        return msgspec.structs.replace(hint, headers=(*hint.headers, *added))

    def _form_with_token(self, form: Form) -> Form:
        needs_one = all(self._takes_token(button.action) for button in form.buttons)
        if not needs_one or any(NAMES.says("anti_csrf", field.name) for field in form.fields):
            return form
        return msgspec.structs.replace(form, headers=tuple(self.token_headers.items()))

    def _takes_token(self, url: str) -> bool:
        return bool(self.token_headers) and origin(url) == self._origin

    def result(self) -> Found:
        hints = list(map(self._with_token, self._hints.values()))
        if self.scripted:
            hints = [msgspec.structs.replace(hint, scripted=True) if hint.control else hint for hint in hints]
        written = {hint.url for hint in hints if hint.method != "GET"}
        written |= {button.action for form in self.forms for button in form.buttons if button.method != "GET"}
        written |= {url.partition("?")[0] for url in written}
        for url, mention in self._mentions.items():
            if url not in written and ("GET", url, b"") not in self._hints:
                hints.append(mention)
        matches = (
            _GRAPHQL_ENDPOINT.match(hint.url)
            for hint in hints
            if "ql" in hint.url and hint.source != "graphql"
        )
        endpoints = self._graphql_endpoints | {match[1] for match in matches if match}
        hints += map(graphql_api.introspection, sorted(endpoints))
        asks_password = any(field.kind == "password" for form in self.forms for field in form.fields)
        complaints = tuple(dict.fromkeys(self.complaints))
        return Found(
            tuple(hints),
            tuple(map(self._form_with_token, self.forms)),
            complaints,
            self.scripted,
            unread=self.unread,
            asks_password=asks_password,
            records=self.records,
            bodies=self.bodies,
        )


def _merged(first: Hint, second: Hint) -> Hint:
    """One hint with the evidence of both."""
    kept = second if second.role == "page" and first.role != "page" else first
    if first.source == second.source:
        guessed = first.guessed or second.guessed
    else:
        guessed = first.guessed and second.guessed
    return msgspec.structs.replace(
        kept, url=first.url, control=merged(first.control, second.control), guessed=guessed
    )
