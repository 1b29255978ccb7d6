"""The user's own traffic: recorded, and never held or changed."""

from collections import deque
from dataclasses import replace

from mitmproxy import http

from addon.guard import risk_of
from addon.protocol import limits
from addon.protocol.policy import Policy
from addon.proxy.extractor_process import ExtractorProcess, Page
from addon.proxy.flow_state import FlowResult, FlowState, FlowTracker, socket_message
from addon.proxy.flows import is_readable, plain_request
from addon.proxy.framing import is_whole_page
from addon.proxy.http_auth import SIGNED
from addon.scope.assets import asset_of, is_preflight
from addon.scope.manual_scope import OpenedSites
from addon.scope.patterns import Patterns
from addon.scope.rules import Scope
from addon.storage.recorder import Forwarder, Recorder
from dedup import Request


class ManualTraffic(FlowTracker[FlowState]):
    def __init__(self, recorder: Recorder | Forwarder, reader: ExtractorProcess) -> None:
        super().__init__(recorder)
        self._reader = reader
        self._opened = OpenedSites()
        self._arrived: deque[http.HTTPFlow] = deque()
        self._ended: deque[http.HTTPFlow] = deque()
        self._read_assets: set[int] = set()
        self._copies: dict[str, bytearray] = {}  # of responses that are streaming through
        self.configure(Policy())

    def configure(self, policy: Policy, strict: bool = False) -> None:
        """What is in the policy's scope is logged; unless `strict`, so are the sites that the user opens."""
        self._scope, self._strict = Scope(policy), strict
        self._excluded = Patterns(policy.exclude)

    # Nobody waits for our verdict here, so hooks only take note. The work costs half as much in batches.

    def request(self, flow: http.HTTPFlow) -> None:
        self._arrived.append(flow)

    def response(self, flow: http.HTTPFlow) -> None:
        self._ended.append(flow)

    error = response

    def record_unanswered(self, patience: float) -> None:
        self._catch_up()
        super().record_unanswered(patience)

    def _catch_up(self) -> None:
        while self._arrived:
            self._admit(self._arrived.popleft())
        while self._ended:
            flow = self._ended.popleft()
            if flow.error:
                super().error(flow)
            else:
                super().response(flow)

    def _admit(self, flow: http.HTTPFlow) -> None:
        request = plain_request(flow.request)
        if flow.metadata.get(SIGNED):
            request = replace(
                request, headers=tuple(h for h in request.headers if h[0].lower() != "authorization")
            )
        if self._covers(request) and not is_preflight(request):
            state = self._waiting[flow.id] = FlowState(flow, request, started=flow.request.timestamp_start)
            if asset_of(request):
                state.asset, state.navigation = True, request.header("accept").startswith("text/html")
            else:
                state.risk, state.rule, state.reason = risk_of(request)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        """Whatever may be long streams through, so that the user never waits for us."""
        assert flow.response
        length = flow.response.headers.get("content-length", "")
        if length.isdecimal() and int(length) <= limits.READ_INLINE:
            return
        flow.response.stream = True
        self._catch_up()
        if flow.id not in self._waiting:
            return
        if not is_readable(flow.request.url, FlowResult.of(flow.response, None).content_type):
            self.response(flow)
            return
        copy = self._copies[flow.id] = bytearray()

        def keep(chunk: bytes) -> bytes:
            copy.extend(chunk[: limits.BODY - len(copy)])
            return chunk

        flow.response.stream = keep

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        assert flow.websocket
        self._catch_up()
        message = flow.websocket.messages[-1]
        del flow.websocket.messages[:-1]  # mitmproxy would keep them all
        if message.from_client and self._covers(handshake := plain_request(flow.request)):
            request = socket_message(handshake, message.content)
            state = FlowState(flow, request)
            state.risk, state.rule, state.reason = risk_of(request)
            self._record(state, FlowResult("delivered"))

    def _covers(self, request: Request) -> bool:
        if len(request.url) > limits.URL_LENGTH or len(request.body) > limits.BODY:
            return False
        if not self._strict and self._opened.covers(request):
            return not (self._excluded and self._excluded.find(request.url))
        return self._scope.contains(request.url)

    def _conclude(self, state: FlowState, answer: FlowResult) -> None:
        if (copy := self._copies.pop(state.flow.id, None)) and state.flow.response:
            copied = FlowResult.of(state.flow.response, bytes(copy))
            answer = copied if answer.outcome == "delivered" or is_whole_page(copied.body) else answer
        self._record(state, answer)
        if (
            answer.body
            and is_readable(state.request.url, answer.content_type)
            and self._is_unread(state, answer)
        ):
            page = Page(
                state.request.url, answer.status, answer.headers, answer.body, state.request.header("referer")
            )
            self._reader.submit(page, self._recorder.add_hints)

    def _is_unread(self, state: FlowState, answer: FlowResult) -> bool:
        if not state.asset:
            return state.novel
        unread = hash(answer.body) not in self._read_assets
        self._read_assets.add(hash(answer.body))
        return unread
