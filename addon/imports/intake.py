"""Chooses among imported requests as manual capture does, and stores them with their hints."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain

from addon.hints import find
from addon.imports.reading import Imported
from addon.imports.risks import imported_risk
from addon.imports.spool import batches, spool
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from addon.protocol.records import DESCRIBED, Record
from addon.scope.assets import asset_of, is_preflight
from addon.scope.manual_scope import OpenedSites
from addon.scope.patterns import Patterns
from addon.scope.rules import Scope, scope_entry
from addon.storage.recorder import Recorder
from dedup import Request
from dedup.structure import asks_password, page_structure
from dedup.urls import origin


@dataclass
class Tally:
    sites: Counter[str] = field(default_factory=Counter)  # the requests that were taken, by origin
    assets: int = 0
    described: int = 0
    other_hosts: Counter[str] = field(default_factory=Counter)


class Intake:
    """Takes the scope or, with none, the sites that were opened but not their third parties.

    Only the whole of a capture shows which those are. So all of it is read first, and waits in a spool.
    """

    def __init__(self, imported: Iterable[Imported], policy: Policy) -> None:
        self.tally = Tally()
        self._policy = policy
        with ExitStack() as files:
            self._all, self._assets = files.enter_context(spool()), files.enter_context(spool())
            self._opened = OpenedSites.in_capture(self._spooled(imported))
            self.close = files.pop_all().close

    def _spooled(self, imported: Iterable[Imported]) -> Iterator[Request]:
        for batch in batches(imported):
            self._all.add(batch)
            yield from (each.record.request for each in batch if not each.hint)

    def chosen(self) -> Iterator[Imported]:
        """The requests to store, each with its risk. It fills the tally, so call it once."""
        scope, excluded, tally = Scope(self._policy), Patterns(self._policy.exclude), self.tally
        for batch in self._all.batches():
            assets = []
            for each in batch:
                record, ours, hint = each
                request = record.request
                if is_preflight(request) or record.method == "CONNECT" or excluded.find(record.url):
                    continue
                if not (
                    scope.contains(record.url)
                    if self._policy.scope
                    else ours or (not hint and self._opened.covers(request))
                ):
                    tally.other_hosts[scope_entry(record.url)] += 1
                elif not (ours or hint) and asset_of(request) and not _is_page(record):
                    assets.append(each)
                else:
                    if not hint:
                        _assess(record, request, ours)
                    tally.described += bool(hint)
                    tally.sites[origin(record.url)] += 1
                    yield each
            tally.assets += len(assets)
            self._assets.add(assets)

    def assets(self) -> Iterator[Record]:
        """One of each content, among those that `chosen` has passed over."""
        seen: set[int] = set()
        for record, _, _ in chain.from_iterable(self._assets.batches()):
            if (content := hash(record.response_body)) not in seen:
                seen.add(content)
                yield record


def _assess(record: Record, request: Request, ours: bool) -> None:
    if not ours:
        record.risk, record.rule, record.reason = imported_risk(request)
    if record.response_body and record.structure is None:
        record.structure = page_structure(record.response_body, record.content_type)
    record.asks_password = asks_password(record.response_body or b"", record.content_type)


def _is_page(record: Record) -> bool:
    """Whether it is an HTML page, though its URL may look like that of an asset: /wiki/Node.js."""
    asked_for_page = record.request.header("accept").startswith("text/html")
    return asked_for_page and record.content_type == "text/html" and record.status == 200


def store(chosen: Iterable[Imported], assets: Iterable[Record], recorder: Recorder) -> None:
    """Records the requests, and the hints in their responses and in the assets."""
    described = []
    for batch in batches(chosen):
        for record, _, hint in batch:
            if recorder.add(record):
                recorder.add_hints(record.url, [*_own_hint(record), *_hints(record)])
            if hint:
                described.append(hint)
        recorder.commit()
    for record in assets:
        recorder.add_hints(record.url, _hints(record))
    recorder.add_hints("", described)


def _own_hint(record: Record) -> Iterable[Hint]:
    """A hint for the page's own URL, so that a resumed crawl operates its controls."""
    may_be_page = "html" in record.content_type or not (record.status or record.cause == DESCRIBED)
    if record.method == "GET" and may_be_page and not record.risky:
        yield Hint(record.url, "import")


def _hints(record: Record) -> Sequence[Hint]:
    if not record.status:
        return ()
    return find(
        record.url, record.status, record.response_headers, record.response_body or b"", record.page
    ).hints
