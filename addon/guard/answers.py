"""What a page is told when its request is held, so that it carries on."""

from contextlib import suppress
from typing import Any

import msgspec

from dedup.request import Request

_SUCCESS = {"ok": True, "success": True, "status": "ok", "data": {}}


def held_answer(request: Request, navigation: bool) -> tuple[int, dict[str, str], bytes]:
    """Status, headers and body. A navigation gets 204, which leaves the tab where it is."""
    headers = {"Cache-Control": "no-store"}
    if origin := request.header("origin"):
        headers["Access-Control-Allow-Origin"] = origin
        headers["Access-Control-Allow-Credentials"] = "true"
        if method := request.header("access-control-request-method"):
            headers["Access-Control-Allow-Methods"] = method
            headers["Access-Control-Allow-Headers"] = request.header("access-control-request-headers")
    if navigation or request.method in ("HEAD", "OPTIONS"):
        return 204, headers, b""
    headers["Content-Type"], body = _content(request)
    return 200, headers, body


def _content(request: Request) -> tuple[str, bytes]:
    accept = request.header("accept")
    if request.header("sec-fetch-dest") == "script" or accept.startswith("text/javascript"):
        return "text/javascript", b""
    if "xml" in request.header("content-type") or accept.startswith(("application/xml", "text/xml")):
        return "text/xml", b"<ok/>"
    if accept.startswith("text/") and "json" not in accept:
        return "text/html", b""
    if "transport=polling" in request.url:
        return "text/plain", b"ok"  # anything else makes an Engine.IO client reconnect
    sent = None
    with suppress(ValueError, RecursionError):
        sent = msgspec.json.decode(request.body)
    answer = [_reply(call) for call in sent] if isinstance(sent, list) else _reply(sent)
    return "application/json", msgspec.json.encode(answer)


def _reply(call: Any) -> dict[str, Any]:
    if not isinstance(call, dict):
        return _SUCCESS
    if "jsonrpc" in call:
        return {"jsonrpc": "2.0", "id": call.get("id"), "result": True}
    if "query" in call or "operationName" in call:
        return {"data": {}}
    # Most APIs answer a write with the record, and pages draw what they get back.
    return {"id": 1, **_SUCCESS, **call}
