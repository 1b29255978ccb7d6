"""A stored response body as a person would read it."""

from addon.hints import find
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


def complaints_in(record: Record, body: bytes) -> list[str]:
    """The texts that an HTML page marks as errors, those of its fields included."""
    found = find(record.url, record.status, record.response_headers, body)
    of_fields = (field.complaint for form in found.forms for field in form.fields)
    return [*found.complaints, *filter(None, of_fields)]
