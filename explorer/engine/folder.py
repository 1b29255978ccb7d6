"""What a crawl checks of its output folder, and takes up from it."""

from pathlib import Path

import msgspec

from addon.protocol.policy import Policy
from addon.storage import queries
from addon.storage.store import DATABASE, Store
from dedup.urls import origin
from explorer.auth.captured import stored_session
from explorer.auth.given_cookies import GivenCookies, not_yet_taken
from explorer.errors import UserError
from explorer.forms import new_marker
from explorer.http.cookies import Cookies
from explorer.inputs import web_url
from explorer.settings import Settings


def refuse_used_folder(folder: Path) -> None:
    if (folder / DATABASE).exists():
        with Store.open(folder) as store:
            if queries.has_crawl(store):  # a login that failed is no crawl
                raise UserError(
                    f"{folder} holds another crawl. Go on with it by --resume,"
                    " or choose another folder with -o."
                )


def refuse_unfinished_folder(store: Store) -> None:
    """An attached crawl shares its folder with the user's own traffic, and with crawls that have ended."""
    if queries.has_unfinished_tasks(store):
        raise UserError(
            f"{store.folder} holds an unfinished crawl. Go on with it by --resume,"
            " or start mitmdump with another gillnet_output."
        )


def policy_for(settings: Settings, resumed: Store | None = None) -> Policy:
    stored = (resumed and resumed.get("origins")) or ()
    origins = dict.fromkeys((*(origin(web_url(text)) for text in settings.urls), *stored))
    return settings.policy(tuple(origins), (resumed and resumed.get("marker")) or new_marker())


def stored_settings(store: Store | None) -> Settings:
    return msgspec.convert((store and store.get("settings")) or {}, Settings)


def load_cookies(cookies: Cookies, settings: Settings, policy: Policy, resumed: Store | None) -> GivenCookies:
    if resumed:
        cookies.add(stored_session(resumed))
    given = GivenCookies(not_yet_taken(settings, stored_settings(resumed), cookies), policy)
    given.add_to(cookies)
    return given
