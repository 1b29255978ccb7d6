"""Which finished work --resume opens again, because a setting has changed or the session was lost."""

import math
from collections.abc import Callable

from addon.protocol.policy import Policy
from addon.scope import Scope
from addon.storage import frontier_tables, guard_queries
from addon.storage.store import Store
from explorer.auth.captured import browsed_since_crawl
from explorer.engine.session_watch import CONFIRMED
from explorer.settings import Settings
from explorer.tasks.task import Task

_GUARD = ("writes", "allow", "hold")


def needs_fresh_start(store: Store, before: Settings, now: Settings) -> bool:
    """Whether the pages that are done may now show more: to another user, or to a bolder crawl."""
    other_user = now.has_credentials and (
        not before.has_credentials
        or bool(before.username and before.username != now.username)
        or bool(now.http_login and (not before.http_login or before.http_login.name != now.http_login.name))
    )
    bolder = (before.mode == "static" and now.mode != "static") or (before.no_actions and not now.no_actions)
    return other_user or bolder or bool(browsed_since_crawl(store))


def reopening(
    store: Store, before: Settings, now: Settings, policy: Policy, new_cookies: bool
) -> Callable[[Task], bool]:
    """Says which done tasks are done again. Forgets the gaps that this may close."""

    def changed(names: tuple[str, ...]) -> bool:
        return any(getattr(before, name) != getattr(now, name) for name in names)

    urls = {page for page, _ in frontier_tables.gaps(store, "view")}
    if changed(_GUARD):
        urls |= guard_queries.released_urls(store, policy)
    scope = Scope(policy)
    leads = store.leads() if changed(("scope", "exclude", "urls")) else []
    leads = [lead for lead in leads if scope.contains(lead.url)]
    urls |= {lead.page for lead in leads}
    # What a page asks for on loading is noted under the page that linked to it.
    linking = {lead.page for lead in leads if lead.kind != "navigation"}
    if changed(("field",)):
        urls |= {page for page, _ in frontier_tables.gaps(store, "form")}
    was_lost = bool(frontier_tables.gaps(store, "session"))
    renewed = new_cookies or changed(("header", "http_login")) or (was_lost and now.signs_in)
    frontier_tables.forget_gaps(store, "page", "view", *(("session",) if renewed else ()))
    if urls or renewed:  # or the controls of these pages would count as tried
        frontier_tables.forget_control_budget(store)
    confirmed = (store.get(CONFIRMED) or 0) if renewed else math.inf
    return lambda task: (
        task.url in urls or task.finished >= confirmed or (task.lane == "tab" and task.cause.page in linking)
    )
