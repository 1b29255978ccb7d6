"""The explorer's traffic: scoped, guarded, throttled, recorded and reported back."""

import time
from collections.abc import Callable
from dataclasses import replace

from mitmproxy import connection, http
from msgspec import structs

from addon.protocol import limits
from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, HostPaused, LateHints, Lender
from addon.protocol.messages import LINK_HOST, Announce, ObeyRobots, SetAuthHeaders, Teach
from addon.protocol.page_model import Found
from addon.protocol.policy import Policy
from addon.protocol.records import Lead, LeadKind, Record
from addon.protocol.tag import Tag, decode_tag
from addon.proxy.auth_headers import AuthHeaders, tokens_in
from addon.proxy.explorer_flow import ExplorerFlow
from addon.proxy.extractor_process import ExtractorProcess
from addon.proxy.flow_state import FlowResult, FlowTracker, count_stream, socket_message
from addon.proxy.flows import is_readable, plain_request
from addon.proxy.framing import is_whole_page
from addon.proxy.gate import Gate
from addon.proxy.hint_pipeline import HintPipeline, with_text
from addon.proxy.http_auth import Authenticator, strongest_scheme
from addon.proxy.judging import Judging
from addon.proxy.page_cache import PageCache
from addon.proxy.provider import Provider
from addon.proxy.refresh_tokens import RefreshTokens
from addon.proxy.robots import Robots, is_robots_file
from addon.proxy.stubs import adapt_for_browser, stub
from addon.proxy.tab_actions import TabActions
from addon.proxy.virtual_host import VirtualHost
from addon.proxy.wrong_guesses import WrongGuesses
from addon.scope.assets import IMAGE, asset_of, is_preflight
from addon.scope.pins import Pins
from addon.scope.ports import BAD_PORTS
from addon.scope.rules import Scope
from addon.storage.recorder import Forwarder, Recorder
from addon.system.throttle import Throttle
from dedup.request import READS, Request, media_type

_BAD_ADDRESS = "the address is private or link-local"


