"""Turns API descriptions into records that say that nothing was sent, and hints for a crawl to send."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec import json
from msgspec.structs import replace

from addon.guard import Guard, Memory
from addon.hints.openapi import DescribedRequest, described_requests, is_description
from addon.hints.schemas import References
from addon.imports.cleaning import RawExchange, record_of
from addon.imports.description_files import Neighbours
from addon.imports.postman import Collection, is_collection
from addon.imports.reading import Imported
from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from addon.protocol.records import DESCRIBED
from dedup import FormatError, Request
from dedup.references import resolve
from dedup.urls import after_origin, origin, origin_of

_NAMES_SHOWN = 8


@dataclass
class Description:
    document: Any
    path: Path | None  # None for standard input
    problems: list[str] = field(default_factory=list)  # one for each request that is skipped
    remarks: list[str] = field(default_factory=list)  # what else the user should know

    def imported(self, server: str, variables: Mapping[str, str]) -> list[Imported]:
        """`server` replaces the one that most requests name. Raises FormatError if neither is known."""
        listed = [(_base_of(each, server), each, unsigned) for each, unsigned in self._requests(variables)]
        sites = Counter(_site_of(base) for base, _, _ in listed)
        main = max(sites, key=sites.__getitem__, default="")
        is_known = bool(origin_of(main)) and "{{" not in main
        if listed and not server:
            if not is_known:
                raise FormatError("a description that names no server. Give its address with --server URL")
            self.remarks.append(f"it names {main}. If you test another server, give --server URL")
        server = server or main
        is_moved = is_known and origin_of(main) != origin_of(server)
        guard, imported, withheld = Guard(Policy(), Memory()), [], False
        for base, request, unsigned in listed:
            if _site_of(base) in (main, ""):
                withheld |= is_moved and request != unsigned
                hint = (unsigned if is_moved else request).hint
                url = _moved(base, hint.url, server)
            else:
                hint, url = request.hint, base.rstrip("/") + request.hint.url
            try:
                imported.append(_imported(replace(hint, url=url), guard, origin_of(url) == origin_of(server)))
            except ValueError as error:
                self.problems.append(f"{hint.method} {url[:80]!r}: {error}")
        if withheld:
            self.remarks.append(f"its credentials are for {main}, and were left out")
        return imported

    def _requests(self, variables: Mapping[str, str]) -> Iterator[tuple[DescribedRequest, DescribedRequest]]:
        """Each request, and the same without credentials."""
        if is_description(self.document):
            neighbours = Neighbours(self.path)
            references = References(self.document, neighbours)
            yield from ((each, each) for each in described_requests(references, self.problems))
            self.remarks += [f"{name} was not read: {why}" for name, why in neighbours.refused.items()]
            broken = {each for each in references.broken if each.partition("#")[0] not in neighbours.refused}
            self._remark("these references lead nowhere: {}", broken)
        elif is_collection(self.document):
            collection = Collection(self.document, variables)
            yield from collection.requests(self.problems)
            self._remark("no value for {}. Add an environment file, or --var NAME=VALUE", collection.unset)
            self._remark("its {} authentication is not used. Give the crawl a login", collection.unknown_auth)

    def _remark(self, text: str, names: set[str]) -> None:
        if names:
            more = f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)
            self.remarks.append(text.format(", ".join(sorted(names)[:_NAMES_SHOWN]) + more))


def _site_of(base: str) -> str:
    """Its origin, or the text of a variable that has no value, or nothing for a mere path."""
    return base if "{{" in base else origin(base) if origin_of(base) else ""


def _base_of(request: DescribedRequest, server: str) -> str:
    """Of those that it lists, the user's, or else the first that has a host."""
    absolute = [each for each in request.servers if origin_of(each) and "{{" not in each]
    same = [each for each in absolute if origin_of(each) == origin_of(server)]
    return (same or absolute or request.servers)[0]


def _moved(base: str, target: str, server: str) -> str:
    """The URL on the user's server. A path in that replaces the one that the description has."""
    given = after_origin(server).rstrip("/")
    own = "" if "{{" in base else urlsplit(base).path.strip("./")
    if given and not own and target.startswith(f"{given}/"):
        given = ""  # a collection that spells out whole URLs
    path = given or (own and f"/{own}")
    return origin(server) + path + target


def _imported(hint: Hint, guard: Guard, ours: bool) -> Imported:
    """What the guard would hold is recorded as held, so that it stays out of the files for scanners."""
    if not (url := resolve(hint.url, hint.url)):
        raise ValueError("it is not a valid http URL")
    json.encode(hint.control)  # raises ValueError for text that could not be stored
    record = record_of(RawExchange(Request(hint.method, url, hint.headers, hint.body), None))
    cause = Cause("link" if hint.method == "GET" else "hint", control=hint.control)
    record.cause, record.evidence = DESCRIBED, cause
    verdict = guard.judge(record.request, cause)
    if verdict.deliver:
        record.reason = "it comes from a description, and was not sent yet"
    else:
        record.outcome = "held"
        _, record.risk, record.rule, record.reason = verdict
    return Imported(record, ours, replace(hint, url=record.url, headers=record.headers))
