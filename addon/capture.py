"""Records each kind of request once: mitmdump -s addon/capture.py --set gillnet_output=DIR"""

import logging
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# mitmproxy puts this folder on the path, where our modules could shadow others. The package is what we need.
sys.path[:] = [str(ROOT), *(entry for entry in sys.path if Path(entry).resolve() != ROOT / "addon")]

try:
    from addon.plugin import Gillnet
except ImportError as error:
    # An error logged at start-up makes mitmdump exit.
    logging.error(
        "This mitmdump lacks the package %s. Use the one beside gillnet: in a clone, .venv/bin/mitmdump.",
        error.name,
    )
else:
    addons = [Gillnet()]
