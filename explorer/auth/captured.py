"""The session and the pages that manual browsing has left in a folder."""

import re
from collections.abc import Iterator

from addon.protocol.page_model import Hint
from addon.protocol.records import Record
from addon.storage.queries import ids_since_crawl
from addon.storage.store import Store
from dedup.urls import origin
from dedup.vocabulary import auth_headers
from explorer.http.cookies import Cookies, Stored

_ONE_USE = re.compile("(Digest|NTLM|Negotiate) ", re.IGNORECASE)


def browsed_since_crawl(store: Store) -> list[Record]:
    """The user's own requests after the explorer's last, oldest first."""
    records = (record for record in store.records(ids_since_crawl(store)) if record.url.startswith("http"))
    return sorted(records, key=lambda record: record.time)


def stored_session(store: Store) -> Stored:
    """The saved session, updated with the cookies and tokens that the user's client has sent since."""
    cookies = Cookies()
    cookies.add(store.get("session") or {})
    saved = store.get("browsed") or 0
    for record in browsed_since_crawl(store):
        if record.time > saved:
            cookies.saw(record.url, record.request.header("cookie"), _set_cookies(record))
        tokens = auth_headers(record.headers)
        if _ONE_USE.match(tokens.get("authorization", "")):
            del tokens["authorization"]
        if tokens:
            cookies.session_check.tokens.setdefault(origin(record.url), {}).update(tokens)
    return cookies.state


def _set_cookies(record: Record) -> list[str]:
    return [value for name, value in record.response_headers if name.lower() == "set-cookie"]


def browsed_pages(store: Store) -> Iterator[tuple[str, Hint]]:
    """Each page that the user opened, after the page that led to it."""
    for record in store.records():
        opened = record.method == "GET" and record.status == 200 and record.content_type.endswith("html")
        if opened and record.cause == "manual" and not record.risky:
            yield record.page, Hint(record.url, "manual")
