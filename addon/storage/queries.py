"""Questions about the stored requests, their findings and their replays."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from addon.protocol.finding import Finding
from addon.protocol.records import DESCRIBED, Headers
from addon.storage.store import Store, decode_headers, encode_json
from dedup import Request


class StoredReplay(NamedTuple):
    """A request as `gillnet replay` last sent it, with fresh cookies and tokens."""

    url: str
    headers: Headers
    body: bytes
    matches: bool  # the answer was like the stored one


def has_crawl(store: Store) -> bool:
    """Whether any request is stored, other than those of a login."""
    return store.has_row("SELECT 1 FROM requests WHERE cause != 'login'")


def page_count(store: Store) -> int:
    query = (
        "SELECT count(*) FROM requests WHERE method = 'GET' AND status = 200 AND content_type = 'text/html'"
    )
    return int(store.db.execute(query).fetchone()[0])


def has_manual_requests(store: Store) -> bool:
    return store.has_row("SELECT 1 FROM requests WHERE cause = 'manual'")


def has_tasks(store: Store) -> bool:
    return store.has_row("SELECT 1 FROM tasks")


def has_unfinished_tasks(store: Store) -> bool:
    return store.has_row("SELECT 1 FROM tasks WHERE state IN ('waiting', 'queued')")


def ids_since_crawl(store: Store) -> list[int]:
    """The requests that the user made by hand after the explorer's last."""
    query = """SELECT id FROM requests WHERE cause = 'manual'
        AND time > (SELECT ifnull(max(time), 0) FROM requests WHERE cause NOT IN ('manual', ?))"""
    return [id for (id,) in store.db.execute(query, (DESCRIBED,))]


def safe_page_ids(store: Store) -> dict[str, int]:
    """By URL, each GET that was answered with 200 and has no risk."""
    query = "SELECT url, id FROM requests WHERE method = 'GET' AND status = 200 AND risk = ''"
    return dict(store.db.execute(query))


def stored_page_id(store: Store, url: str) -> int:
    """Of a GET of this URL whose answer is stored, or 0."""
    query = "SELECT ifnull(min(id), 0) FROM requests JOIN bodies USING (id) WHERE method = 'GET' AND url = ?"
    return int(store.db.execute(query, (url,)).fetchone()[0])


def api_calls(store: Store) -> list[tuple[str, str]]:
    """The method and URL of each write or JSON request that a tab sent."""
    query = """SELECT method, url FROM requests
        WHERE cause IN ('load', 'action') AND (method != 'GET' OR content_type LIKE '%json')"""
    return list(store.db.execute(query))


def last_request_time(store: Store) -> float:
    """When the explorer last made a request that was new."""
    query = "SELECT ifnull(max(time), 0) FROM requests WHERE cause NOT IN ('manual', ?)"
    return float(store.db.execute(query, (DESCRIBED,)).fetchone()[0])


def answered(store: Store, most: int) -> list[tuple[str, str]]:
    """The method and URL of requests that succeeded."""
    query = "SELECT DISTINCT method, url FROM requests WHERE status BETWEEN 200 AND 299 LIMIT ?"
    return list(store.db.execute(query, (most,)))


def ids_by_url(store: Store) -> dict[str, dict[str, int]]:
    """By URL without its fragment, then by method. One with a stored answer is preferred, and comes last."""
    found: dict[str, dict[str, int]] = {}
    query = "SELECT url, method, id FROM requests ORDER BY id IN (SELECT id FROM bodies), status >= 500"
    for url, method, id in store.db.execute(query):
        by_method = found.setdefault(url.partition("#")[0], {})
        by_method.pop(method, None)
        by_method[method] = id
    return found


def ids_of_server_errors(store: Store) -> list[int]:
    return [id for (id,) in store.db.execute("SELECT id FROM requests WHERE status >= 500")]


def ids_of_submissions(store: Store) -> list[int]:
    """The writes that an action sent."""
    query = "SELECT id FROM requests WHERE steps != '[]' AND method != 'GET' AND outcome = 'delivered'"
    return [id for (id,) in store.db.execute(query)]


def responses(store: Store) -> Iterator[tuple[str, bool, Headers]]:
    """For each request: its URL, whether the answer was an HTML page, and the answer's headers."""
    query = "SELECT url, status = 200 AND content_type = 'text/html', response_headers FROM requests"
    return ((url, is_page, decode_headers(headers)) for url, is_page, headers in store.db.execute(query))


def findings(store: Store) -> list[Finding]:
    return [Finding(*row) for row in store.db.execute("SELECT kind, name, value, digest, url FROM findings")]


def replays(store: Store) -> dict[int, StoredReplay]:
    """By the id of the request that was replayed."""
    rows = store.db.execute("SELECT id, url, headers, body, matches FROM replays")
    return {id: StoredReplay(url, decode_headers(headers), *rest) for id, url, headers, *rest in rows}


def put_replay(store: Store, record_id: int, sent: Request, status: int, matches: bool) -> None:
    row = (record_id, sent.url, encode_json(sent.headers), sent.body, status, matches, time.time())
    with store.transaction() as db:
        db.execute("REPLACE INTO replays VALUES (?, ?, ?, ?, ?, ?, ?)", row)
