"""Keeps what a folder remembers for one site from being used on another."""

from collections.abc import Collection, Iterable

from addon.protocol.policy import Policy
from addon.scope import Scope
from addon.storage.store import Store
from dedup.urls import origin
from explorer.errors import UserError
from explorer.inputs import web_url

# Credentials and leave to write. They name no host, so a new start URL would get them.
_FOR_ITS_SITES = (
    *("header", "cookie", "basic_auth", "password", "totp_secret", "login_script", "client_cert", "field"),
    *("writes", "allow"),
)


def _host(url: str) -> str:
    """With its port, and without the scheme or a user's name."""
    return origin(url).partition("://")[2].rpartition("@")[2]


def check_sites(store: Store, urls: Iterable[str], given: Collection[str]) -> None:
    """Refuses start URLs that the folder's settings are not meant for. `given` names those set anew."""
    origins, stored = store.get("origins") or [], store.get("settings") or {}
    known, urls = set(map(_host, origins)), [web_url(url) for url in urls]
    if not (known and urls):
        return
    remedy = "start mitmdump with another folder" if "attach" in given else "choose another folder with -o"
    if known.isdisjoint(map(_host, urls)):
        raise UserError(f"{store.folder} holds another site, {origins[0]}: {remedy}.")
    scope = Scope(Policy(scope=tuple(stored.get("scope", ()))))
    new = [_host(url) for url in urls if _host(url) not in known and not scope.contains(url)]
    names = [name for name in _FOR_ITS_SITES if name not in given and stored.get(name, "none") != "none"]
    if new and names:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in names)
        raise UserError(
            f"{store.folder} remembers {flags} for {origins[0]}, and {new[0]} is a new site."
            f" Give each again to use it on both, or {remedy}."
        )
