"""Which of the kept requests an export holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from msgspec.structs import replace

from addon.protocol.records import Entry, Record
from addon.scope.rules import origin_of
from addon.storage.store import Store, decode_headers
from dedup import parameters


def risk_kind(record: Record) -> str:
    return record.risk or ("unexplained" if record.risky else "")


@dataclass(frozen=True)
class Selection:
    """A filter that is left empty lets everything through, but risky requests have to be asked for."""

    hosts: tuple[str, ...] = ()  # globs, with or without a port
    methods: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()  # such as 200 and 4xx
    has_parameters: bool = False
    risks: tuple[str, ...] = ("",)  # "" stands for the requests that are not risky

    def passes_filters(self, entry: Entry) -> bool:
        record = entry.record
        return (
            (not self.methods or record.method in self.methods)
            and (not self.statuses or self._has_status(record.status))
            and (not self.hosts or self._has_host(record.url))
            and (not self.has_parameters or bool(entry.variables or parameters(record.request)))
        )

    def _has_status(self, status: int) -> bool:
        return str(status) in self.statuses or f"{status // 100}xx" in self.statuses

    def _has_host(self, url: str) -> bool:
        origin = origin_of(url)
        names = (origin.host, origin.authority, f"{origin.host}:{origin.port}") if origin else ()
        return any(name == host or fnmatchcase(name, host) for name in names for host in self.hosts)


class Replays:
    """The requests as `gillnet replay` last sent them, with fresh cookies and tokens."""

    def __init__(self, store: Store) -> None:
        rows = store.db.execute("SELECT id, url, headers, body, matches FROM replays")
        self._rows = {row[0]: row[1:] for row in rows}

    def __bool__(self) -> bool:
        return bool(self._rows)

    def count_doubtful(self, entries: Iterable[Entry]) -> int:
        """Those that were not replayed, or whose answer was no longer the same."""
        return sum(not self._rows.get(entry.record.id, (False,))[-1] for entry in entries)

    def refresh(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            if row := self._rows.get(entry.record.id):
                headers = decode_headers(row[1])
                yield replace(entry, record=replace(entry.record, url=row[0], headers=headers, body=row[2]))
            else:
                yield entry
