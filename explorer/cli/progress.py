"""Progress while a crawl runs: a live line on a terminal, and a plain one now and then elsewhere."""

import asyncio
import sys

from addon.system.terminal import plain_output
from explorer.frontier.progress import Progress

_LIVE_SECONDS = 0.25
_PLAIN_SECONDS = 10


def _figures(progress: Progress) -> dict[str, str]:
    seconds, counts = progress.seconds, progress.counts
    return {
        "time": f"{seconds:.0f} s",
        "pages": str(progress.pages),
        "queue": str(progress.queued),
        "kept": str(counts.kept),
        "merged": str(counts.merged),
        "held": str(counts.held),
        "rate": f"{counts.sent / seconds:.0f}/s",
    }


async def show_progress(progress: Progress) -> None:
    while not sys.stderr.isatty():
        await asyncio.sleep(_PLAIN_SECONDS)
        print(
            ", ".join(f"{name} {value}" for name, value in _figures(progress).items()),
            file=sys.stderr,
            flush=True,
        )

    from rich.console import Console
    from rich.live import Live
    from rich.table import Table

    with Live(console=Console(file=sys.__stderr__), transient=True, auto_refresh=False) as live:
        plain_output()  # Rich has put streams of its own in place, which act on escape sequences
        while True:
            figures = _figures(progress)
            table = Table(*figures, box=None, header_style="dim", padding=(0, 2))
            table.add_row(*figures.values(), style="bold")
            live.update(table, refresh=True)
            await asyncio.sleep(_LIVE_SECONDS)
