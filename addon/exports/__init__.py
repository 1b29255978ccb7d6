"""The formats of `gillnet export`: each writes chosen entries of a store as one file or as a folder."""

from addon.exports.excerpts import complaints_in, readable_text
from addon.exports.plan import SQLMAP_ANSWERS, Target, cookie_target, promise, scan_plan, skip_option
from addon.exports.registry import FORMATS
from addon.exports.responses import status_text
from addon.exports.selection import Selection, risk_kind
from addon.exports.unpacking import REPACK

__all__ = [
    "FORMATS",
    "REPACK",
    "SQLMAP_ANSWERS",
    "Selection",
    "Target",
    "complaints_in",
    "cookie_target",
    "promise",
    "readable_text",
    "risk_kind",
    "scan_plan",
    "skip_option",
    "status_text",
]
