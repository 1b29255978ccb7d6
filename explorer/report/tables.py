"""What every tab of the report but the first two is made of: tables of plain text. types.d.ts mirrors it."""

from collections.abc import Iterable, Sequence

import msgspec

MOST_ROWS = 20_000  # of a table in the report


class Item(msgspec.Struct, omit_defaults=True):
    """One of the things that a row stands for."""

    text: str
    note: str = ""
    request: int = 0


class Row(msgspec.Struct, omit_defaults=True):
    """It can be opened if it has more than its cells."""

    cells: Sequence[str]
    request: int = 0  # the id of a record
    evidence: str = ""
    items: Sequence[Item] = ()


class Table(msgspec.Struct):
    title: str
    note: str
    columns: list[str]  # a name, then its look: ":code", ":badge", ":number" or ":copy"
    rows: list[Row]
    total: int  # of rows, shown or not
    count: int  # of the things that they stand for
    command: str  # offered for copying


class Section(msgspec.Struct):
    id: str  # in the address
    name: str
    tables: list[Table]
    count: int | None = None  # on its tab
    unit: str = ""  # what is counted, in the singular
    question: str = ""  # with one, it has a place on the first screen
    answer: str = ""  # a line for each part of it


def table(
    title: str, columns: str, rows: Iterable[Row | Sequence[str]], note: str = "", command: str = ""
) -> Table:
    rows = list(rows)
    shown = [row if isinstance(row, Row) else Row(row) for row in rows[:MOST_ROWS]]
    return Table(title, note, columns.split("|"), shown, len(rows), len(rows), command)


def filled(tables: Iterable[Table]) -> list[Table]:
    return [each for each in tables if each.total]


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def tally(tables: Iterable[Table]) -> str:
    return "\n".join(f"{each.title}: {each.count:,}" for each in tables)


def capitalised(text: str) -> str:
    """As the start of a sentence. A URL stays as it is."""
    return text if "://" in text.partition(" ")[0] else text[:1].upper() + text[1:]
