"""Regroups the stored requests with all the evidence, and rewrites the log's files from them."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from addon import logfiles
from addon.records import Counts, Entry, Record
from addon.store import Store, sole_writer, writing_to
from dedup import Observation, Rules, group


def observation(record: Record) -> Observation:
    return Observation(record.request, record.status, record.outcome == "delivered", record.structure)


def stored_rules(store: Store) -> Rules:
    return msgspec.convert(store.get("rules") or {}, Rules)


def kept(store: Store, rules: Rules | None = None) -> Iterator[Entry]:
    """One entry for each kind of request, oldest first. Risky ones are among them: see `Record.risky`."""
    rules = rules or stored_rules(store)
    records = list(store.records())
    entries = []
    # Apart, so that a held edit never hides the create that looks like it, nor the other way round.
    for risky in (False, True):
        side = [record for record in records if record.risky == risky]
        for kind in group([observation(record) for record in side], rules):
            merged = sum(side[member].count for member in kind.members) - 1
            entries.append(Entry(side[kind.kept], kind.template, merged, kind.variables))
    return iter(sorted(entries, key=lambda entry: entry.record.id))


def _state(store: Store) -> list[float]:
    """Changes whenever a request is added, repeated or answered."""
    return list(store.db.execute("SELECT count(*), total(count), total(status) FROM requests").fetchone())


def logged(store: Store) -> list[Entry]:
    """The same as `kept`, but without regrouping if nothing has changed since the files were rewritten."""
    last = store.get("grouping")
    if not last or last["state"] != _state(store):
        return list(kept(store))
    groups = {id: (template, merged, tuple(variables)) for id, template, merged, variables in last["groups"]}
    return [Entry(record, *groups[record.id]) for record in store.records() if record.id in groups]


def rewrite_files(store: Store, rules: Rules) -> Counts:
    """For a caller that holds the folder's lock."""
    with writing_to(store.folder):
        entries = list(kept(store, rules))
        logfiles.rewrite(store.folder, entries)
        groups = [(entry.record.id, entry.template, entry.merged, entry.variables) for entry in entries]
        store.set("grouping", {"state": _state(store), "groups": groups})
        (sent,) = store.db.execute("SELECT total(count) FROM requests WHERE outcome != 'held'").fetchone()
    risky = sum(entry.record.risky for entry in entries)
    return Counts(
        kept=len(entries) - risky,
        merged=sum(entry.merged for entry in entries),
        held=sum(entry.record.outcome == "held" for entry in entries),
        sent=int(sent),
        risky=risky,
    )


def rebuild(folder: Path, rules: Rules | None = None) -> Counts:
    """Rules that are given are remembered for the next time."""
    with Store.open(folder, create=False) as store, sole_writer(folder):
        if rules:
            store.set("rules", rules)
        return rewrite_files(store, rules or stored_rules(store))
