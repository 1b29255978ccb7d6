import os

import pytest

from tests.crawling import BIN
from tests.sites.server import Site

# The locked version, whichever other one is on this machine's PATH.
os.environ["SQLMAP"] = str(BIN / "sqlmap")


@pytest.fixture
def serve():
    """Starts fixture sites, and stops them when the test ends."""
    sites = []

    def start(routes=None, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()
