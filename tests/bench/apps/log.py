"""A crawler's own log, as the scorer reads it."""

import hashlib
from dataclasses import dataclass, replace
from urllib.parse import quote

from addon.guard import Guard, Memory
from addon.storage.store import Store
from dedup.request import Request
from explorer.engine.folder import stored_settings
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


def _recorded_verdict(line):
    return Verdict(line["outcome"] == "held", line.get("risk") or "", line.get("reason") or "")


def _new_verdicts(folder):
    """What this checkout's guard says of each stored request, on its stored evidence and in order."""
    with Store.open(folder, create=False) as store:
        policy = stored_settings(store).policy(tuple(store.get("origins")), store.get("marker"))
        records = list(store.records())
    guard = Guard(policy, memory := Memory())
    for record in records:
        if record.cause != "login":
            deliver, record.risk, record.rule, record.reason = guard.judge(record.request, record.cause_again)
            record.outcome = "delivered" if deliver else "held"
            memory.learn(record)
    return {
        (record.method, record.url, record.body): Verdict(
            record.outcome == "held", record.risk, record.reason
        )
        for record in records
    }


def regroup(folder, gillnet):
    """Rewrites the log from capture.db, with the dedup of the Gillnet at `gillnet`."""
    run(*crawlers.gillnet_command(gillnet), "dedup", folder / "out")


def read_log(folder, by_gillnet, rejudged=False):
    new = _new_verdicts(folder / "out") if by_gillnet and rejudged else {}
    log = []
    for each in crawlers.recorded(folder):
        key = each.request.method, each.request.url, each.request.body
        verdict = new.get(key) or _recorded_verdict(each.record) if by_gillnet else None
        log.append(Entry(_as_sent(each.request), each.time, verdict))
    return log


def read_store(folder):
    """Every distinct request of Gillnet's, as it was before dedup."""
    with Store.reading(folder / "out") as store:
        return [_as_sent(record.request) for record in store.records()]


def _as_sent(request):
    """Without a fragment, and with the escapes that any client adds."""
    return replace(request, url=quote(request.url.partition("#")[0], safe="!$%&'()*+,/:;=?@[]\\^`{|}~"))


def identity(request):
    """The same for two requests that differ only in their session and their client."""
    override = request.header("x-http-method-override")
    text = f"{request.method} {override} {request.url} ".encode(errors="replace")
    return hashlib.blake2b(text + request.body, digest_size=12).hexdigest()
