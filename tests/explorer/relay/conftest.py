import shutil

import pytest

from tests.crawling import crawl
from tests.sites.ledger import LOGIN, Ledger
from tests.sites.server import Site


@pytest.fixture(scope="session")
def crawled_ledger(tmp_path_factory):
    ledger = Ledger(Site)
    yield ledger, crawl(ledger.url, tmp_path_factory.mktemp("ledger"), *LOGIN, "--tabs", 1).folder
    ledger.site.close()


@pytest.fixture
def ledger(crawled_ledger, tmp_path):
    """The application, with no session left alive, and a copy of its crawl as `folder`."""
    ledger, folder = crawled_ledger
    ledger.folder = shutil.copytree(folder, tmp_path / "out")
    ledger.lifetime, ledger.closed = 10**9, False
    for each in (ledger.sessions, ledger.refused, ledger.site.seen):
        each.clear()
    return ledger
