"""What Gillnet knows about a request beyond its bytes. Exports carry it, so that an import can restore it."""

from typing import Any

import msgspec

from addon.protocol.events import Outcome
from addon.protocol.records import Entry


class Notes(msgspec.Struct, frozen=True, gc=False):
    template: str
    merged: int = 0
    cause: str = "manual"
    page: str = ""
    steps: tuple[str, ...] = ()
    outcome: Outcome = "delivered"
    risk: str = ""
    rule: str = ""
    reason: str = ""
    structure: str = ""  # in hexadecimal: it is too long for a JSON number


def notes_of(entry: Entry) -> dict[str, Any]:
    record = entry.record
    return {
        "template": entry.template,
        "merged": entry.merged,
        "cause": record.cause,
        "page": record.page,
        "steps": record.steps,
        "outcome": record.outcome,
        "risk": record.risk,
        "rule": record.rule,
        "reason": record.reason,
        "structure": "" if record.structure is None else f"{record.structure:x}",
    }
