"""All that decides what to do next: command line, frontier, browser, forms and login.

docs/python.md describes the names it exports. They are imported on first use, to keep --help quick.
"""

import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.errors import UserError

if TYPE_CHECKING:
    from explorer.api import crawl
    from explorer.engine.outcome import CrawlOutcome
    from explorer.report.capture import Capture, CapturedRequest, open_capture

__all__ = ["Capture", "CapturedRequest", "CrawlOutcome", "UserError", "crawl", "open_capture"]
_HOMES = {"crawl": "api", "CrawlOutcome": "engine.outcome"}
_HOMES |= dict.fromkeys(("Capture", "CapturedRequest", "open_capture"), "report.capture")


# Another project may have a package of this name. Ours then sees to `dedup`.
sys.path.insert(0, str(Path(__file__).parents[1]))
importlib.import_module("addon")
del sys.path[0]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(importlib.import_module(f"explorer.{_HOMES[name]}"), name)
