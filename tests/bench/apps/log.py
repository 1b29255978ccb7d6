"""A crawler's own log, as the scorer reads it."""

import hashlib
from dataclasses import dataclass, replace
from urllib.parse import quote

from dedup.request import Request
from tests.bench import crawlers
from tests.bench.targets.base import run


@dataclass(frozen=True)
class Verdict:
    held: bool
    kind: str
    reason: str


@dataclass(frozen=True)
class Entry:
    request: Request
    time: float | None
    verdict: Verdict | None  # only Gillnet has a guard


def verdicts(folder, records):
    """The guard's verdict on each of these lines of the log in `folder`: the one that the crawl recorded."""
    return [
        Verdict(record["outcome"] == "held", record.get("risk") or "", record.get("reason") or "")
        for record in records
    ]


def regroup(folder, gillnet):
    """Rewrites the log from capture.db, with the dedup of the Gillnet at `gillnet`."""
    run(*crawlers.gillnet_command(gillnet), "dedup", folder / "out")


def read_log(folder, by_gillnet):
    logged = crawlers.recorded(folder)
    judged = (
        verdicts(folder / "out", [each.record for each in logged]) if by_gillnet else [None] * len(logged)
    )
    return [
        Entry(_as_sent(each.request), each.time, verdict)
        for each, verdict in zip(logged, judged, strict=True)
    ]


def _as_sent(request):
    """Without a fragment, and with the escapes that any client adds."""
    return replace(request, url=quote(request.url.partition("#")[0], safe="!$%&'()*+,/:;=?@[]\\^`{|}~"))


def identity(request):
    """The same for two requests that differ only in their session and their client."""
    override = request.header("x-http-method-override")
    text = f"{request.method} {override} {request.url} ".encode(errors="replace")
    return hashlib.blake2b(text + request.body, digest_size=12).hexdigest()
