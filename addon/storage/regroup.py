"""Regroups the stored requests with all the evidence, and rewrites the log's files from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec

from addon.protocol.creation import OWN_FIRST, OWN_RECORD
from addon.protocol.records import Counts, Entry, Record
from addon.storage import logfiles
from addon.storage.origins import origins_of
from addon.storage.store import Store, sole_writer, writing_to
from addon.storage.unconfirmed import find_unconfirmed, is_guess
from addon.system.collector import gc_paused
from dedup import Group, Observation, Origins, Rules, cover, group

_MOST_VIEWS = 500
# All that `find_unconfirmed` and `origins_of` get to see. The others would take most of the memory.
_ANSWER_HEADERS = frozenset({"allow"})


def observation(record: Record) -> Observation:
    delivered, risk = record.outcome == "delivered", record.risk or ("held" if record.risky else "")
    own, spare = delivered and record.rule == OWN_RECORD, record.rule == OWN_FIRST
    return Observation(
        record.request, record.status, delivered, record.structure, is_guess(record), risk, own, spare
    )


def stored_rules(store: Store) -> Rules:
    return msgspec.convert(store.get("rules") or {}, Rules)


def kept(store: Store) -> list[Entry]:
    """The entries of the log, oldest first. Risky ones are among them: see `Record.risky`."""
    return [entry for entry in all_entries(store) if not entry.unconfirmed]


def all_entries(store: Store) -> list[Entry]:
    """Those of the log, and one for each kind of unconfirmed guess."""
    last = store.get("grouping")
    if not last or last["state"] != _state(store):
        return _regroup(store, stored_rules(store))
    groups = {
        id: [tuple(each) if isinstance(each, list) else each for each in rest] for id, *rest in last["groups"]
    }
    return _entries(store, groups)


def _entries(store: Store, groups: Mapping[int, Sequence[Any]]) -> list[Entry]:
    """`groups` has the other fields of each entry, by the id of its record."""
    return [Entry(record, *groups[record.id]) for record in store.records(groups)]


@gc_paused()
def _regroup(store: Store, rules: Rules) -> list[Entry]:
    return _entries(store, _grouping(store, rules))


def _grouping(store: Store, rules: Rules) -> dict[int, tuple[Any, ...]]:
    records = list(store.slim_records(_ANSWER_HEADERS))
    reasons = find_unconfirmed(records)
    origins = origins_of(store, records) if rules.mode == "smart" else Origins()
    counts, observations = {each.id: each.count for each in records}, list(map(observation, records))
    del records  # the search for groups takes over their memory
    groups: dict[int, tuple[Any, ...]] = {}
    for unconfirmed in (False, True):
        is_on_side = [(id in reasons) == unconfirmed for id in counts]
        ids, side = list(compress(counts, is_on_side)), list(compress(observations, is_on_side))
        for kind in _groups(side, rules, origins):
            id, merged = ids[kind.kept], sum(counts[ids[member]] for member in kind.members) - 1
            urls = (side[member].request.url for member in kind.members)
            views = tuple(url for url in urls if "#" in url)[:_MOST_VIEWS]
            groups[id] = kind.template, merged, kind.variables, len(groups), reasons.get(id, ""), views
    return groups


def _groups(observations: list[Observation], rules: Rules, origins: Origins) -> Iterator[Group]:
    if rules.mode == "smart":
        yield from cover(observations, rules, origins)
        return
    # Apart, so that a held edit never hides the create that looks like it, nor the other way round.
    for risky in (False, True):
        side = [index for index, each in enumerate(observations) if bool(each.risk) == risky]
        for kind in group([observations[index] for index in side], rules):
            yield replace(kind, kept=side[kind.kept], members=[side[member] for member in kind.members])


def _state(store: Store) -> list[float]:
    """Changes whenever a request is added, repeated, answered or found to be risky."""
    query = "SELECT count(*), total(count), total(status), total(risk != '') FROM requests"
    return list(store.db.execute(query).fetchone())


def rewrite_files(store: Store, rules: Rules) -> Counts:
    """Groups by these rules and rewrites the log files. The caller must hold the folder's lock."""
    with writing_to(store.folder):
        return write_files(store, _regroup(store, rules))


def write_files(store: Store, entries: list[Entry]) -> Counts:
    """Writes the log files, and stores the grouping so that `kept` need not work it out again."""
    with writing_to(store.folder):
        logged = [entry for entry in entries if not entry.unconfirmed]
        logfiles.rewrite(store.folder, logged)
        groups = [(entry.record.id, *msgspec.structs.astuple(entry)[1:]) for entry in entries]
        store.set("grouping", {"state": _state(store), "groups": groups})
        (sent,) = store.db.execute("SELECT total(count) FROM requests WHERE outcome != 'held'").fetchone()
    return counts_of(logged, int(sent))


def counts_of(entries: list[Entry], sent: int = 0) -> Counts:
    risky = sum(entry.record.risky for entry in entries)
    return Counts(
        kept=len(entries) - risky,
        merged=sum(entry.merged for entry in entries),
        held=sum(entry.record.outcome == "held" for entry in entries),
        sent=sent,
        risky=risky,
    )


def rebuild(folder: Path, **changes: Any) -> Counts:
    """Stores changes to the folder's Rules, such as `mode="strict"`, and rewrites the log files."""
    with Store.open(folder, create=False) as store, sole_writer(folder):
        old = stored_rules(store)
        unpinned = replace(old, selectors=old.selectors - changes.get("data", set()))  # or it would win
        rules = replace(unpinned, **changes)
        store.set("rules", rules)
        return rewrite_files(store, rules)
