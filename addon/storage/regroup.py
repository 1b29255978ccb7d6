"""Regroups the stored requests with all the evidence, and rewrites the log's files from them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from addon.protocol.records import Counts, Entry, Record
from addon.storage import logfiles
from addon.storage.store import Store, sole_writer, writing_to
from addon.system.collector import gc_paused
from dedup import Observation, Rules, group


def observation(record: Record) -> Observation:
    return Observation(record.request, record.status, record.outcome == "delivered", record.structure)


def stored_rules(store: Store) -> Rules:
    return msgspec.convert(store.get("rules") or {}, Rules)


def kept(store: Store) -> list[Entry]:
    """One entry for each kind of request, oldest first. Risky ones are among them: see `Record.risky`."""
    last = store.get("grouping")
    if not last or last["state"] != _state(store):
        return _regroup(store, stored_rules(store))
    groups = {id: (template, merged, tuple(variables)) for id, template, merged, variables in last["groups"]}
    return [Entry(record, *groups[record.id]) for record in store.records(groups)]


@gc_paused()
def _regroup(store: Store, rules: Rules) -> list[Entry]:
    records = list(store.records())
    entries = []
    # Apart, so that a held edit never hides the create that looks like it, nor the other way round.
    for risky in (False, True):
        side = [record for record in records if record.risky == risky]
        for kind in group([observation(record) for record in side], rules):
            merged = sum(side[member].count for member in kind.members) - 1
            entries.append(Entry(side[kind.kept], kind.template, merged, kind.variables))
    return sorted(entries, key=lambda entry: entry.record.id)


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
        logfiles.rewrite(store.folder, entries)
        groups = [(entry.record.id, entry.template, entry.merged, entry.variables) for entry in entries]
        store.set("grouping", {"state": _state(store), "groups": groups})
        (sent,) = store.db.execute("SELECT total(count) FROM requests WHERE outcome != 'held'").fetchone()
    return counts_of(entries, int(sent))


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
