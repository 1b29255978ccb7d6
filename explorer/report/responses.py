"""The parts of stored responses that the report shows. Findings stay masked in them, as in the store."""

from addon.exports import readable_text, status_text
from addon.findings import matcher
from addon.protocol.finding import Finding
from addon.protocol.records import Record
from explorer.report.data import ReportData

_EXCERPT = 1500  # characters
_MOST_EXCERPTS = 1000
_READ = 256 * 1024  # of a body, for its excerpt
_WHOLE_JSON = 8000  # up to this length it is masked as a tree, which knows more than a text does
_AROUND = 200


def _without_findings(text: str) -> str:
    for rule, value in matcher("secret", "data").find(text.encode(errors="replace")):
        text = text.replace(value, rule.masked(value))
    return text


def _whole_words(text: str, start: int, end: int) -> str:
    """A slice that neither begins nor ends within what may be a token."""
    while 0 < start < end and _joins(text[start - 1]):
        start += 1
    while start < end < len(text) and _joins(text[end]):
        end -= 1
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _joins(letter: str) -> bool:
    return letter.isascii() and (letter.isalnum() or letter in "_-+/%")


def evidence_of(finding: Finding, body: bytes) -> str:
    """The text around it, or nothing if this body does not hold it."""
    text = _without_findings(body.decode(errors="replace"))
    if (at := text.find(finding.value)) < 0:
        return ""
    start = max(at - _AROUND, 0)
    # A value that is known only by the name before it must keep that name.
    start = min(start, max(text.rfind("<", max(start - _AROUND, 0), start + 1), 0) or start)
    return _whole_words(text, start, min(at + len(finding.value) + 2 * _AROUND, len(text)))


class Responses:
    """`read` all of them before any is shown: a token that one hands out is then masked everywhere."""

    def __init__(self, data: ReportData) -> None:
        self._data = data
        self._texts: dict[int, str | None] = {}
        self._unread: set[int] = set()

    def read(self, record: Record) -> None:
        """The first ones get an excerpt, which keeps the report of a large log small."""
        if len(self._texts) >= _MOST_EXCERPTS:
            self._unread.add(record.id)
        elif body := self._data.store.response_body(record):
            text = readable_text(record, body[:_READ])
            self._texts[record.id] = text and self._masked(text)

    def _masked(self, text: str) -> str:
        is_whole = text.startswith(("{", "[")) and len(text) <= _WHOLE_JSON
        start = text if is_whole else _whole_words(text, 0, min(_EXCERPT + _AROUND, len(text)))
        return self._data.redactor.prose(_without_findings(start))

    def head(self, record: Record) -> str:
        if not record.status:
            return ""
        headers = self._data.redactor.response_headers(record.response_headers)
        lines = (f"{name}: {value}" for name, value in headers)
        return "\r\n".join([f"{record.status} {status_text(record.status)}", *lines])

    def excerpt(self, record: Record) -> tuple[str, str]:
        """What it is, and the text."""
        if record.id in self._unread:
            return "The report has no room for its body. gillnet export --format har gives it.", ""
        if record.id not in self._texts:
            return "No body is stored.", ""
        if (text := self._texts[record.id]) is None:
            return "The body is binary.", ""
        text = self._data.redactor.known(text)
        caption = "The page's text, without its menus" if "html" in record.content_type else "Body"
        return (caption if text else "The page has no text of its own."), _whole_words(
            text, 0, min(_EXCERPT, len(text))
        )
