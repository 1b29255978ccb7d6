"""The session and the pages that manual browsing has left in a folder."""

from collections.abc import Iterator

from addon.hints.model import Hint
from addon.records import Record
from addon.store import Store
from explorer.cookies import Cookies, Stored
from explorer.inputs import origin
from explorer.login.tokens import auth_headers


def _manual(store: Store) -> Iterator[Record]:
    return (record for record in store.records() if record.cause == "manual")


def stored_session(store: Store) -> Stored:
    """What a crawl or `gillnet browse` saved, under what the user's own client has sent since."""
    cookies = Cookies()
    cookies.add(store.get("session") or {})
    (since,) = store.db.execute(
        "SELECT ifnull(max(time), 0) FROM requests WHERE cause != 'manual'"
    ).fetchone()
    since = max(since, store.get("browsed") or 0)
    for record in sorted(_manual(store), key=lambda record: record.time):
        if record.time <= since or not record.url.startswith("http"):
            continue
        cookies.saw(record.url, record.request.header("cookie"), _set_cookies(record))
        if tokens := auth_headers(record.headers):
            cookies.signs.tokens.setdefault(origin(record.url), {}).update(tokens)
    return cookies.state


def _set_cookies(record: Record) -> list[str]:
    return [value for name, value in record.response_headers if name.lower() == "set-cookie"]


def browsed_pages(store: Store) -> Iterator[tuple[str, Hint]]:
    """Each page that the user opened, after the page that led to it."""
    for record in _manual(store):
        opened = record.method == "GET" and record.status == 200 and record.content_type.endswith("html")
        if opened and not record.risky:
            yield record.page, Hint(record.url, "manual")
