"""What is known of a record that the crawl created in the application."""

import time
from typing import NamedTuple

import msgspec

# A proof counts for this long after the record last showed the marker, since its id may be given out again.
PROOF_SECONDS = 600
OWN = "own"  # the source of a hint that leads to a record that is, or may be, ours
OWN_RECORD = "own-record"  # the guard's rule that sends a change to one
OWN_FIRST = "own-first"  # the rule that holds a create which a record of ours has room for
OVERWROTE = "the form may have overwritten an older record, so check it by hand"


class RecordId(NamedTuple):
    """An id means nothing without its resource: /notes/5 and /orders/5 are two records."""

    resource: tuple[str, ...]  # the origin, the nouns and the parents' ids before it
    value: str

    def holds(self, resource: tuple[str, ...]) -> bool:
        """Whether the records of that resource lie within this one."""
        start = (*self.resource, f"{self.resource[-1]}={self.value}")
        return resource[: len(start)] == start and len(resource) > len(start)


class Creation(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    """One delivered create, and the record that it made. A later `version` replaces an earlier one."""

    key: str
    version: int = 0
    # The request.
    method: str
    url: str
    page: str = ""
    time: float
    resource: tuple[str, ...]
    typed: tuple[str, ...] = ()  # its values that carry the marker
    references: tuple[str, ...] = ()  # its other values that may be ids, each as name=value
    containers: tuple[str, ...] = ()  # those that choose a project, a database or the like, as name=value
    highest: int = 0  # of the numbers that were seen under its resource before it
    # The answer.
    accepted: bool = True  # or else it may be a refusal, until the record shows up
    landing: str = ""  # where it redirected to
    anchor: str = ""  # the number in that URL's fragment
    # The record.
    candidates: tuple[RecordId, ...] = ()  # new ids that the application gave for it, still to be proven
    ids: tuple[RecordId, ...] = ()  # the proven ones
    address: str = ""  # of its own page, or of its JSON
    shown_at: str = ""  # the page on which it was proven
    proven: float = 0  # when it first showed the marker
    confirmed: float = 0  # when it last showed the marker
    shared: str = ""  # why deleting it may take others' records along
    parts: tuple[str, ...] = ()  # the children that the create itself described, each as id and texts
    overwrote: bool = False  # it may be an older record, which the form replaced
    removed: bool = False

    @property
    def is_proven(self) -> bool:
        return bool(self.ids) and not (self.removed or self.overwrote)

    @property
    def is_fresh(self) -> bool:
        return time.time() - self.confirmed < PROOF_SECONDS

    @property
    def name(self) -> str:
        return next(iter(self.typed), "")
