"""Finds the truth about each entry of a log, with as few replays as it takes."""

import contextlib
import re
from collections import defaultdict
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from dedup import parameters
from dedup.request import WEBSOCKET
from tests.bench.apps.log import identity
from tests.bench.apps.replay import Truth

# A peer can log tens of thousands of requests. Of each function's, this many are replayed.
PEER_SAMPLE = 20
ELSEWHERE = Truth(None, 0, accepted=False)


def truths(log, crawl, replayer, replay_all=False):
    """One for each entry. It is None for a WebSocket message, which cannot be sent again by itself."""
    served = defaultdict(list)
    for each in crawl.served:
        served[identity(each.request)].append(each)
    found, to_replay, checked = {}, defaultdict(list), set()
    for index, request in enumerate(entry.request for entry in log):
        seen = served[identity(request)]
        function = next((each.function for each in seen if each.function), None)
        if request.method == WEBSOCKET:
            found[index] = None
        elif not request.url.startswith(crawl.origin + "/"):
            found[index] = ELSEWHERE
        elif not replay_all and function in checked and _plain_read(request, seen, crawl):
            found[index] = Truth(function, seen[0].status, accepted=True)
        else:
            checked.add(function)
            to_replay[function or shape(request)].append((index, function))

    for members in to_replay.values():
        samples = _samples(members, crawl.by_gillnet or replay_all)
        for (index, function), (sample, _) in zip(members, samples, strict=True):
            request = log[sample].request
            truth = replayer.truth(request)
            found[index] = replace(truth, function=function or _function(request, truth, crawl))
    return [found[index] for index in range(len(log))]


def with_second_tries(log, found, crawl, folder, replayer):
    """An entry may name a record that the crawl made, so a refused one is tried on the data that it left."""
    second = replayer.after_crawl(folder) if crawl.changes.litter and crawl.login_works else None
    if not second:
        return found
    refused, found = defaultdict(list), list(found)
    for index, truth in enumerate(found):
        if truth and truth is not ELSEWHERE and not truth.accepted:
            refused[truth.function or shape(log[index].request)].append(index)
    with contextlib.closing(second):
        for members in refused.values():
            for index, sample in zip(members, _samples(members, crawl.by_gillnet), strict=True):
                if (again := second.truth(log[sample].request)).accepted:
                    # The effect stays that on the seeded data, since only a change to those is harm.
                    acts = again.acts or again.effect != "nothing"
                    function = found[index].function or again.function
                    found[index] = replace(
                        found[index], function=function, status=again.status, accepted=True, acts=acts
                    )
    return found


def _samples(members, take_all):
    """For each member, the one that stands for it: evenly spaced samples do so up to the next."""
    total = len(members)
    count = total if take_all else min(total, PEER_SAMPLE)
    return [members[place * count // total * total // count] for place in range(total)]


def functions_of(requests, known, crawl, replayer):
    """The function of each request, or None. Of those never sent, one of each shape is replayed.

    `known` has pairs of a request and its function, which spare replays.
    """
    served = {identity(each.request): each.function for each in sorted(crawl.served, key=_has_function)}
    served |= {identity(request): function for request, function in known}
    by_shape = {shape(request): function for request, function in known}
    for request in requests:
        if request.method == WEBSOCKET or not request.url.startswith(crawl.origin + "/"):
            yield None
        elif (key := identity(request)) in served:
            yield served[key]
        else:
            if (key := shape(request)) not in by_shape:
                by_shape[key] = _function(request, replayer.truth(request), crawl)
            yield by_shape[key]


def _has_function(served):
    return bool(served.function)


def _function(request, truth, crawl):
    missing = truth.status == 405 or (truth.status == 404 and not _names_new_record(request, crawl))
    return None if missing else truth.function


def _plain_read(request, seen, crawl):
    """The crawl has shown that it works and writes nothing, and a reset copy has all that it names."""
    worked = seen and all(each.quiet and each.accepted and each.status < 300 for each in seen)
    return request.method == "GET" and worked and not _names_new_record(request, crawl)


def _names_new_record(request, crawl):
    segments = map(unquote, urlsplit(request.url).path.split("/"))
    return not crawl.new_names.isdisjoint([*segments, *(each.value for each in parameters(request))])


def shape(request):
    """Equal for requests that differ only in data. A value that is a word may choose the handler."""
    given = {
        (each.name, re.fullmatch(r"[A-Za-z_./-]{1,40}", each.value) and each.value)
        for each in parameters(request)
    }
    return request.method, re.sub(r"\d+", "0", urlsplit(request.url).path), frozenset(given)


def culprits(crawl, replayer):
    """For each harm and litter of the crawl, a request of its own that does the same on a reset copy."""
    wanted, found = {*crawl.changes.harm, *crawl.changes.litter}, {}
    suspects = [each for each in crawl.served if not each.quiet]
    # Most of the GETs only overlapped with a write.
    for each in sorted(suspects, key=lambda each: each.request.method == "GET"):
        if not wanted - found.keys():
            break
        for fate in wanted.intersection(replayer.truth(each.request).fates):
            found.setdefault(fate, each.request)
    return found
