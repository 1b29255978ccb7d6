"""The settings of a crawl, from what the user gave and what a resumed folder remembers."""

from pathlib import Path
from typing import Any

from addon.storage.store import DATABASE, Store
from dedup.urls import origin
from explorer.auth.captured import browsed_pages
from explorer.auth.folder_sites import check_sites
from explorer.errors import UserError
from explorer.http.proxy_launch import attach_proxy
from explorer.settings import Settings, settings_from

# These describe one run, so a resumed crawl does not inherit them.
_FOR_ONE_RUN = ("max_time", "max_pages", "attach", "output", "queue", "audit")


async def settings_for_crawl(given: dict[str, Any]) -> Settings:
    settings = settings_from(given)
    if settings.resume:
        folder = await _attached_folder(settings.attach) if settings.attach else Path(settings.output)
        stored = _stored_settings(folder, given)
        settings = settings_from(stored | given | {"urls": given["urls"] or stored.get("urls", [])})
    if not settings.urls:
        raise UserError("Give a URL to start from, a file of URLs, or - to read them from standard input.")
    if settings.stop_on_find and not settings.find:
        raise UserError("--stop-on-find needs --find.")
    if settings.prune and not settings.keyword:
        raise UserError("--prune needs --keyword.")
    if settings.inject and settings.mode == "static":
        raise UserError("--inject needs a browser, which --mode static does without.")
    return settings


async def _attached_folder(url: str) -> Path:
    proxy = await attach_proxy(url)
    await proxy.close()
    assert proxy.folder
    return proxy.folder


def _stored_settings(folder: Path, given: dict[str, Any]) -> dict[str, Any]:
    needs_url = not given["urls"]
    if not (folder / DATABASE).exists():
        if needs_url:
            raise UserError(f"{folder} holds no crawl to resume. Name its folder with -o.")
        return {}
    with Store.open(folder) as store:
        check_sites(store, given["urls"], given)
        stored = store.get("settings") or ({"urls": _captured_start(store)} if needs_url else {})
    return {name: value for name, value in stored.items() if name not in _FOR_ONE_RUN}


def _captured_start(store: Store) -> list[str]:
    """Where a manual capture began. Of several sites, the user may be authorised to test only one."""
    pages = [hint.url for _, hint in browsed_pages(store)]
    if len(sites := dict.fromkeys(map(origin, pages))) > 1:
        raise UserError(f"{store.folder} holds several sites. Give the URL to crawl: {', '.join(sites)}")
    return pages[:1]
