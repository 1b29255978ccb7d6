"""The formats of `gillnet export`: each writes chosen entries of a store as one file or as a folder."""

from addon.exports.registry import FORMATS
from addon.exports.selection import Selection, risk_kind

__all__ = ["FORMATS", "Selection", "risk_kind"]
