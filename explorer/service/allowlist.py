"""The addresses that callers may name, as targets and for notifications."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from addon.protocol.policy import Policy
from addon.scope import AddressRules, Resolver, Scope, resolve
from dedup.urls import origin_of
from explorer.errors import UserError


def _named_host(entry: str) -> str | None:
    """The host of an entry that is not a pattern."""
    if entry.startswith(("re:", "domain:", "/")):
        return None
    return urlsplit(entry if "://" in entry else f"//{entry}").hostname


class AllowList:
    def __init__(self, entries: Sequence[str], resolver: Resolver = resolve) -> None:
        self.entries = tuple(filter(None, map(str.strip, entries)))
        if not self.entries:
            raise UserError("Name the hosts that tasks may reach, with --scope HOST.")
        try:
            self._scope = Scope(Policy(scope=self.entries))
        except ValueError as error:
            raise UserError(str(error)) from None
        named = (host for host in map(_named_host, self.entries) if host and "*" not in host)
        self._addresses = AddressRules(named, resolver)

    async def objection(self, url: str) -> str:
        """Why the URL may not be reached, or nothing."""
        origin = origin_of(url)
        if origin is None or not self._scope.contains(url):
            return "is not on this service's allow list"
        if not await self._addresses.permits(origin.host):
            return "is a private or link-local address that the allow list does not name"
        return ""
