"""Spares the browser work: stubs for pictures, and long caching for scripts."""

import re

from mitmproxy import http

from addon.protocol import limits
from addon.proxy.flow_state import FlowResult
from addon.scope.assets import Asset
from dedup import Request

_CACHE_FOR_LONG = "private, max-age=86400, immutable"
_CLOSED_SHADOW = re.compile(rb"""(shadowrootmode\s*=\s*["']?)closed""", re.IGNORECASE)


def stub(asset: Asset, request: Request) -> http.Response:
    headers = {
        "Content-Type": asset.content_type,
        "Cache-Control": _CACHE_FOR_LONG,
        "Access-Control-Allow-Origin": request.header("origin") or "*",
        "Access-Control-Allow-Credentials": "true",
        "Cross-Origin-Resource-Policy": "cross-origin",
    }
    return http.Response.make(200, asset.stub, headers)


def replace_body(response: http.Response, body: bytes) -> None:
    response.headers.pop("content-encoding", None)
    response.content = body


def adapt_for_browser(response: http.Response, answer: FlowResult, asset: bool) -> None:
    if len(answer.body) >= limits.BODY:  # a bomb, which the browser must not unpack
        replace_body(response, answer.body[: limits.STORED_BODY])
    elif answer.content_type == "text/html":
        if b"shadowrootmode" in answer.body.lower():
            replace_body(response, _CLOSED_SHADOW.sub(rb"\1open", answer.body))
    elif asset and answer.status == 200:
        response.headers["Cache-Control"] = _CACHE_FOR_LONG
        response.headers.pop("pragma", None)
        if "origin" not in answer.named.get("vary", "").lower():
            response.headers.pop("vary", None)
