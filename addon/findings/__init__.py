"""What responses give away: secrets, personal data, error traces, software and host names."""

from addon.findings.portrait import Portrait
from addon.findings.rules import looks_random, matcher

__all__ = ["Portrait", "looks_random", "matcher"]
