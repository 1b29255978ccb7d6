"""How a crawl ended."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from addon.protocol.records import Counts
from addon.storage.store import Store
from explorer.frontier.frontier import Progress


@dataclass(frozen=True)
class CrawlOutcome:
    folder: Path
    complete: bool  # no task was left undone
    reason: str  # why it ended, such as "--max-time 60 was reached"
    seconds: float
    pages: int
    counts: Counts

    @classmethod
    def save(cls, folder: Path, progress: Progress) -> Self:
        """The report reads the ending from the folder."""
        reason = progress.ending or "nothing was left to try"
        with Store.open(folder) as store:
            store.set("ending", {"reason": reason, "seconds": progress.seconds})
        return cls(folder, not progress.ending, reason, progress.seconds, progress.pages, progress.counts)
