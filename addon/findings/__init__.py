"""What responses give away: secrets, personal data, error traces, software and host names."""

from addon.findings.portrait import Portrait
from addon.findings.rules import looks_random, matcher
from addon.findings.secret_names import is_secret, names_secret

__all__ = ["Portrait", "is_secret", "looks_random", "matcher", "names_secret"]
