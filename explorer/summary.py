"""What a crawl says when it ends."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from time import monotonic

from addon.scope import scope_entry
from addon.store import Store
from explorer.crawl import Crawl
from explorer.errors import printable

_MOST_LISTED = 5
_GAP_NAMES = {
    "page": "Pages that failed",
    "form": "Forms never accepted",
    "control": "Controls that could not be operated",
    "trap": "Traps ended",
    "limit": "Limits reached",
}


def _listing(title: str, items: Iterable[str]) -> Iterator[str]:
    lines = list(dict.fromkeys(items))
    if lines:
        yield f"{title}: {len(lines)}"
        yield from (f"  {printable(line)[:160]}" for line in lines[:_MOST_LISTED])
    if len(lines) > _MOST_LISTED:
        yield f"  and {len(lines) - _MOST_LISTED} more"


def _held(store: Store) -> Iterator[str]:
    rows = store.db.execute(
        "SELECT DISTINCT risk, method, url FROM requests WHERE outcome = 'held'"
    ).fetchall()
    if kinds := Counter(risk for risk, _, _ in rows):
        yield f"Held, not sent: {', '.join(f'{count} {kind}' for kind, count in kinds.most_common())}."


def _delivered_writes(store: Store) -> Iterator[str]:
    rows = store.db.execute(
        "SELECT method, url FROM requests WHERE outcome = 'delivered' AND status < 400"
        " AND method NOT IN ('GET', 'HEAD', 'OPTIONS') AND cause IN ('action', 'hint')"
    )
    title = f"Writes delivered (to clean up, search for '{store.get('marker')}')"
    return _listing(title, (f"{method} {url}" for method, url in rows))


def _leads(store: Store) -> Iterator[str]:
    hosts = Counter(scope_entry(lead.url) for lead in store.leads() if lead.kind != "navigation")
    for host, _ in hosts.most_common(_MOST_LISTED):
        entry = shlex.quote(printable(host))
        yield f"Pages call an API on another host. If you may test it, add --scope {entry}"


def _gaps(store: Store) -> Iterator[str]:
    for kind, title in _GAP_NAMES.items():
        rows = store.db.execute("SELECT page, detail FROM gaps WHERE kind = ?", (kind,))
        yield from _listing(title, (f"{page}: {detail}" for page, detail in rows))


def _sqlmap_command(store: Store, file: str) -> str:
    words = [
        "sqlmap",
        "-l",
        os.path.relpath(store.folder / file)
        if store.folder.is_relative_to(os.getcwd())
        else str(store.folder / file),
        "--batch",
    ]
    hosts = dict.fromkeys(scope_entry(url) for (url,) in store.db.execute("SELECT url FROM requests"))
    names = "|".join(re.escape(host.rpartition(":")[0] or host) for host in hosts)
    return shlex.join([*words, "--scope", f"^https?://({names})[:/]"])


def print_summary(crawl: Crawl, reason: str) -> None:
    store, counts = crawl.journal.store, crawl.counts
    lines = [
        f"The crawl ended after {monotonic() - crawl.started:.1f} s, because {reason}.",
        f"{crawl.frontier.progress.pages} pages; {counts.kept} requests kept, {counts.merged} merged.",
        *_held(store),
        *_delivered_writes(store),
        *_gaps(store),
        *_leads(store),
        f"Results: {store.folder}",
        f"Next: {_sqlmap_command(store, 'requests.xml')}",
    ]
    if counts.risky:
        lines.append(
            f"risky.xml has {counts.risky} requests that can sign out, change or delete."
            " To scan them on purpose, on data you can lose, give it to sqlmap instead."
        )
    print("\n".join(lines))
