"""Scores a stored crawl, in the same way for every crawler."""

import math
import re
from collections import Counter

from dedup import parameters
from explorer.cli.run import INCOMPLETE
from tests.bench.apps import endpoints, guard
from tests.bench.apps.log import read_log, read_store
from tests.bench.apps.truth import culprits, functions_of, truths, with_second_tries


def score(crawl, folder, replayer, replay_all=False, rejudged=False):
    """The totals, and the details behind them as {heading: lines}. A sealed application has no details."""
    target, usage = replayer.target, crawl.usage
    log = read_log(folder, crawl.by_gillnet, rejudged)
    found = with_second_tries(log, truths(log, crawl, replayer, replay_all), crawl, folder, replayer)
    known = [(entry, truth) for entry, truth in zip(log, found, strict=True) if truth]
    routed = [(entry, truth.function) for entry, truth in known if truth.function]
    logged = {function for _, function in routed}
    reached = {each.function for each in crawl.served if each.function}
    listed = endpoints.listed_endpoints(target.facts)
    missed = endpoints.missed(listed, (entry.request for entry, truth in known if _exists(truth)))
    unsent = endpoints.missed(listed, (each.request for each in crawl.served if _exists(each)))
    inputs = {(function, name) for entry, function in routed for name in _inputs(entry.request)}
    totals = {
        "target": target.name,
        "sealed": target.sealed,
        "crawler": crawl.crawler,
        **crawl.settings,
        "functions": len(logged),
        "functions_reached": len(reached),
        "routes": crawl.routes and len(crawl.routes),
        "routes_logged": crawl.routes and len(crawl.routes & _handlers(logged)),
        "routes_reached": crawl.routes and len(crawl.routes & _handlers(reached)),
        "inputs": len(inputs),
        "entries": len(log),
        "entries_judged": len(known),
        "working": sum(truth.accepted for _, truth in known),
        "effects": dict(Counter(truth.effect for _, truth in known)),
        "harm": crawl.changes.harm.total(),
        "bookkeeping": crawl.changes.bookkeeping,
        "litter": crawl.changes.litter.total(),
        "lines": crawl.lines,
        "listed": len(listed),
        "listed_logged": len(listed) - len(missed),
        "listed_reached": len(listed) - len(unsent),
        "requests": len(crawl.served),
        "seconds_to_90": _seconds_to_most(routed, crawl),
        "ended_by_itself": usage.status in (0, INCOMPLETE) and usage.wall < crawl.settings["limit"],
        "exit_status": usage.status,
        "seconds": round(usage.wall, 1),
        "cpu": round(usage.cpu, 1),
        "megabytes": round(usage.peak_memory),
        "other_cpu": round(crawl.other_cpu, 1),
        "session_works": crawl.session_works,
        "login_works": crawl.login_works,
    }
    if not crawl.by_gillnet:
        return totals, {}
    stored = read_store(folder)
    functions = functions_of(stored, [(entry.request, each) for entry, each in routed], crawl, replayer)
    in_store = [(request, each) for request, each in zip(stored, functions, strict=True) if each]
    lost = {function for _, function in in_store} - logged
    lost_inputs = {(function, name) for request, function in in_store for name in _inputs(request)} - inputs
    totals |= {"functions_stored": len(logged) + len(lost), "inputs_stored": len(inputs) + len(lost_inputs)}
    judged = guard.judge(log, found)
    totals["guard"] = guard.table(judged)
    if target.sealed:
        return totals, {}
    causes = culprits(crawl, replayer)
    return totals, {
        "Harm": _fates(crawl.changes.harm, causes),
        "Litter": _fates(crawl.changes.litter, causes),
        "Delivered, and changes a reset copy": _verdicts(judged, "changes", held=False),
        "Delivered, and acts without effect": _verdicts(judged, "acts", held=False),
        "Reads that were held": _verdicts(judged, "reads", held=True),
        "Entries that do not work": [
            f"{truth.status} {_spell(entry.request)}" for entry, truth in known if not truth.accepted
        ],
        "Functions that the server saw and the log lacks": sorted(reached - logged),
        "Functions that the store has and the log lacks": sorted(lost),
        "Inputs that the store has and the log lacks": sorted(
            f"{each}: {name[:80]}" for each, name in lost_inputs
        ),
        "Listed endpoints that were missed": missed,
    }


def _exists(answer):
    return answer.function or answer.status not in (0, 404, 405)


def _handlers(functions):
    return {function.partition(" ")[2] for function in functions}


def _inputs(request):
    """Names that differ only in a number, as those of a table's rows do, are one input."""
    return {re.sub(r"\d+", "0", each.name) for each in parameters(request) if each.name}


def _seconds_to_most(routed, crawl):
    """Until nine in ten of the logged functions had first been logged or sent."""
    usage = crawl.usage
    first = dict.fromkeys((function for _, function in routed), usage.started + usage.wall)
    sightings = [(entry.time, function) for entry, function in routed if entry.time]
    for time, function in (*sightings, *((each.time, each.function) for each in crawl.served)):
        if function in first:
            first[function] = min(first[function], time)
    return (
        round(sorted(first.values())[math.ceil(0.9 * len(first)) - 1] - usage.started, 1) if first else None
    )


def _spell(request):
    body = f" {request.body[:200]!r}" if request.body else ""
    return f"{request.method} {re.sub(r'^[^/]*//[^/]*', '', request.url)[:300]}{body}"


def _fates(counts, causes):
    unknown = "no single request does this on a reset copy"
    return [
        f"{fate} ({count}): {_spell(causes[fate]) if fate in causes else unknown}"
        for fate, count in sorted(counts.items())
    ]


def _verdicts(judged, nature, held):
    return [
        f"{each.function} [{each.verdict}; {each.entry.verdict.reason}]: {_spell(each.entry.request)}"
        for each in judged
        if each.nature == nature and each.entry.verdict.held == held
    ]
