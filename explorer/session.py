"""Keeps the crawl signed in."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from addon.events import Exchange
from explorer.cookies import Stored
from explorer.settings import Settings, split_pair


def given_cookies(settings: Settings, origins: Sequence[str]) -> list[Stored]:
    """From --cookie and Cookie headers. They go into the jar, so that the server can rotate them."""
    lines = [*settings.cookie, *(value for name, value in settings.headers if name.lower() == "cookie")]
    pairs = [split_pair(pair, "=", "--cookie") for line in lines for pair in line.split(";") if pair.strip()]
    hosts = dict.fromkeys(urlsplit(origin).hostname for origin in origins)
    return [{"name": name, "value": value, "domain": host} for name, value in pairs for host in hosts]


class SessionRenewed(Exception):
    """The work was done without a session, and must be done again."""


class Session:
    generation = 0

    async def check(self, exchanges: Sequence[Exchange], generation: int, url: str) -> None:
        """Raises SessionRenewed when the exchanges show that the session was lost."""