class ExplorerTraffic(FlowTracker[ExplorerFlow]):
    def __init__(
        self,
        recorder: Recorder | Forwarder,
        reader: ExtractorProcess,
        send: Callable[[Exchange | HostPaused | LateHints], None],
        authenticator: Authenticator,
    ) -> None:
        super().__init__(recorder)
        self.gate = Gate()
        self._actions = TabActions()
        self._send = send
        self._authenticator = authenticator
        self._hints = HintPipeline(reader, send, recorder.add)
        self._judging = Judging(recorder, self._actions)
        self._throttle = Throttle(Policy())
        self._foreign_throttle = Throttle(Policy())
        self._robots = Robots()
        self._provider = Provider()
        self._refresh_tokens = RefreshTokens()
        self._wrong_guesses = WrongGuesses()
        self._streams: dict[str, ExplorerFlow] = {}  # answered, but still flowing
        self.arm(Policy())

    def arm(self, policy: Policy) -> None:
        self._scope = Scope(policy)
        self._judging.arm(policy)
        self._throttle.update(policy)
        self._foreign_throttle.update(policy.for_foreign_hosts())
        self._policy = policy
        self._pins = Pins(policy.resolve)
        self._virtual_host = VirtualHost.of(policy)
        self._page_cache = PageCache()
        self._auth = AuthHeaders()
        self._hints.arm(policy)

    def obey(self, command: Announce | ObeyRobots | SetAuthHeaders | Teach) -> None:
        match command:
            case Announce():
                self._actions.note(command)
            case ObeyRobots():
                self._robots.learn(command)
            case SetAuthHeaders(origin, headers):
                self._auth.learn(Request("GET", origin, tuple(headers.items())))
            case Teach(lessons):
                self._recorder.memory.teach(lessons)

    def dry_run(self, request: Request, cause: Cause) -> bool:
        """Returns whether it would be sent."""
        if self._scope.admit(request, cause, True) != "inside" or self._robots.refusal(request.url):
            return False
        added = dict((*self._auth.missing_from(request), *self._policy.headers))
        if basic := self._authenticator.basic_for(request.url):
            added.setdefault("authorization", basic)
        headers = dict(request.headers) | {name.title(): value for name, value in added.items()}
        return self._judging.dry_run(replace(request, headers=tuple(headers.items())), cause)

    async def request(self, flow: http.HTTPFlow) -> None:
        state = ExplorerFlow.of(flow)
        if self._answer_locally(state):
            return
        if state.sign_on and not state.navigation:
            await self._refresh_tokens.prepare(state)
            if flow.response:
                return
        self._waiting[flow.id] = state
        host = flow.request.host
        if not await self._scope.permits_address(host):
            self._stop(state, FlowResult("lead", _BAD_ADDRESS))
            return
        await self._throttle_for(state).acquire(host, self._report_pause if state.by_browser else None)
        state.has_slot, state.sent = True, time.monotonic()
        if self.gate.is_open and flow.id in self._waiting:
            self.gate.clear(flow.client_conn)
            if state.inside and state.relayed != "stranger":
                self._authenticator.begin(flow, state.request.url)
        else:
            self._release(state)
            flow.kill()  # type: ignore[no-untyped-call]

    def _report_pause(self) -> None:
        self._send(HostPaused())

    async def server_connected(self, client: connection.Client, server: connection.Server) -> None:
        """The name was resolved again to connect, and a DNS server may have changed its answer."""
        assert server.address and server.peername
        self.gate.watch(client, server)
        if self.gate.is_direct and not await self._scope.permits_peer(server.address[0], server.peername[0]):
            self.gate.abort(client, server)
            for state in self._waiting.values():
                if state.flow.client_conn is client:
                    state.hung_up, state.logged = FlowResult("lead", _BAD_ADDRESS), False

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        """Text waits for its end, to be read before it goes on. Streams and downloads go on at once."""
        assert flow.response
        if not (state := self._waiting.get(flow.id)):
            return
        self._note_challenge(state, flow.response)
        headers = flow.response.headers
        if (
            is_readable(state.request.url, media_type(headers.get("content-type", "")))
            or flow.response.status_code == 407
        ):
            return
        length = headers.get("content-length", "")
        if not length.isdecimal() or int(length) > limits.READ_INLINE:
            flow.response.stream = count_stream(limits.BODY, lambda: self.gate.cut_off(flow.client_conn))
            self._streams[flow.id] = state
            self.response(flow)

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        assert flow.websocket
        message = flow.websocket.messages[-1]
        del flow.websocket.messages[:-1]  # mitmproxy would keep them all
        if not message.from_client:
            return
        message.dropped = True  # until it is cleared, so that a fault holds it
        if message.is_text and (tag := decode_tag(message.text)):
            flow.metadata["tag"] = tag if self._actions.has_announced(tag) else Tag()
            return
        request = socket_message(plain_request(flow.request), message.content)
        inside = self._scope.contains(request.url)
        tag = flow.metadata.pop("tag", Tag())
        state = ExplorerFlow(flow, request, tag.cause, logged=inside, traffic_id=tag.traffic_id)
        deliver = self._judging.judge(state)
        self._conclude(state, FlowResult("delivered" if deliver else "held"))
        message.dropped = not deliver

    def enforce_deadlines(self) -> None:
        self._streams = {key: state for key, state in self._streams.items() if state.flow.live}
        now = time.monotonic()
        for state in (*self._waiting.values(), *self._streams.values()):
            if state.sent and now - state.sent > limits.SLOT_SECONDS:
                self._release(state)
            if state.sent and now - state.sent > limits.RESPONSE_SECONDS:
                state.hung_up = FlowResult.failed(
                    f"no answer in {limits.RESPONSE_SECONDS} seconds", "timeout"
                )
                self.gate.cut_off(state.flow.client_conn)

    def stop(self) -> None:
        """Ends all traffic until the next policy, so that nothing changes the log once it is compacted."""
        self.gate.disconnect()
        while self._waiting:
            _, state = self._waiting.popitem()
            self._conclude(state, self._cut_short(state))

    def _answer_locally(self, state: ExplorerFlow) -> bool:
        """Gives the flow its response, unless the request may go to the server."""
        flow, request, cause = state.flow, state.request, state.cause
        if len(request.url) > limits.URL_LENGTH:
            self._stop(state, FlowResult("failed", f"the URL is longer than {limits.URL_LENGTH} characters"))
            flow.response = http.Response.make(414)
            return True
        if state.relayed and not self._is_our_own(flow.request):
            self._prepare_relayed(state)
            return False
        asset = asset_of(request)
        embedded = state.by_browser and not state.navigation
        if embedded and asset and asset.stub:
            flow.response = stub(asset, request)
            return True
        if embedded and is_preflight(request):
            state.answer_here()  # a preflight: the request itself is what we judge
            return True
        state.asset = asset is not None
        admission = self._scope.admit(request, cause, state.navigation)
        state.sign_on = self._provider.role_of(state, self._scope, self._policy.marker)
        if state.sign_on == "provider" and admission != "refused":
            admission = "inside" if admission == "inside" else "resource"
        elif (
            admission == "inside"
            and cause.kind not in ("login", "replay")
            and self._provider.owns(request.url)
        ):
            admission = "refused"
        if embedded and admission != "inside" and request.header("accept").startswith("image/"):
            flow.response = stub(IMAGE, request)  # somebody else's picture, or a tracking pixel
            return True
        if admission == "refused" or self._is_our_own(flow.request):
            self._stop(state, FlowResult("lead", "excluded"))
            return True
        if cause.kind != "login" and not state.sign_on and (refusal := self._robots.refusal(request.url)):
            self._stop(state, FlowResult("lead", refusal))
            return True
        if admission == "resource" and embedded and cause.kind != "login" and flow.request.port in BAD_PORTS:
            admission = "lead"  # Chromium would refuse it, had we not opened all ports for the target's sake
        state.inside = admission == "inside" and cause.kind != "external"
        if state.inside:
            state.logged = cause.kind != "probe"
            self._add_headers(state)
        if admission == "lead":
            self._note_lead(state)
            self._stop(state, FlowResult("lead", "out of scope"))
            return True
        if not self._judging.judge(state):
            state.asset = False
            self._stop(state, FlowResult("held"))
            return True
        return self._serve_from_cache(state)

    def _prepare_relayed(self, state: ExplorerFlow) -> None:
        request, state.inside = state.flow.request, True
        if self._virtual_host:
            request.headers.update(
                {name: value for name, value in self._policy.headers if name.lower() == "host"}
            )
            self._virtual_host.show_name(request)
        if state.relayed == "session":
            self._authenticator.add_basic(request, state.request.url, True)

    def _review(self, record: Record) -> None:
        self._judging.review(record)

    def _is_our_own(self, request: http.Request) -> bool:
        return request.host == LINK_HOST or (
            request.port == self.gate.port
            and (self._pins.address(request.host, request.port) or request.host) in ("127.0.0.1", "localhost")
        )

    def _add_headers(self, state: ExplorerFlow) -> None:
        learnt = () if state.by_browser else self._auth.missing_from(state.request)
        if learnt:
            state.lender = self._auth.lender_for(state.request)
        state.has_token = bool(
            learnt or (state.by_browser and not state.sign_on and tokens_in(state.request))
        )
        if headers := (*learnt, *self._policy.headers):
            for name, value in headers:
                state.flow.request.headers[name] = value
            if self._virtual_host:
                self._virtual_host.show_name(state.flow.request)
            state.request = plain_request(state.flow.request)
        if self._authenticator.add_basic(state.flow.request, state.request.url, not state.by_browser):
            state.request = plain_request(state.flow.request)

    def _note_challenge(self, state: ExplorerFlow, response: http.Response) -> None:
        state.challenge = self._authenticator.scheme_of(state.flow)
        if state.challenge == "Basic":
            state.request = plain_request(state.flow.request)  # with the header that opened it
        elif not state.challenge and response.status_code == 401:
            state.challenge = strongest_scheme(response)

    def _learn_tokens(self, state: ExplorerFlow, answer: FlowResult) -> None:
        request, cause = state.request, state.cause
        page = cause.page if cause.kind == "action" else ""
        is_call = request.method == "GET" and answer.status == 200 and answer.outcome == "delivered"
        self._auth.learn(request, Lender(page, request.url) if is_call else None)

    def _serve_from_cache(self, state: ExplorerFlow) -> bool:
        cause, request = state.cause, state.request
        if cause.kind == "action" and request.method not in READS:
            self._page_cache = PageCache()  # the write may change any page
        wanted = cause.kind == "load" and state.navigation and request.method == "GET"
        if not (wanted and state.by_browser and (copy := self._page_cache.take(request.url))):
            return False
        state.flow.response, state.logged = copy.response, False
        answer = FlowResult.of(copy.response, copy.response.raw_content)
        self._conclude(state, replace(answer, structure=copy.structure))
        return True

    def _note_lead(self, state: ExplorerFlow) -> None:
        request = state.request
        if state.cause.kind != "external" and not state.asset and not is_robots_file(request.url):
            kind: LeadKind = "navigation" if state.navigation else "data"
            kind = kind if request.method in READS else "write"
            self._recorder.add(Lead(kind, request.method, request.url, state.cause.page))

    def _stop(self, state: ExplorerFlow, answer: FlowResult) -> None:
        state.answer_here()
        self._waiting.pop(state.flow.id, None)
        state.logged &= answer.outcome == "held"
        self._conclude(state, answer)

    def _answered(self, state: ExplorerFlow, response: http.Response) -> FlowResult:
        flow = state.flow
        if self._virtual_host and state.inside:
            self._virtual_host.show_address(flow.request, response)
        answer = super()._answered(state, response)
        if answer.failure == "proxy":
            flow.response = http.Response.make(502, answer.reason)  # a browser would take the 407 for ours
        elif (
            (state.hung_up or self.gate.was_reset(flow.server_conn))
            and answer.body
            and not answer.named.keys() & {"content-length", "transfer-encoding"}
            and not is_whole_page(answer.body)
        ):
            return FlowResult.broken_off(response)  # only the connection's end marks the end of this body
        return answer

    def _cut_short(self, state: ExplorerFlow) -> FlowResult:
        answer = super()._cut_short(state)
        if state.hung_up and answer.outcome == "failed":
            return replace(state.hung_up, fragment=answer.fragment)
        return answer

    def _is_wrong_guess(self, state: ExplorerFlow, answer: FlowResult) -> bool:
        return self._wrong_guesses.is_wrong_guess(state, answer)

    def _throttle_for(self, state: ExplorerFlow) -> Throttle:
        return self._foreign_throttle if state.cause.kind == "external" else self._throttle

    def _release(self, state: ExplorerFlow, answer: FlowResult | None = None) -> None:
        if state.has_slot:
            state.has_slot = False
            response = state.flow.response
            self._throttle_for(state).release(
                state.flow.request.host,
                answer.status if answer else 0,
                answer.named.get("retry-after", "") if answer else "",
                time.monotonic() - state.sent,
                len(response.raw_content or b"") if response else 0,
                state.request.url.partition("?")[0],
            )

    def _read(self, state: ExplorerFlow, answer: FlowResult) -> Found:
        cause = state.cause
        searched = cause.kind == "external" or (state.inside and cause.kind != "probe")
        # A server that answers a missing script with its front page would give links without end.
        misfit = state.asset and answer.content_type == "text/html"
        found = self._hints.read(state, answer) if searched and not misfit else Found()
        if self._policy.page_text and not state.by_browser and answer.body:
            return with_text(found, state.request.url, answer, self._policy.page_text)
        return found

    def _conclude(self, state: ExplorerFlow, answer: FlowResult) -> None:
        self._release(state, answer)
        self._record(state, answer)
        request, response = state.request, state.flow.response
        if state.has_token and state.by_browser and answer.status != 401:
            self._learn_tokens(state, answer)
        if state.sign_on:
            self._refresh_tokens.conclude(state, answer)
        readable = answer.fragment or answer
        # What the provider says is not the application's, and a callback's address is good only once.
        found = self._read(state, readable) if readable.status and not state.sign_on else Found()
        if state.sent and not (state.inside or state.navigation or state.sign_on) and _is_data(answer):
            self._note_lead(state)
        if not (state.by_browser and state.asset and 0 < answer.status < 429):
            found = structs.replace(found, hints=self._judging.with_own_hints(found.hints))
            self._send(exchange := state.exchange(answer, found))
            self._provider.note(state, exchange)
            if exchange.location and state.by_browser:
                self._judging.note_redirect(state.traffic_id, exchange.location)
        if not (response and answer.body):
            return
        if state.by_browser:
            adapt_for_browser(response, answer, state.asset)
        elif (
            self._policy.page_cache
            and state.inside
            and (found.scripted or found.forms)
            and request.method == "GET"
        ):
            self._page_cache.keep(request.url, response, answer.structure)


def _is_data(answer: FlowResult) -> bool:
    return answer.status in (401, 403) or answer.content_type.endswith(("json", "/xml", "/html"))
