"""The formats of `gillnet export`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from addon.exports import openapi, scan
from addon.exports.har import har
from addon.exports.responses import raw_response
from addon.formats.burp import XML_HEAD, XML_TAIL, burp_item
from addon.formats.files import file_stem
from addon.formats.jsonl import jsonl_line
from addon.formats.nested import inner_names
from addon.formats.raw import raw_request
from addon.formats.shell import curl_command
from addon.protocol.records import Entry
from addon.storage.store import Store
from dedup import WEBSOCKET, parameters


@dataclass(frozen=True)
class Format:
    """An export format. It has either `file`, which yields bytes, or `folder`, which yields named files."""

    file: Callable[[Sequence[Entry], Store], Iterable[bytes]] | None = None
    folder: Callable[[Sequence[Entry], Store], Iterable[tuple[str, bytes]]] | None = None
    holds: Callable[[Entry], bool] = lambda entry: entry.record.method != WEBSOCKET
    left_out: str = "WebSocket messages"  # what `holds` refuses, as the user is told
    script: str = ""  # a file in the folder, which the user should run next


def _burp(entries: Iterable[Entry], store: Store) -> Iterator[bytes]:
    yield XML_HEAD
    for entry in entries:
        response = raw_response(entry.record, store.response_body(entry.record) or b"")
        yield burp_item(entry, raw_request(entry.record.request), response)
    yield XML_TAIL


def _jsonl(entries: Iterable[Entry], _: Store) -> Iterator[bytes]:
    return map(jsonl_line, entries)


def _raw(entries: Iterable[Entry], _: Store) -> Iterator[tuple[str, bytes]]:
    for number, entry in enumerate(entries, 1):
        yield f"{file_stem(number, entry.record)}.http", raw_request(entry.record.request, absolute=True)


def _curl(entries: Iterable[Entry], _: Store) -> Iterator[bytes]:
    return _lines(curl_command(entry.record.request) for entry in entries)


def _urls(entries: Iterable[Entry], _: Store) -> Iterator[bytes]:
    return _lines(dict.fromkeys(url for entry in entries for url in (entry.record.url, *entry.views)))


def _parameter_names(entries: Iterable[Entry], _: Store) -> Iterator[bytes]:
    """The commonest first. A path in a JSON or XML document counts as each of its keys."""
    counts: Counter[str] = Counter()
    for entry in entries:
        names: set[str] = set()
        for place, name, value in parameters(entry.record.request):
            nested = place in ("json", "xml")
            names.update(name.replace("[]", "").replace(".@", ".").split(".") if nested else [name])
            names.update(inner_names(value))
        counts.update(names)
    usable = (name for name in counts if name and name.isprintable())
    return _lines(sorted(usable, key=lambda name: (-counts[name], name)))


def _lines(lines: Iterable[str]) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in lines)


def _anything(_: Entry) -> bool:
    return True


_UNTESTABLE = "requests with nothing for sqlmap to test"

FORMATS = {
    "burp": Format(_burp),
    "sqlmap": Format(
        folder=scan.sqlmap_files, holds=scan.is_testable, left_out=_UNTESTABLE, script=scan.SCRIPT
    ),
    "sqlmap-xml": Format(scan.sqlmap_xml, holds=scan.is_testable, left_out=_UNTESTABLE),
    "har": Format(har, holds=_anything),
    "jsonl": Format(_jsonl, holds=_anything),
    "raw": Format(folder=_raw),
    "curl": Format(_curl),
    "urls": Format(_urls),
    "params": Format(_parameter_names, holds=_anything),
    "openapi": Format(
        openapi.openapi,
        holds=lambda entry: entry.record.method in openapi.METHODS,
        left_out="requests whose method OpenAPI lacks",
    ),
}
