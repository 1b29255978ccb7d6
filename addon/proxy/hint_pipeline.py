"""Searches responses to the explorer for hints, at once or later, and reports each hint once."""

from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from addon.hints import find
from addon.hints.page_parts import is_shell, page_parts
from addon.hints.page_text import script_digest, text_of
from addon.hints.response import Response
from addon.protocol import limits
from addon.protocol.events import LateHints
from addon.protocol.page_model import Found, Hint
from addon.protocol.policy import Policy
from addon.protocol.records import Gap
from addon.proxy.explorer_flow import ExplorerFlow
from addon.proxy.extractor_process import ExtractorProcess, Page
from addon.proxy.flow_state import FlowResult

_REMEMBERED_PAGES = 256
_REMEMBERED_HINTS = 2_000_000
_NOTHING = Found()


@lru_cache(maxsize=256)
def _is_code(content_type: str) -> bool:
    return content_type.endswith(("script", "/css"))


class HintPipeline:
    def __init__(
        self, reader: ExtractorProcess, send: Callable[[LateHints], None], note: Callable[[Gap], object]
    ) -> None:
        self._policy = Policy()
        self._note = note
        self._reader = reader
        self._send = send
        self._reported: set[int] = set()
        self._read_late: set[int] = set()
        self._recent: dict[int, Found] = {}  # a tab mostly loads what the HTTP client has just read

    def read(self, state: ExplorerFlow, answer: FlowResult) -> Found:
        page = Page(state.request.url, answer.status, answer.headers, answer.body, _referrer(state))
        html = "html" in answer.content_type
        code = not html and (state.asset or _is_code(answer.content_type))
        # With no tab to follow, only a reading at once can give the explorer a page's forms.
        needs_forms = html and not (state.by_browser or self._policy.page_cache)
        largest = limits.READ_FOR_FORMS if needs_forms else limits.READ_INLINE
        if needs_forms and len(answer.body) > largest:
            self._note(Gap("limit", page.url, f"it is over {largest >> 20} MiB, so its forms need a browser"))
        parts = page_parts(answer.body) if html and not (state.by_browser or needs_forms) else ()
        shell = bool(parts) and is_shell(answer.body)
        if not answer.body or not (code or len(answer.body) > largest):
            if (found := self._read_now(page, answer)).unread:
                self._note(Gap("limit", page.url, found.unread))
            forms = () if state.by_browser else found.forms
            return replace(
                found, hints=self._unreported(found.hints), forms=forms, parts=parts, is_shell=shell
            )
        # A script says the same under every cache-buster.
        key = hash((page.url.partition("?")[0], page.body))
        if key not in self._read_late:
            self._read_late.add(key)
            self._reader.submit(page, self._report_late)
        # It is unread, so a tab had better look at it.
        return Found(scripted=True, parts=parts, is_shell=shell) if html else _NOTHING

    def arm(self, policy: Policy) -> None:
        self._policy = policy
        self._read_late.clear()

    def _read_now(self, page: Page, answer: FlowResult) -> Found:
        key = hash((page.url, page.status, answer.named.get("location"), page.body))
        if key not in self._recent:
            if len(self._recent) >= _REMEMBERED_PAGES:
                del self._recent[next(iter(self._recent))]
            self._recent[key] = find(page.url, page.status, page.headers, page.body, page.referrer)
        return self._recent[key]

    def _unreported(self, hints: tuple[Hint, ...]) -> tuple[Hint, ...]:
        if self._policy.repeat_hints:
            return hints
        if len(self._reported) > _REMEMBERED_HINTS:
            self._reported.clear()
        fresh = tuple(hint for hint in hints if hash(hint) not in self._reported)
        self._reported.update(map(hash, fresh))
        return fresh

    def _report_late(self, url: str, hints: tuple[Hint, ...]) -> None:
        if fresh := self._unreported(hints):
            self._send(LateHints(url, fresh))


def with_text(found: Found, url: str, answer: FlowResult, length: int) -> Found:
    text = text_of(Response(url, answer.status, answer.headers, answer.body))
    return replace(found, text=text[:length], scripts=script_digest(answer.body) if found.scripted else 0)


def _referrer(state: ExplorerFlow) -> str:
    return "" if state.navigation else state.cause.page or state.request.header("referer")
