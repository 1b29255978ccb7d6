"""Progress while a crawl runs: a live view on a terminal, and a plain line now and then elsewhere.

URLs are shown as routes, without their values: these may be tokens, and a CI log is read by many.
"""

import asyncio
import sys
from collections import deque
from collections.abc import Iterator

from addon.protocol.events import Exchange
from addon.protocol.records import Record
from addon.system.terminal import plain_output
from dedup import url_shape
from dedup.urls import after_origin
from explorer.errors import printable
from explorer.frontier.progress import Progress, SessionStatus

_LIVE_SECONDS = 0.25
_PLAIN_SECONDS = 10
_RECENT_SECONDS = 10
_MOST_TABS = 8
_LONGEST_ROUTE = 120
_SESSION_STYLES = {
    SessionStatus.LOST: "bold red",
    SessionStatus.ALIVE: "green",
    SessionStatus.RENEWED: "green",
}


class FindRate:
    """Tells whether finds are still coming, from the counts at each look."""

    def __init__(self) -> None:
        self._most = 0
        self._gains: deque[tuple[float, int]] = deque()
        self._last = 0.0

    def look(self, progress: Progress) -> str:
        now, found = progress.seconds, progress.counts.kept + progress.counts.risky
        if found > self._most:
            self._gains.append((now, found - self._most))
            self._most, self._last = found, now
        while self._gains and now - self._gains[0][0] > _RECENT_SECONDS:
            self._gains.popleft()
        if gained := sum(gain for _, gain in self._gains):
            return f"{gained} new in the last {_RECENT_SECONDS} s"
        return f"nothing new for {now - self._last:.0f} s"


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


def _route(url: str) -> str:
    return printable(after_origin(url_shape(url))[:_LONGEST_ROUTE])


def _find(find: Exchange | Record) -> str:
    status = find.status if find.outcome == "delivered" else find.outcome
    return f"{status or 'sent':<4} {printable(find.method)} {_route(find.url)}"


def _tabs(progress: Progress) -> Iterator[str]:
    tabs = list(progress.in_tabs.values())
    yield from (f"{progress.seconds - since:2.0f} s {_route(url)}" for url, since in tabs[:_MOST_TABS])
    if len(tabs) > _MOST_TABS:
        yield f"and {len(tabs) - _MOST_TABS} more"


def plain_line(progress: Progress, finds: str) -> str:
    figures = ", ".join(f"{name} {value}" for name, value in _figures(progress).items())
    newest = f"; newest: {_find(progress.newest[-1])}" if progress.newest else ""
    return f"{figures}; session: {progress.session}; {finds}{newest}"


async def _show_plain(progress: Progress) -> None:
    rate = FindRate()
    while True:
        for _ in range(_PLAIN_SECONDS):
            await asyncio.sleep(1)
            finds = rate.look(progress)
        print(plain_line(progress, finds), file=sys.stderr, flush=True)


async def _show_live(progress: Progress) -> None:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.table import Column, Table
    from rich.text import Text  # a plain string would be read as Rich's markup

    rate = FindRate()
    with Live(console=Console(file=sys.__stderr__), transient=True, auto_refresh=False) as live:
        plain_output()  # Rich has put streams of its own in place, which act on escape sequences
        while True:
            figures = _figures(progress)
            table = Table(*figures, box=None, header_style="dim", padding=(0, 2))
            table.add_row(*figures.values(), style="bold")
            state = Table.grid(Column(style="dim", width=11), Column(no_wrap=True, ratio=1), expand=True)
            state.add_row("  session", Text(progress.session, _SESSION_STYLES.get(progress.session, "")))
            state.add_row("  finds", rate.look(progress))
            for name, lines in (("newest", map(_find, reversed(progress.newest))), ("tabs", _tabs(progress))):
                for number, line in enumerate(lines):
                    state.add_row("" if number else f"  {name}", Text(line))
            live.update(Group(table, "", state), refresh=True)
            await asyncio.sleep(_LIVE_SECONDS)


async def show_progress(progress: Progress) -> None:
    await (_show_live if sys.stderr.isatty() else _show_plain)(progress)
