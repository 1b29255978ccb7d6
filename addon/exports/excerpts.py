"""A stored response body as a person would read it."""

from addon.hints.page_text import main_text
from addon.hints.response import Response
from addon.protocol.records import Record

_SNIFFED = 1024


def readable_text(record: Record, body: bytes) -> str | None:
    """Of an HTML page, what it shows; of other text, the text itself; None if it is binary."""
    response = Response(record.url, record.status, record.response_headers, body)
    if "html" in (record.content_type or response.media_type):
        return main_text(response)
    return None if "\0" in response.text[:_SNIFFED] else response.text
