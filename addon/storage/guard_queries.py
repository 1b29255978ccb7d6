"""Questions about the guard's stored verdicts: what it let through, and what it held with no evidence."""

from collections import Counter

from addon.guard.calls import calls_of
from addon.guard.judge import Guard, route_of
from addon.guard.memory import ANSWERED_AS_WRITE, Memory
from addon.guard.rules import READING_RULES
from addon.protocol.policy import Policy
from addon.protocol.records import Record
from addon.storage.store import Store, encode_json


def delivered_writes(store: Store) -> list[tuple[str, str, int, str]]:
    """Method, URL, times sent and the guard's reason. A 5xx counts, since the write may have come first."""
    query = """
        SELECT method, url, sum(count), reason FROM requests
        WHERE outcome = 'delivered' AND status NOT BETWEEN 400 AND 499 AND (
            rule = ? OR cause IN ('action', 'hint', 'link') AND risk != 'sign-in'
            AND rule NOT IN (SELECT value FROM json_each(?))
            AND (method NOT IN ('GET', 'HEAD', 'OPTIONS') OR risk != '' OR rule = 'blank-form')
        )
        GROUP BY method, url ORDER BY min(id)"""
    return list(store.db.execute(query, (ANSWERED_AS_WRITE, encode_json(READING_RULES))))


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
