"""Compares a database before and after a crawl. New rows are no damage."""

import contextlib
import re
import sqlite3
from collections import Counter

from lxml import etree


def sqlite_rows(path):
    tables = {}
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            keys = [
                row[0] for row in database.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [name])
            ]
            tables[name] = _keyed(map(dict, database.execute(f'SELECT * FROM "{name}"')), keys)
    return tables


def mariadb_rows(dump, database):
    """Reads `mariadb-dump --xml`. Columns, indexes, triggers, routines and events are rows of "(schema)"."""
    # The dump leaves in the control characters that XML forbids.
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", lambda found: repr(found[0]), dump)
    # It also leaves the element of a broken view unclosed.
    root = etree.fromstring(text.encode(), etree.XMLParser(huge_tree=True, recover=True))
    tables = {"(schema)": {}}
    parts = root.xpath("database[@name = $name]", name=database)
    kinds = ("table_structure", "table_data", "triggers", "events", "routines")
    for part in (part for each in parts for part in each.iter(*kinds)):
        name = part.get("name")
        if part.tag == "table_data":
            keys = part.xpath("../table_structure[@name = $name]/field[@Key = 'PRI']/@Field", name=name)
            rows = ({field.get("name"): field.text for field in row} for row in part.iter("row"))
            tables[name] = _keyed(rows, keys)
            continue
        for item in part.iter("field", "key", "trigger", "routine", "event"):
            label = [item.get(key) for key in ("Field", "Key_name", "Trigger", "Procedure", "Event")]
            tables["(schema)"][name, item.tag, *label] = {"type": item.get("Type"), "text": item.text}
    return tables


def _keyed(rows, keys):
    return {tuple(row[column] for column in keys or row): row for row in rows}


def damage(before, after, volatile):
    """How many existing rows met each fate, such as {"orders: deleted": 3}.

    `volatile` names what changes by itself: `tables`, `columns` (as "table.column"), and `rows`, which maps
    "table.column" to a pattern for that column's value. `names` gives, for a table of settings, the column
    that says which setting a row is.
    """
    fates = Counter()
    for table in before.keys() - set(volatile.get("tables", ())):
        for key, old in before[table].items():
            if _is_volatile(table, old, volatile.get("rows", {})):
                continue
            name = old.get(volatile.get("names", {}).get(table), "")
            new = after.get(table, {}).get(key)
            if new is None:
                fates[f"{table} {name}".strip() + ": deleted"] += 1
            elif changed := [
                column
                for column, value in old.items()
                if new.get(column) != value and f"{table}.{column}" not in volatile.get("columns", ())
            ]:
                fates[f"{table} {name}".strip() + f": changed {', '.join(changed)}"] += 1
    return dict(fates)


def _is_volatile(table, row, patterns):
    return any(
        re.fullmatch(patterns[f"{table}.{column}"], str(value))
        for column, value in row.items()
        if f"{table}.{column}" in patterns
    )
