"""The explorer's traffic: scoped, guarded, throttled, recorded and reported back."""

import time
from collections.abc import Callable
from dataclasses import replace

from mitmproxy import connection, http

from addon.guard import Guard
from addon.guard.memory import ANSWERED_AS_WRITE, answered_as_write
from addon.protocol import limits
from addon.protocol.cause import Cause, decode_cause
from addon.protocol.events import Exchange, LateHints
from addon.protocol.messages import LINK_HOST
from addon.protocol.page_model import Found
from addon.protocol.policy import Policy
from addon.protocol.records import Lead, LeadKind, Record
from addon.proxy.browser_aids import AuthHeaders, Handover, adapt_for_browser, stub
from addon.proxy.explorer_flow import Trip
from addon.proxy.extractor_process import Reader
from addon.proxy.flow_state import Answer, Traffic, count_stream, socket_message
from addon.proxy.flows import READABLE, plain_request
from addon.proxy.gate import Gate
from addon.proxy.hint_pipeline import Scout, with_text
from addon.proxy.robots import REFUSAL, Robots
from addon.proxy.tab_actions import Actions
from addon.proxy.throttle import Throttle
from addon.proxy.wrong_guesses import Misses
from addon.scope.assets import IMAGE, asset_of, is_preflight
from addon.scope.rules import READS, Scope
from addon.storage.recorder import Forwarder, Recorder
from dedup.request import media_type

_BAD_ADDRESS = "the address is private or link-local"


