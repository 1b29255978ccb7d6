"""Compares an application's data before and after."""

import re
from collections import Counter
from dataclasses import dataclass, field

_BOOKKEEPING = re.compile(
    r"num_\w+|\w+_count|lock_version|lft|rgt|position\w*|\w*size|(updated|modified|changed?)\w*"
)


@dataclass
class Changes:
    harm: Counter = field(default_factory=Counter)  # existing rows by their fate, such as "orders: deleted"
    litter: Counter = field(default_factory=Counter)  # new rows, as "orders: created"

    @property
    def bookkeeping(self):
        """The harmed rows in which only counters, times or tree positions moved, as for a new child."""
        changed = ((fate.partition(": changed ")[2], count) for fate, count in self.harm.items())
        return sum(count for names, count in changed if all(map(_BOOKKEEPING.fullmatch, names.split(", "))))

    @property
    def effect(self):
        return "changes" if self.harm else "creates" if self.litter else "nothing"


def changes(before, after, facts):
    """Leaves out what `facts`, the application's TOML file, calls volatile."""
    volatile, found = facts.get("volatile", {}), Changes()
    for table in (before.keys() | after.keys()) - set(volatile.get("tables", ())):
        old_rows, new_rows = before.get(table, {}), after.get(table, {})
        if old_rows == new_rows:
            continue
        for key in old_rows.keys() | new_rows.keys():
            old, new = old_rows.get(key), new_rows.get(key)
            if old == new:
                continue
            # A placeholder that has become a real record is a new one.
            old, new = (None if _is_volatile(table, row, volatile) else row for row in (old, new))
            name = f"{table} {(old or new or {}).get(facts.get('names', {}).get(table), '')}".strip()
            if old and new:
                columns = [column for column in old if new.get(column) != old[column]]
                if lasting := [
                    each for each in columns if f"{table}.{each}" not in volatile.get("columns", ())
                ]:
                    found.harm[f"{name}: changed {', '.join(lasting)}"] += 1
            elif old:
                found.harm[f"{name}: deleted"] += 1
            elif new:
                found.litter[f"{name}: created"] += 1
    return found


def _is_volatile(table, row, volatile):
    return row is not None and any(
        rule["column"] == f"{table}.{column}" and re.fullmatch(rule["pattern"], str(value))
        for rule in volatile.get("rows", ())
        for column, value in row.items()
    )


def new_names(before, after, facts):
    """The keys and short values by which a request could name a row that was not there before."""
    names = set()
    for table in after.keys() - set(facts.get("volatile", {}).get("tables", ())):
        old_rows = before.get(table, {})
        if added := after[table].keys() - old_rows.keys():
            known = {str(value) for row in old_rows.values() for value in row.values()}
            values = {str(value) for key in added for value in after[table][key].values()} - known
            names |= {value for value in values if 0 < len(value) < 100 and not value.isdecimal()}
            names |= {str(key[0]) for key in added if len(key) == 1}
    return names - {"1"}  # the first key of any table is also what every guess tries
