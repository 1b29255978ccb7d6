"""What one answer says about a link."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from addon.protocol.events import Exchange
from addon.scope import registrable_domain
from addon.storage.link_tables import LinkVerdict
from dedup.urls import host_of
from explorer.links import classify
from explorer.settings import AUDITED_TEXT

NO_SUCH_HOST = "no such host"
PARKED = "parked"

_BLOCKED = (401, 402, 403, 407, 429, 451, 999)
FAILURES: dict[str, tuple[LinkVerdict, str]] = {
    NO_SUCH_HOST: ("dead", NO_SUCH_HOST),
    "DNS": ("error", "DNS failure"),
    "proxy": ("skipped", "refused by the upstream proxy"),
    "old TLS": ("error", "TLS: outdated"),
    "refused": ("dead", "refused"),
    "timeout": ("error", "timeout"),
    "certificate": ("error", "TLS certificate"),
}
_HOME = re.compile(r"/?(?:(?:index|default|home)(?:\.\w+)?/?)?", re.I)


class LinkStatus(NamedTuple):
    verdict: LinkVerdict
    status: str
    location: str = ""  # the verdict is that of where this leads
    sets_cookie: bool = False


def domain_of(url: str) -> str:
    return registrable_domain(host_of(url))


def judge(exchange: Exchange) -> LinkStatus:
    status = exchange.status
    if exchange.outcome == "failed":
        return LinkStatus(*FAILURES.get(exchange.failure, ("error", _fault(exchange.reason))))
    if exchange.outcome != "delivered":
        return LinkStatus("skipped", f"{'held: ' if exchange.outcome == 'held' else ''}{exchange.reason}")
    if status in (404, 410):
        return LinkStatus("dead", str(status))
    if status >= 400:
        return LinkStatus("blocked" if status in _BLOCKED else "error", str(status))
    location = exchange.location if exchange.location.startswith("http") else ""
    return LinkStatus("ok", str(status), location.partition("#")[0], exchange.sets_cookie)


def _fault(reason: str) -> str:
    return f"TLS: {reason}" if re.search("TLS|SSL", reason) else reason


def is_parked(page: Exchange) -> bool:
    if page.location:
        return classify.is_parking_service(host_of(page.location)) and domain_of(page.location) != domain_of(
            page.url
        )
    return classify.looks_parked(page.found.text)


def could_be_soft_404(page: Exchange) -> bool:
    """Whether to compare it with the answer to a URL that cannot exist."""
    if page.location:
        leads_home = _is_home(page.location) and host_of(page.location) == host_of(page.url)
        return leads_home and not _is_home(page.url)
    text = page.found.text
    return "html" in page.content_type and 0 < len(text) < AUDITED_TEXT and not _is_home(page.url)


def is_like_missing(page: Exchange, missing: Exchange) -> bool:
    if page.location or page.status != missing.status:
        return bool(page.location) and page.location == missing.location
    # A single-page application gives every URL the same shell, and a closed site the same login form.
    asks_login = any(field.kind == "password" for form in page.found.forms for field in form.fields)
    is_shell = (page.found.scripted or asks_login) and not classify.says_not_found(page.found.text)
    return not is_shell and _without_address(page) == _without_address(missing)


def _is_home(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and _HOME.fullmatch(parts.path) is not None


def _without_address(page: Exchange) -> str:
    """Error pages often repeat what was asked for."""
    parts = urlsplit(page.url)
    text = page.found.text
    for echo in (page.url, f"{parts.path}?{parts.query}", parts.path):
        text = text.replace(echo, "").replace(unquote(echo), "")
    return text