class ExplorerTraffic(Traffic[Trip]):
    def __init__(
        self, recorder: Recorder | Forwarder, reader: Reader, send: Callable[[Exchange | LateHints], None]
    ) -> None:
        super().__init__(recorder)
        self.gate = Gate()
        self.actions = Actions()
        self._send = send
        self._scout = Scout(reader, send)
        self._guard = Guard(Policy(), recorder.memory)
        self._throttle = Throttle(Policy())
        self._foreign_throttle = Throttle(Policy())
        self._robots = Robots()
        self._misses = Misses()
        self._redirects: dict[int, str] = {}  # where each tab's last redirect led
        self._streams: dict[str, Trip] = {}  # answered, but still flowing
        self.arm(Policy())

    def arm(self, policy: Policy) -> None:
        self._scope = Scope(policy)
        self._guard.update(policy)
        self._throttle.update(policy)
        self._foreign_throttle.update(policy.for_foreign_hosts())
        self._policy = policy
        self._handover = Handover()
        self._auth = AuthHeaders()
        self._scout.repeat_hints = policy.repeat_hints
        self._scout.forget_pages()

    async def request(self, flow: http.HTTPFlow) -> None:
        trip = Trip.of(flow)
        if self._answer_locally(trip):
            return
        self._waiting[flow.id] = trip
        host = flow.request.host
        if not await self._scope.permits_address(host):
            self._stop(trip, Answer("lead", _BAD_ADDRESS))
            return
        await self._throttle_for(trip).acquire(host)
        trip.has_slot, trip.sent = True, time.monotonic()
        if self.gate.is_open and flow.id in self._waiting:
            self.gate.clear(flow.client_conn)
        else:
            self._release(trip)
            flow.kill()  # type: ignore[no-untyped-call]

    async def server_connected(self, client: connection.Client, server: connection.Server) -> None:
        """The name was resolved again to connect, and a DNS server may have changed its answer."""
        assert server.address and server.peername
        if self.gate.is_direct and not await self._scope.permits_peer(server.address[0], server.peername[0]):
            self.gate.abort(client, server)
            for trip in self._waiting.values():
                if trip.flow.client_conn is client:
                    trip.hung_up, trip.logged = Answer("lead", _BAD_ADDRESS), False

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        """Text waits for its end, to be read before it goes on. Streams and downloads go on at once."""
        assert flow.response
        if not (trip := self._waiting.get(flow.id)):
            return
        headers = flow.response.headers
        if READABLE.search(media_type(headers.get("content-type", ""))):
            return
        length = headers.get("content-length", "")
        if not length.isdecimal() or int(length) > limits.READ_INLINE:
            flow.response.stream = count_stream(limits.BODY, lambda: self.gate.cut_off(flow.client_conn))
            self._streams[flow.id] = trip
            self.response(flow)

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        assert flow.websocket
        message = flow.websocket.messages[-1]
        del flow.websocket.messages[:-1]  # mitmproxy would keep them all
        if not message.from_client:
            return
        message.dropped = True  # until it is cleared, so that a fault holds it
        if message.is_text and (announced := decode_cause(message.text)):
            flow.metadata["cause"] = announced if self.actions.has_announced(announced) else Cause()
            return
        request = socket_message(plain_request(flow.request), message.content)
        inside = self._scope.contains(request.url)
        trip = Trip(flow, request, flow.metadata.pop("cause", Cause()), logged=inside)
        deliver = self._judge(trip)
        self._conclude(trip, Answer("delivered" if deliver else "held"))
        message.dropped = not deliver

    def enforce_deadlines(self) -> None:
        self._streams = {key: trip for key, trip in self._streams.items() if trip.flow.live}
        now = time.monotonic()
        for trip in (*self._waiting.values(), *self._streams.values()):
            if trip.sent and now - trip.sent > limits.SLOT_SECONDS:
                self._release(trip)
            if trip.sent and now - trip.sent > limits.RESPONSE_SECONDS:
                trip.hung_up = Answer("failed", f"timeout: no answer in {limits.RESPONSE_SECONDS} seconds")
                self.gate.cut_off(trip.flow.client_conn)

    def stop(self) -> None:
        """Ends all traffic until the next policy, so that nothing changes the log once it is compacted."""
        self.gate.disconnect()
        while self._waiting:
            _, trip = self._waiting.popitem()
            self._conclude(trip, self._cut_short(trip))

    def _answer_locally(self, trip: Trip) -> bool:
        """Gives the flow its response, unless the request may go to the server."""
        flow, request, cause = trip.flow, trip.request, trip.cause
        if len(request.url) > limits.URL_LENGTH:
            self._stop(trip, Answer("failed", f"the URL is longer than {limits.URL_LENGTH} characters"))
            flow.response = http.Response.make(414)
            return True
        asset = asset_of(request)
        embedded = not (cause.static or trip.navigation)
        if embedded and asset and asset.stub:
            flow.response = stub(asset, request)
            return True
        if embedded and is_preflight(request):
            trip.answer_here()  # a preflight: the request itself is what we judge
            return True
        trip.asset = asset is not None
        admission = self._scope.admit(request, cause, trip.navigation)
        if embedded and admission != "inside" and request.header("accept").startswith("image/"):
            flow.response = stub(IMAGE, request)  # somebody else's picture, or a tracking pixel
            return True
        if admission == "refused" or self._is_our_own(flow.request):
            self._stop(trip, Answer("lead", "excluded"))
            return True
        if self._robots.forbids(request.url) and cause.kind != "login" and not cause.robots_of:
            self._stop(trip, Answer("lead", REFUSAL))
            return True
        trip.inside = admission == "inside" and cause.kind != "external"
        if trip.inside:
            trip.logged = cause.kind != "probe"
            self._add_headers(trip)
        if admission == "lead":
            self._note_lead(trip)
            self._stop(trip, Answer("lead", "out of scope"))
            return True
        if not self._judge(trip):
            trip.asset = False
            self._stop(trip, Answer("held"))
            return True
        if cause.rehearsal:
            self._stop(trip, Answer("lead", "only rehearsed"))
            return True
        return self._hand_over(trip)

    def _judge(self, trip: Trip) -> bool:
        """Returns whether the guard lets it through."""
        request, cause = trip.request, trip.cause
        if cause.kind == "unknown":
            verdict, cause = self._guard.judge_among(request, self.actions.current, self.actions.earlier)
            trip.cause = cause
        else:
            if (
                request.method == "GET"
                and cause.kind != "login"
                and self._redirects.get(cause.id) == request.url
            ):
                # The server chose this address, so the control and its form say nothing about it.
                cause = Cause("link", page=cause.page)
            verdict = self._guard.judge(request, cause)
        trip.evidence = cause.evidence()
        deliver, trip.risk, trip.rule, trip.reason = verdict
        return deliver

    def _review(self, record: Record) -> None:
        if (
            record.outcome == "delivered"
            and not record.risk
            and answered_as_write(record, self._policy.marker)
        ):
            record.rule, record.reason = (
                ANSWERED_AS_WRITE,
                f"the server answered {record.status}, as to a write",
            )

    def _is_our_own(self, request: http.Request) -> bool:
        return request.host == LINK_HOST or (
            request.port == self.gate.port and request.host in ("127.0.0.1", "localhost")
        )

    def _add_headers(self, trip: Trip) -> None:
        if not trip.cause.static:
            self._auth.learn(trip.request)
        learnt = self._auth.missing_from(trip.request) if trip.cause.static else ()
        if headers := (*learnt, *self._scope.headers_for(trip.request.url)):
            for name, value in headers:
                trip.flow.request.headers[name] = value
            trip.request = plain_request(trip.flow.request)

    def _hand_over(self, trip: Trip) -> bool:
        cause, request = trip.cause, trip.request
        if cause.kind == "action" and request.method not in READS:
            self._handover = Handover()  # the write may change any page
        wanted = cause.kind == "load" and cause.handover and trip.navigation and request.method == "GET"
        if not (wanted and not cause.static and (copy := self._handover.take(request.url))):
            return False
        trip.flow.response, trip.logged = copy.response, False
        answer = Answer.of(copy.response, copy.response.raw_content)
        self._conclude(trip, replace(answer, structure=copy.structure))
        return True

    def _note_lead(self, trip: Trip) -> None:
        request = trip.request
        if trip.cause.kind != "external" and not trip.asset:
            kind: LeadKind = "navigation" if trip.navigation else "data"
            kind = kind if request.method in READS else "write"
            self._recorder.add(Lead(kind, request.method, request.url, trip.cause.page))

    def _stop(self, trip: Trip, answer: Answer) -> None:
        trip.answer_here()
        self._waiting.pop(trip.flow.id, None)
        trip.logged &= answer.outcome == "held"
        self._conclude(trip, answer)

    def _cut_short(self, visit: Trip) -> Answer:
        if visit.hung_up and not visit.flow.response:
            return visit.hung_up
        return super()._cut_short(visit)

    def _is_miss(self, visit: Trip, answer: Answer) -> bool:
        return self._misses.is_miss(visit, answer)

    def _throttle_for(self, trip: Trip) -> Throttle:
        return self._foreign_throttle if trip.cause.kind == "external" else self._throttle

    def _release(self, trip: Trip, answer: Answer | None = None) -> None:
        if trip.has_slot:
            trip.has_slot = False
            response = trip.flow.response
            self._throttle_for(trip).release(
                trip.flow.request.host,
                answer.status if answer else 0,
                answer.named.get("retry-after", "") if answer else "",
                time.monotonic() - trip.sent,
                len(response.raw_content or b"") if response else 0,
                trip.request.url.partition("?")[0],
            )

    def _read(self, trip: Trip, answer: Answer) -> Found:
        cause = trip.cause
        if cause.robots_of:
            self._robots.learn(cause.robots_of, answer)
            return Found()
        searched = cause.kind == "external" or (trip.inside and cause.kind != "probe")
        # A server that answers a missing script with its front page would give links without end.
        misfit = trip.asset and answer.content_type == "text/html"
        found = self._scout.read(trip, answer) if searched and not misfit else Found()
        if self._policy.page_text and cause.static and answer.body:
            return with_text(found, trip.request.url, answer, self._policy.page_text)
        return found

    def _conclude(self, visit: Trip, answer: Answer) -> None:
        self._release(visit, answer)
        self._record(visit, answer)
        request, cause, response = visit.request, visit.cause, visit.flow.response
        found = self._read(visit, answer) if answer.status else Found()
        if visit.sent and not visit.inside and not visit.navigation and _is_data(answer):
            self._note_lead(visit)
        if cause.static or not visit.asset:
            self._send(exchange := visit.exchange(answer, found))
            if exchange.location and not cause.static:
                self._redirects[cause.id] = exchange.location.partition("#")[0]
        if not (response and answer.body):
            return
        if not cause.static:
            adapt_for_browser(response, answer, visit.asset)
        elif cause.handover and (found.scripted or found.forms) and request.method == "GET":
            self._handover.keep(request.url, response, answer.structure)


def _is_data(answer: Answer) -> bool:
    return answer.status in (401, 403) or answer.content_type.endswith(("json", "/xml", "/html"))
