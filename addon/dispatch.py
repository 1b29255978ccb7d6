"""Hook dispatch for a proxy whose addons never change."""

from collections.abc import Callable
from typing import Any

from mitmproxy import hooks
from mitmproxy.addonmanager import AddonManager, safecall
from mitmproxy.master import Master


class FixedAddons(AddonManager):
    """mitmproxy's own manager searches every addon, twice, at each of a request's four hooks."""

    def __init__(self, master: Master) -> None:
        super().__init__(master)  # type: ignore[no-untyped-call]
        self._handlers: dict[str, list[Callable[..., Any]]] = {}

    async def handle_lifecycle(self, event: hooks.Hook) -> None:
        if (name := event.name) not in self._handlers:
            self._handlers[name] = [getattr(addon, name) for addon in self.chain if hasattr(addon, name)]
        for handler in self._handlers[name]:
            with safecall():
                if pending := handler(*event.args()):
                    await pending
