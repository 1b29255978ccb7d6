"""The user's dedup settings: the mode, and parameters that are forced to be selectors or data."""

from dataclasses import dataclass
from typing import Literal

Mode = Literal["smart", "exact", "strict"]


@dataclass(frozen=True, slots=True)
class Rules:
    mode: Mode = "smart"
    selectors: frozenset[str] = frozenset()
    """Parameters whose every value is a different function."""
    data: frozenset[str] = frozenset()
    """Parameters whose value never matters."""
