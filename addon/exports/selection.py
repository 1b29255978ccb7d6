"""Which of the kept requests an export holds."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from addon.protocol.records import Entry, Record
from addon.scope.patterns import Patterns
from dedup import parameters
from dedup.urls import origin_of


def risk_kind(record: Record) -> str:
    """One of RISKS for a risky record, even one that was held with none, and otherwise empty."""
    return record.risk or ("unexplained" if record.risky else "")


@dataclass(frozen=True)
class Selection:
    """An empty filter lets everything through, but risky and unconfirmed requests have to be asked for."""

    hosts: tuple[str, ...] = ()  # globs, with or without a port
    methods: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()  # such as 200 and 4xx
    has_parameters: bool = False
    risks: tuple[str, ...] = ("",)  # "" stands for the requests that are not risky
    unconfirmed: bool = False
    urls: tuple[str, ...] = ()  # patterns, as for --exclude

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.urls)

    def passes_filters(self, entry: Entry) -> bool:
        record = entry.record
        return (
            (not self.methods or record.method in self.methods)
            and (not self.statuses or self._has_status(record.status))
            and (not self.hosts or self._has_host(record.url))
            and (not self.urls or bool(self._patterns.find(record.url)))
            and (not self.has_parameters or bool(entry.variables or parameters(record.request)))
        )

    def _has_status(self, status: int) -> bool:
        return str(status) in self.statuses or f"{status // 100}xx" in self.statuses

    def _has_host(self, url: str) -> bool:
        origin = origin_of(url)
        names = (origin.host, origin.authority, f"{origin.host}:{origin.port}") if origin else ()
        return any(name == host or fnmatchcase(name, host) for name in names for host in self.hosts)
