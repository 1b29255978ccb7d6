"""The formats of `gillnet export`: each writes chosen entries of a store as one file or as a folder."""

from addon.exports.plan import SQLMAP_ANSWERS, Target, cookie_target, promise, scan_plan
from addon.exports.registry import FORMATS
from addon.exports.selection import Selection, risk_kind

__all__ = [
    "FORMATS",
    "SQLMAP_ANSWERS",
    "Selection",
    "Target",
    "cookie_target",
    "promise",
    "risk_kind",
    "scan_plan",
]
