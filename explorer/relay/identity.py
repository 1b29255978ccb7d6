"""Whose session a folder's requests are sent with: the crawl's, or that of credentials given now."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from addon.storage.store import Store
from explorer.auth.given import with_credentials
from explorer.settings import Settings, is_credential_header, settings_from

# Leave to do harm is given for one run.
_NOT_INHERITED = ("allow", "attach", "queue")
_NAMING = ("username", "cookie", "storage_state", "login_script")
_FORM_LOGIN = ("password", "totp_secret", "login_url")
_HTTP_LOGIN = ("basic_auth", "url_credentials", "url_credentials_site", "url_authorization")


class Identity(NamedTuple):
    settings: Settings
    is_crawls: bool  # or else nothing of the crawl's session may be sent

    def sharing_rate(self, shares: int) -> "Identity":
        """For one of several relays that send at once."""
        old = self.settings
        return self._replace(
            settings=replace(
                old,
                rate=old.rate / shares,
                delay=old.delay * shares,
                concurrency=max(old.concurrency // shares, 1),
                bandwidth=-(-old.bandwidth // shares),
            )
        )


def _is_credential(header: str) -> bool:
    name, _, value = header.partition(":")
    return is_credential_header(name.strip(), value.strip())


def _listed(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def without_login(given: dict[str, Any]) -> dict[str, Any]:
    login = {*_NAMING, *_FORM_LOGIN, *_HTTP_LOGIN, "header"}
    return {name: value for name, value in given.items() if name not in login}


def identity_for(store: Store, given: dict[str, Any], *, stranger: bool = False) -> Identity:
    """`given` are the user's flags. Any that names a user sets aside all the crawl's credentials."""
    stored = {
        name: value
        for name, value in (store.get("settings") or {}).items()
        if name not in _NOT_INHERITED and (name, value) != ("writes", "all")
    }
    # In front of a form login, HTTP authentication is a gate that all users share.
    is_gate = bool(stored.get("password") or stored.get("login_script"))
    naming = _NAMING if is_gate else (*_NAMING, "basic_auth")
    headers = stored.get("header", [])
    is_new = (
        stranger
        or any(name in given and _listed(given[name]) != stored.get(name) for name in naming)
        or any(_is_credential(line) and line not in headers for line in given.get("header", ()))
    )
    if is_new:
        dropped = {*_NAMING, *_FORM_LOGIN, *(() if is_gate else _HTTP_LOGIN)}
        if given.get("password") or given.get("login_script"):
            dropped.remove("login_url")
        stored = {name: value for name, value in stored.items() if name not in dropped}
        stored["header"] = [line for line in headers if not _is_credential(line)]
    return Identity(with_credentials(settings_from(stored | given)), not is_new)
