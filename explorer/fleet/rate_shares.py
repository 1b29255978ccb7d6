"""Keeps a fleet within the rate limits: each worker gets an equal share, and enforces it by itself."""

import sys
from collections.abc import Mapping

from msgspec.structs import replace

from addon.protocol.policy import Policy

# A rate is counted over a second, so what was sent at the larger share must first be that old.
_COOLING_SECONDS = 1.1
UNLIMITED = sys.maxsize


def most_workers(policy: Policy) -> int:
    """A share is at least one request, and a pause between requests can only be kept in one place."""
    if policy.delay:
        return 1
    return max(1, min(policy.concurrency, int(policy.rate) if policy.rate else UNLIMITED))


def share_of(policy: Policy, shares: int) -> Policy:
    return replace(
        policy,
        rate=policy.rate / shares,
        external_rate=policy.external_rate / shares,
        concurrency=max(1, policy.concurrency // shares),
        bandwidth=policy.bandwidth and max(1, policy.bandwidth // shares),
    )


class RateShares:
    def __init__(self, capacity: int) -> None:
        self.active: tuple[str, ...] = ()
        self.shares = 1
        self._capacity = capacity
        self._room_from = 0.0

    def update(self, kept_shares: Mapping[str, int], now: float) -> None:
        """Takes the shares that each worker keeps to. Newcomers wait until the others have made room."""
        self.active = tuple(name for name in self.active if name in kept_shares)
        wanted = tuple(dict.fromkeys((*self.active, *kept_shares)))[: self._capacity]
        self.shares = max(1, len(wanted))
        if any(kept_shares[name] < self.shares for name in self.active):
            self._room_from = now + _COOLING_SECONDS
        elif now >= self._room_from or not self.active:
            self.active = wanted
