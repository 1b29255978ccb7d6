"""The files of `mitmdump -w`."""

from collections.abc import Iterator
from io import BytesIO

from mitmproxy import http
from mitmproxy.exceptions import FlowReadException
from mitmproxy.io import FlowReader

from addon.flows import plain_request
from addon.visit import Answer, socket_message
from dedup import Request, Response


def read_flows(data: bytes, problems: list[str]) -> Iterator[tuple[Request, Response | None, float]]:
    """A file that was cut short gives the flows before the cut."""
    try:
        for flow in FlowReader(BytesIO(data)).stream():
            if not isinstance(flow, http.HTTPFlow):
                continue
            request = plain_request(flow.request)
            answer = flow.response and Answer.of(flow.response, flow.response.raw_content)
            response = Response(answer.status, answer.headers, answer.body) if answer else None
            yield request, response, flow.request.timestamp_start
            for message in flow.websocket.messages if flow.websocket else ():
                if message.from_client:
                    yield socket_message(request, message.content), None, message.timestamp
    except FlowReadException as error:
        problems.append(f"the rest of the flows cannot be read: {error}")
