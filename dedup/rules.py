"""What the user may choose."""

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
