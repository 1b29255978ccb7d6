"""Questions about the guard's stored verdicts: what it let through, and what it held with no evidence."""

from collections import Counter
from typing import NamedTuple

from addon.guard.calls import calls_of
from addon.guard.judge import Guard, route_of
from addon.guard.memory import ANSWERED_AS_WRITE, Memory
from addon.guard.rules import READING_RULES
from addon.protocol.creation import OWN_RECORD
from addon.protocol.policy import Policy
from addon.protocol.records import Record
from addon.storage.store import Store, encode_json


class DeliveredWrite(NamedTuple):
    method: str
    url: str
    times: int
    reason: str  # the guard's
    id: int  # of its first request
    in_doubt: bool  # it got no answer or a server error, though it may have had its effect


def delivered_writes(store: Store) -> list[DeliveredWrite]:
    """Those of the explorer, but for changes to its own records, and what pages send on loading anyway.

    A read is no write for sharing a held one's route.
    """
    query = """
        SELECT method, url, sum(count), reason, min(id),
            max(status NOT BETWEEN 100 AND 499 AND method != 'WS')
        FROM requests WHERE outcome IN ('delivered', 'failed') AND status NOT BETWEEN 400 AND 499 AND (
            rule = ? OR cause IN ('action', 'hint', 'link') AND risk != 'sign-in'
            AND rule NOT IN (SELECT value FROM json_each(?))
            AND (
                method NOT IN ('GET', 'HEAD', 'OPTIONS') OR rule = 'blank-form'
                OR risk != '' AND (rule != 'remembered' OR reason LIKE '%, but %')
            )
        )
        GROUP BY method, url ORDER BY min(id)"""
    harmless = encode_json([*READING_RULES, "page-load", OWN_RECORD])
    return [DeliveredWrite(*row) for row in store.db.execute(query, (ANSWERED_AS_WRITE, harmless))]


def unexplained_routes(store: Store) -> list[tuple[str, int, str]]:
    """The --allow pattern, times held and reason of each route held as unexplained; commonest first."""
    times, reasons = Counter[str](), {}
    for record in store.records():
        if record.outcome == "held" and record.risk == "unexplained" and record.rule != "--hold":
            for route in map(route_of, calls_of(record.request)):
                times[route] += record.count
                reasons[route] = record.reason
    return [(route, count, reasons[route]) for route, count in times.most_common()]


def releasing_pattern(record: Record) -> str:
    """The --allow pattern for a held request's function. Empty if the guard could not read the request."""
    return min(map(route_of, calls_of(record.request)), default="")


def released_urls(store: Store, policy: Policy) -> set[str]:
    """The held requests that this policy would send, and the pages that made them."""
    guard = Guard(policy, Memory.of(store.records()))
    held = (record for record in store.records() if record.outcome == "held")
    released = [record for record in held if guard.judge(record.request, record.cause_again).deliver]
    return {url for record in released for url in (record.url, record.page)}
