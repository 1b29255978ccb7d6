"""One request on its way through the proxy, and what is common to the user's traffic and the explorer's."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from mitmproxy import http

from addon.formats.decoding import decompress, sniffed_type
from addon.protocol import limits
from addon.protocol.cause import Cause
from addon.protocol.events import Failure, Outcome
from addon.protocol.records import Headers, Record
from addon.proxy.compat import CUT_SHORT
from addon.proxy.flows import failure_in, plain_headers
from addon.storage.recorder import Forwarder, Recorder
from dedup import WEBSOCKET, Request
from dedup.structure import asks_password, page_structure


@dataclass(slots=True)
class FlowResult:
    outcome: Outcome
    reason: str = ""
    status: int = 0
    headers: Headers = ()
    named: dict[str, str] = field(default_factory=dict)  # the same headers, by lower-case name
    content_type: str = ""
    body: bytes = b""  # decompressed; empty when it was streamed through
    structure: int | None = None
    failure: Failure = ""
    fragment: "FlowResult | None" = None  # what came of an answer that was cut short

    @classmethod
    def failed(cls, message: str, failure: Failure = "") -> "FlowResult":
        failure = failure or failure_in(message)
        return cls("failed", f"{failure}: {message}" if failure else message, failure=failure)

    @classmethod
    def broken_off(cls, response: http.Response) -> "FlowResult":
        result = cls.failed(f"the server broke off its answer ({response.status_code})", "cut short")
        result.fragment = cls.of(response, response.raw_content)
        return result

    @classmethod
    def of(cls, response: http.Response, content: bytes | None) -> "FlowResult":
        headers = plain_headers(response)
        named = {name.lower(): value for name, value in headers}
        body = content or b""
        if body and "content-encoding" in named:
            body = decompress(body, response.headers["content-encoding"])  # of all such fields
        content_type = sniffed_type(named.get("content-type", ""), body)
        return cls("delivered", "", response.status_code, headers, named, content_type, body)


@dataclass(slots=True)
class FlowState:
    flow: http.HTTPFlow
    request: Request
    cause: Cause | None = None  # None for the user's own traffic
    navigation: bool = False
    asset: bool = False
    logged: bool = True
    risk: str = ""
    rule: str = ""
    reason: str = ""
    evidence: Cause | None = None  # what the guard judged it by
    started: float = field(default_factory=time.time)
    counted: bool = False  # it is in the log already, perhaps without its answer
    novel: bool = False


V = TypeVar("V", bound=FlowState)


def socket_message(handshake: Request, content: bytes) -> Request:
    return Request(WEBSOCKET, "ws" + handshake.url.removeprefix("http"), handshake.headers, content)


def count_stream(limit: int, overflow: Callable[[], None]) -> Callable[[bytes], bytes]:
    """A stream filter that passes everything on, and calls `overflow` once more than `limit` has passed."""

    def count(chunk: bytes) -> bytes:
        nonlocal limit
        limit -= len(chunk)
        if limit < 0:
            overflow()
        return chunk

    return count


class FlowTracker(Generic[V]):
    """Keeps the requests that await an answer, and sees that each is recorded, whatever becomes of it."""

    def __init__(self, recorder: Recorder | Forwarder) -> None:
        self._recorder = recorder
        self._waiting: dict[str, V] = {}

    def response(self, flow: http.HTTPFlow) -> None:
        if flow.response and (state := self._waiting.pop(flow.id, None)):
            self._conclude(state, self._answered(state, flow.response))

    def error(self, flow: http.HTTPFlow) -> None:
        if state := self._waiting.pop(flow.id, None):
            self._conclude(state, self._cut_short(state))

    def record_unanswered(self, patience: float) -> None:
        before = time.time() - patience
        for state in list(self._waiting.values()):
            if not state.flow.live:  # it ended without a hook
                del self._waiting[state.flow.id]
                self._conclude(state, self._cut_short(state))
            elif not state.counted and state.started <= before:
                self._record(state, self._cut_short(state))

    def _conclude(self, state: V, answer: FlowResult) -> None:
        raise NotImplementedError

    def _answered(self, state: V, response: http.Response) -> FlowResult:
        if response.status_code == 407 and state.flow.server_conn.via:
            return FlowResult.failed("the upstream proxy answered 407, and wants other credentials", "proxy")
        return FlowResult.of(response, response.raw_content)

    def _cut_short(self, state: V) -> FlowResult:
        flow = state.flow
        if flow.response and flow.metadata.get(CUT_SHORT):
            return FlowResult.broken_off(flow.response)
        # The server did answer, but the body flows on, went past a limit, or was not waited for.
        if flow.response and (flow.response.stream or flow.error):
            return FlowResult.of(flow.response, None)
        return FlowResult.failed(flow.error.msg if flow.error else "no answer came")

    def _is_wrong_guess(self, state: V, answer: FlowResult) -> bool:
        """Whether it is a wrong guess of ours, and no request of the application's."""
        return False

    def _review(self, record: Record) -> None:
        """Lets the answer correct the verdict, before the record is stored."""

    def _record(self, state: V, answer: FlowResult) -> None:
        if state.asset and state.navigation and answer.content_type == "text/html" and answer.status == 200:
            state.asset = False  # a page after all, such as /wiki/Node.js
        if answer.body and not state.asset and answer.structure is None:
            answer.structure = page_structure(answer.body, answer.content_type)
        if state.asset or not state.logged or (not state.counted and self._is_wrong_guess(state, answer)):
            return
        request, cause = state.request, state.cause
        routed = (
            cause and cause.fragment and state.navigation and request.header("sec-fetch-dest") != "iframe"
        )
        record = Record.of(
            request,
            cause,
            url=f"{request.url}#{cause.fragment}" if cause and routed else request.url,
            time=state.started,
            count=0 if state.counted else 1,
            outcome=answer.outcome,
            risk=state.risk,
            rule=state.rule,
            reason=answer.reason or state.reason,
            evidence=state.evidence,
            status=answer.status,
            content_type=answer.content_type,
            structure=answer.structure,
            response_headers=answer.headers,
            asks_password=asks_password(answer.body, answer.content_type),
            response_body=answer.body[: limits.STORED_BODY] or None,
        )
        self._review(record)
        state.counted = True
        state.novel |= self._recorder.add(record)
