"""Chooses among imported requests as manual capture does, and stores them with their hints."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from addon.guard import risk_of
from addon.hints import find
from addon.imports.reading import Imported
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from addon.protocol.records import DESCRIBED, Record
from addon.scope.assets import asset_of, is_preflight
from addon.scope.manual_scope import OpenedSites
from addon.scope.patterns import Patterns
from addon.scope.rules import Scope, scope_entry
from addon.storage.recorder import Recorder
from dedup.structure import asks_password, page_structure

_BATCH = 1000


@dataclass
class Intake:
    requests: list[Record] = field(default_factory=list)
    assets: list[Record] = field(default_factory=list)  # only searched for hints
    described: list[Hint] = field(default_factory=list)  # of the requests that descriptions list
    other_hosts: Counter[str] = field(default_factory=Counter)


def choose(imported: Sequence[Imported], policy: Policy) -> Intake:
    """Takes the scope or, with none, the sites that were opened but not their third parties."""
    scope, excluded = Scope(policy), Patterns(policy.exclude)
    opened = OpenedSites.in_capture([each.record.request for each in imported if not each.hint])
    intake = Intake()
    for record, ours, hint in imported:
        request = record.request
        if is_preflight(request) or record.method == "CONNECT" or excluded.find(record.url):
            continue
        if not (
            scope.contains(record.url) if policy.scope else ours or (not hint and opened.covers(request))
        ):
            intake.other_hosts[scope_entry(record.url)] += 1
        elif hint:
            intake.requests.append(record)
            intake.described.append(hint)
        elif not ours and asset_of(request) and not _is_page(record):
            intake.assets.append(record)
        else:
            if not ours:
                record.risk, record.rule, record.reason = risk_of(request)
            if record.response_body and record.structure is None:
                record.structure = page_structure(record.response_body, record.content_type)
            record.asks_password = asks_password(record.response_body or b"", record.content_type)
            intake.requests.append(record)
    return intake


def _is_page(record: Record) -> bool:
    """Whether it is an HTML page, though its URL may look like that of an asset: /wiki/Node.js."""
    asked_for_page = record.request.header("accept").startswith("text/html")
    return asked_for_page and record.content_type == "text/html" and record.status == 200


def store(intake: Intake, recorder: Recorder) -> None:
    """Records the requests and their hints. It empties the intake, to free its memory for regrouping."""
    intake.requests.reverse()
    while intake.requests:
        record = intake.requests.pop()
        if recorder.add(record):
            recorder.add_hints(record.url, [*_own_hint(record), *_hints(record)])
        if len(intake.requests) % _BATCH == 0:
            recorder.commit()
    for record in {asset.response_body: asset for asset in intake.assets}.values():
        recorder.add_hints(record.url, _hints(record))
    intake.assets.clear()
    recorder.add_hints("", intake.described)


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
