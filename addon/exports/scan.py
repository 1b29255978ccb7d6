"""A scan by sqlmap: the requests that it can test, and a script that runs each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from addon.exports.plan import SQLMAP_ANSWERS, scan_plan, skip_option, with_marked_path
from addon.exports.unpacking import REPACK
from addon.formats.burp import XML_HEAD, XML_TAIL, burp_item
from addon.formats.files import file_stem
from addon.formats.raw import raw_request
from addon.formats.shell import word
from addon.formats.sqlmap import harmless
from addon.guard.parameters import TOKENS, role_of
from addon.protocol.records import Entry, Record
from addon.scope.pins import Pins
from addon.storage.queries import safe_page_ids
from addon.storage.regroup import stored_rules
from addon.storage.store import Store
from dedup import WEBSOCKET, parameters
from dedup.urls import origin_of, split_url

SCRIPT = "scan.sh"

_TOKEN_NAME = re.compile(r"[\w$:.\[\]-]+", re.ASCII)
_RENEWABLE = ("query", "form", "json")  # the places in which sqlmap can put a new token


def is_testable(entry: Entry) -> bool:
    record = entry.record
    return record.method != WEBSOCKET and bool(entry.variables or record.body or split_url(record.url)[2])


def sqlmap_xml(entries: Iterable[Entry], _: Store) -> Iterator[bytes]:
    yield XML_HEAD
    for entry in entries:
        request = harmless(entry.record.request)
        if split_url(request.url)[2] or request.body:
            yield burp_item(entry, raw_request(request, absolute=True))
        if entry.variables:
            yield burp_item(entry, raw_request(with_marked_path(entry, request), absolute=True))
    yield XML_TAIL


def sqlmap_files(entries: Sequence[Entry], store: Store) -> Iterator[tuple[str, bytes]]:
    tokens = _Tokens(store)
    lines = [f"answers={word(SQLMAP_ANSWERS)}\n", *_address_checks(entries, store)]
    numbers = {id(entry): number for number, entry in enumerate(entries, 1)}
    targets = scan_plan(entries, stored_rules(store))
    if any(target.is_unpacked for target in targets):
        yield from ((file.name, file.read_bytes()) for file in (REPACK, REPACK.with_name("__init__.py")))
    for target in targets:
        record = target.entry.record
        name = file_stem(numbers[id(target.entry)], record) + target.ending
        hook = [f"--preprocess={REPACK.name}"] * target.is_unpacked
        options = map(word, (*tokens.options(record), *target.options, *skip_option(target.skipped), *hook))
        lines.append(" ".join(["scan", name, *options, '"$@"\n']))
        yield f"{name}.xml", target.file
    yield SCRIPT, "".join([Path(__file__).with_name(SCRIPT).read_text(), *lines, "finish\n"]).encode()


def _address_checks(entries: Sequence[Entry], store: Store) -> Iterator[str]:
    pins = Pins((store.get("settings") or {}).get("resolve", ()))
    sites = filter(None, (origin_of(entry.record.url) for entry in entries))
    for host, address in dict.fromkeys((site.host, pins.address(site.host, site.port)) for site in sites):
        if address:
            yield f"require_address {word(host)} {word(address)}\n"


class _Tokens:
    """Gives a request its --csrf-token option, but only if its page offers one: else sqlmap gives up."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pages = safe_page_ids(store)

    def options(self, record: Record) -> list[str]:
        page = record.page.partition("#")[0]
        if page not in self._pages or split_url(page)[0] != split_url(record.url)[0]:
            return []
        for place, path, _ in parameters(record.request):
            name = path.rpartition(".")[2] if place == "json" else path
            if place in _RENEWABLE and role_of(name) in TOKENS and self._offers(page, place, name):
                return [f"--csrf-token={name}", f"--csrf-url={page}"]
        return []

    def _offers(self, page: str, place: str, name: str) -> bool:
        if not _TOKEN_NAME.fullmatch(name):
            return False
        body = self._store.response_body(Record(method="GET", url=page, id=self._pages[page]))
        if body is None:  # only the first page of each kind is stored
            return place == "form"
        return bool(re.search(rb"""name=["']?%b\b|%b["']:["']""" % ((re.escape(name).encode(),) * 2), body))
