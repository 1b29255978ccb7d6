import pytest

from tests.sites.server import Site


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
