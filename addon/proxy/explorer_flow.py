"""One request of the explorer's: what its headers say of it, and what the explorer is told of it."""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin

from mitmproxy import http
from msgspec.structs import replace

from addon.guard import READING_RULES, held_answer
from addon.protocol.cause import Cause
from addon.protocol.events import Exchange, Lender, SignOnRole
from addon.protocol.page_model import Found
from addon.protocol.tag import ROUTED_HEADER, TAG_HEADER, Tag, decode_tag
from addon.proxy.flow_state import FlowResult, FlowState
from addon.proxy.flows import plain_request
from dedup import Request
from dedup.structure import asks_password

# What would give the proxy away, and what would get a 304 where the explorer needs a body.
_STRIPPED = {
    TAG_HEADER.lower().encode(),
    ROUTED_HEADER.lower().encode(),
    b"proxy-connection",
    b"if-modified-since",
}
_CREDENTIALS = {b"cookie", b"authorization"}


@dataclass(slots=True)
class ExplorerFlow(FlowState):
    cause: Cause = field(default=Cause())
    traffic_id: int = 0
    by_browser: bool = True  # or else by the HTTP client
    relayed: str = ""
    inside: bool = False
    sign_on: SignOnRole = ""
    has_token: bool = False  # of a page's
    lender: Lender | None = None
    sent: float = 0  # by the monotonic clock
    has_slot: bool = False
    challenge: str = ""
    hung_up: FlowResult | None = None  # why we closed its connection to the server

    @classmethod
    def of(cls, flow: http.HTTPFlow) -> "ExplorerFlow":
        """Also removes from the flow all that the target must not see."""
        tag = _take_tag(flow.request)
        request = plain_request(flow.request)
        return cls(
            flow,
            request,
            tag.cause,
            _is_navigation(request, tag),
            logged=False,
            traffic_id=tag.traffic_id,
            by_browser=tag.client == "browser",
            relayed=tag.relayed if tag.client == "http" else "",
        )

    def answer_here(self) -> None:
        status, headers, body = held_answer(self.request, self.navigation)
        self.flow.response = http.Response.make(status, body, headers)

    def exchange(self, answer: FlowResult, found: Found) -> Exchange:
        location = ""
        if 300 <= answer.status < 400 and "location" in answer.named:
            with suppress(ValueError):
                location = urljoin(self.request.url, answer.named["location"])
        return Exchange(
            traffic_id=self.traffic_id,
            method=self.request.method,
            url=self.request.url,
            outcome=answer.outcome,
            reason=answer.reason or self.reason,
            status=answer.status,
            content_type=answer.content_type,
            location=location,
            navigation=self.navigation,
            novel=self.novel,
            wrote=answer.outcome == "delivered" and self.cause.kind == "action" and self._may_write(answer),
            sets_cookie="set-cookie" in answer.named,
            challenge=self.challenge,
            has_login_form=self.cause.kind == "probe" and asks_password(answer.body, answer.content_type),
            has_script=self.cause.kind == "probe" and b"<script" in answer.body.lower(),
            structure=answer.structure,
            found=found,
            sign_on=self.sign_on,
            has_token=self.has_token,
            lender=self.lender if answer.status == 401 else None,
            failure="cancelled" if self._was_cancelled(answer) else answer.failure,
        )

    def _may_write(self, answer: FlowResult) -> bool:
        is_sent_for_control = self.inside and not self.sign_on and self.rule != "page-load"
        return is_sent_for_control and self.rule not in READING_RULES and answer.status < 400

    def _was_cancelled(self, answer: FlowResult) -> bool:
        """A page aborts its own requests, and a tab that moves on leaves some behind."""
        left = self.by_browser and not (self.hung_up or self.flow.client_conn.connected)
        return answer.outcome == "failed" and left


def _is_navigation(request: Request, tag: Tag) -> bool:
    if tag.client == "http":
        return tag.cause.kind == "link" or request.header("accept").startswith("text/html")
    if mode := request.header("sec-fetch-mode"):
        return mode == "navigate"
    return bool(request.header("upgrade-insecure-requests"))  # plain HTTP gets no Sec-Fetch headers


def _take_tag(request: http.Request) -> Tag:
    tag = decode_tag(request.headers.get(TAG_HEADER, "")) or Tag()
    if tag.cause.kind == "action" and ROUTED_HEADER in request.headers:
        tag = replace(tag, cause=replace(tag.cause, routed=True))
    unwanted = _STRIPPED | _CREDENTIALS if tag.cause.kind == "external" else _STRIPPED
    if request.data.method == b"GET":  # on a write it is a precondition
        unwanted = unwanted | {b"if-none-match"}
    request.headers.fields = tuple(pair for pair in request.headers.fields if pair[0].lower() not in unwanted)
    return tag
