"""How a crawl ended, and how to go on from there."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from addon.protocol.records import MERELY_EMPTY, Counts
from addon.storage import frontier_tables, queries
from addon.storage.store import Store
from explorer.frontier.progress import Progress

Ending = Literal["complete", "stopped", "incomplete"]


@dataclass(frozen=True)
class CrawlOutcome:
    folder: Path
    ending: Ending
    reason: str  # such as "--max-time 60 was reached"
    needs_session: bool  # going on takes a new cookie or token, or a login
    seconds: float
    pages: int
    counts: Counts
    skipped: dict[str, int]  # what was left alone on purpose, by reason

    @property
    def complete(self) -> bool:
        return self.ending == "complete"

    @classmethod
    def save(cls, folder: Path, progress: Progress) -> Self:
        """The report reads the ending from the folder."""
        with Store.open(folder) as store:
            lost = frontier_tables.gaps(store, "session")
            ending, reason = _ending(progress, bool(lost), _failed_views(store, progress))
            skipped = {str(why): len(what) for why, what in progress.skipped.items() if what}
            store.set(
                "ending",
                {"ending": ending, "reason": reason, "seconds": progress.seconds, "skipped": skipped},
            )
        return cls(
            folder, ending, reason, bool(lost), progress.seconds, progress.pages, progress.counts, skipped
        )


def _failed_views(store: Store, progress: Progress) -> int:
    """A page that is empty with no sign of failure may be meant to be. Most of a site's pages are not."""
    reasons = [reason for _, reason in frontier_tables.gaps(store, "view")]
    is_most = 2 * len(reasons) > max(progress.rendered, queries.page_count(store))
    return len(reasons) - (0 if is_most else reasons.count(MERELY_EMPTY))


def _ending(progress: Progress, session_lost: bool, blank_views: int) -> tuple[Ending, str]:
    faults = [f"{site} gave no usable answer ({why})" for site, why in progress.hosts_down.items()]
    if session_lost:
        faults.append("the session was lost")
    # A limit already says that work is left. It must not hide that the application hardly rendered at all.
    if blank_views and (not progress.stopped_by or 2 * blank_views >= progress.rendered):
        faults.append(
            f"{blank_views} of {max(progress.rendered, blank_views)} pages showed nothing in the browser"
        )
    if progress.missed and not (faults or progress.stopped_by):
        faults.append(f"requests kept failing on {progress.missed} of its pages")
    if faults:
        return "incomplete", ", and ".join(filter(None, (progress.stopped_by, *faults)))
    return (
        ("stopped", progress.stopped_by) if progress.stopped_by else ("complete", "nothing was left to try")
    )
